import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WproxyError } from '../../../src/support/errors.js';

export const SEEDED = { seed: 20260301, numRuns: 300 };

export function at<T>(value: T, line = 3) {
  return { value, where: `inventory.yaml:${line}` };
}

/** Runs a reader that takes a `warn` callback. */
export function withWarnings<T>(read: (warn: (warning: string) => void) => T) {
  const warnings: string[] = [];
  return { value: read((warning) => warnings.push(warning)), warnings };
}

/** The result, or the refusal. Any other error is a crash. */
export function outcome<T>(work: () => T): T | WproxyError {
  try {
    return work();
  } catch (error) {
    if (error instanceof WproxyError) return error;
    throw error;
  }
}

/** Gives a function that writes a file, in a folder that lasts as long as the suite. */
export function useFiles() {
  let folder: string;
  before(() => (folder = mkdtempSync(join(tmpdir(), 'wproxy-proxy-'))));
  after(() => rmSync(folder, { recursive: true }));
  return (name: string, content: string | Buffer) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
}
