import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { expect } from 'chai';
import { loadInventory } from '../../../src/inventory/load.js';
import type { HostDirectory } from '../../../src/inventory/types.js';
import type { WproxyError } from '../../../src/support/errors.js';

export const PROXY = 'proxy: {source: none}\n';
export const HOSTS = 'hosts: [win-1.example]\n';
export const MINIMAL = PROXY + HOSTS;

const noCluster = () => Promise.reject(new Error('The cluster was opened'));

/** By name, because under tsx a module that is imported lazily can get its own copy of the class. */
export function isExpected(error: unknown): error is WproxyError {
  return error instanceof Error && error.name === 'WproxyError';
}

/** A fresh folder for each test, and ways to load an inventory from it. */
export function useFolder() {
  let folder = '';
  beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'wproxy-inventory-'))));
  afterEach(() => rmSync(folder, { recursive: true }));

  const path = (name: string) => join(folder, name);
  const write = (name: string, content: string | Buffer) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
    return path(name);
  };
  const load = (
    content: string | Buffer,
    env = {},
    sourceNames = ['static', 'openshift', 'none'],
  ) => loadInventory(write('inventory.yaml', content), { env, sourceNames });
  const resolve = async (content: string, cluster?: HostDirectory) =>
    (await load(content)).resolveHosts(cluster ? async () => cluster : noCluster);

  /** The message and hint that `work` fails with, the folder left out of their paths. */
  const refusal = async (work: Promise<unknown>) => {
    const error = await work.then(
      () => expect.fail('It was accepted'),
      (reason: unknown) => reason,
    );
    if (!isExpected(error)) throw error;
    return `${error.message} | ${error.hint}`.replaceAll(folder + sep, '');
  };
  return { path, write, load, resolve, refusal };
}
