import { resolve } from 'node:path';
import { hasCode, messageOf, WproxyError } from '../support/errors.js';
import { readEnv } from './env.js';
import { respell, unknownKeyRemedy } from './fields.js';
import { readHooks } from './hooks.js';
import { readHostEntries } from './host-entries.js';
import { refuseDuplicates } from './host-identity.js';
import { MAX_LISTED, refusal } from './mistakes.js';
import { InventoryReader, UNKNOWN_KEY, type Environment } from './reader.js';
import { digestOf, resolveHosts, withSharedSsh, type HostList } from './resolve-hosts.js';
import { sections } from './schema.js';
import {
  readAntrea,
  readCluster,
  readProxy,
  readRollout,
  readServices,
  readWebhook,
} from './settings.js';
import { readSsh } from './ssh-settings.js';
import type { LoadedInventory } from './types.js';
import { isMapping, readYamlFile } from '../support/yaml/load.js';

export interface LoadOptions {
  /** Makes the webhook's secret optional, since an admin on call may not have it. */
  readonly isUrgent?: boolean;
  /** Where `fromEnv` looks. */
  readonly env: Environment;
  /** What `proxy.source` may be. */
  readonly sourceNames: readonly string[];
}

type Sections = Readonly<Record<string, unknown>>;

/** Reads and validates an inventory. Its error lists every mistake that was found. */
export async function loadInventory(path: string, options: LoadOptions): Promise<LoadedInventory> {
  const file = await readYamlFile(path, 'the inventory').catch((error: unknown) => {
    if (!hasCode(error, 'file-missing')) throw error;
    const hint = 'Give its path with --inventory, or create one with wproxy init.';
    throw new WproxyError('file-missing', messageOf(error), hint);
  });
  const reader = new InventoryReader(path, file, options.env);
  const data = readSections(reader, tidy(file.data));

  const name = reader.parse(sections.name, data.name, ['name']);
  const cluster = readCluster(reader, data.cluster);
  const proxy = await readProxy(reader, data.proxy, options.sourceNames);
  const env = await readEnv(reader, data.env);
  const services = readServices(reader, data.services);
  const overrides = reader.parse(sections.serviceOverrides, data.serviceOverrides, [
    'serviceOverrides',
  ]);
  const verification = reader.parse(sections.verification, data.verification, ['verification']);
  const antrea = readAntrea(reader, data.antrea);
  const rollout = readRollout(reader, data.rollout);
  const webhook = await readWebhook(reader, data.notify, options.isUrgent);
  const hostList = await readHostList(reader, data, cluster !== null);
  const hooks = readHooks(reader, data.hooks);
  reader.mistakes.throwIfAny();
  if (cluster === undefined || !proxy || !overrides || !verification || !antrea || !rollout) {
    throw new Error('A section of the inventory was refused without a reason');
  }
  return {
    path: resolve(path),
    ...(name !== undefined && { name }),
    cluster,
    proxy,
    env,
    services,
    serviceOverrides: overrides,
    verification,
    antrea,
    rollout,
    ...(hooks && { hooks }),
    ...(webhook && { webhook }),
    secrets: reader.secrets,
    warnings: file.warnings,
    hostsDigest: digestOf(hostList),
    resolveHosts: (openCluster) => resolveHosts(hostList, openCluster),
  };
}

/** Trims every value, and makes an empty one null. */
function tidy(value: unknown): unknown {
  if (typeof value === 'string') return value.trim() || null;
  if (Array.isArray(value)) return value.map(tidy);
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, tidy(item)]));
}

function readSections(reader: InventoryReader, data: unknown): Sections {
  if (!isMapping(data)) {
    throw refusal(
      reader.where([]),
      `the inventory ${data === null ? 'is empty' : 'is not a map of settings'}`,
      'It needs at least proxy: and hosts:. `wproxy init` writes one.',
    );
  }
  const known = ['proxy', ...Object.keys(sections)];
  const respelled = respell(data, known);
  const unknown = Object.keys(respelled).filter((key) => !known.includes(key) && key !== '$schema');
  const remedies = unknown.slice(0, MAX_LISTED).map((key) => unknownKeyRemedy(key, known));
  unknown.forEach((key, index) => reader.refuse([key], UNKNOWN_KEY, remedies[index] ?? ''));
  return respelled;
}

async function readHostList(
  reader: InventoryReader,
  data: Sections,
  hasCluster: boolean,
): Promise<HostList> {
  const ssh = await readSsh(reader, reader.parse(sections.ssh, data.ssh, ['ssh']) ?? {}, ['ssh']);
  const entries = await readHostEntries(reader, data.hosts, hasCluster);
  const written = entries.filter((entry) => entry.kind === 'host');
  refuseDuplicates(withSharedSsh(written, ssh), reader.mistakes);
  const settings = [ssh, ...entries.map((entry) => entry.ssh)];
  if (!hasCluster && settings.some(({ hostKeyChecking }) => hostKeyChecking === 'per-node')) {
    reader.refuse(
      ['cluster'],
      'is none, but hostKeyChecking: per-node keeps the keys on Nodes',
      'Set hostKeyChecking to strict or accept-new.',
    );
  }
  return { where: reader.where(['hosts']), entries, ssh };
}
