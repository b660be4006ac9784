import { isAddress, type Destination } from '../ssh/destination.js';
import type { Environment, InventoryReader } from './reader.js';
import { hostEntry, type HostKeys } from './schema.js';
import { readSsh, type SshSettings } from './ssh-settings.js';
import type { KeyPath } from '../support/yaml/load.js';

/** An inventory holds fewer hosts than this. */
export const HOST_LIMIT = 10_000;
export const TOO_MANY_HOSTS = ['holds 10,000 hosts or more', 'Split the inventory.'] as const;

export const OPERATOR_NAMESPACE = 'openshift-windows-machine-config-operator';

/** A host as it was written out or found, before the inventory's `ssh:` is applied. */
export interface ListedHost {
  readonly where: string;
  readonly address: string;
  readonly name?: string;
  readonly node?: string;
  /** Further names and addresses that the machine is known by. */
  readonly aliases?: readonly string[];
  readonly ssh: SshSettings;
  /** Why a looked-up host cannot be used. Ignored if the inventory also lists the host itself. */
  readonly flaws?: readonly Flaw[];
}

export interface Flaw {
  readonly where: string;
  readonly cause: string;
  readonly remedy: string;
}

type Place =
  | { readonly kind: 'selector'; readonly selector: string }
  | { readonly kind: 'configMap'; readonly name: string; readonly namespace: string }
  | {
      readonly kind: 'ansible';
      readonly file: string;
      readonly group: string;
      readonly env: Environment;
    };

export type LookUp = Place & { readonly where: string; readonly ssh: SshSettings };
export type HostEntry = LookUp | (ListedHost & { readonly kind: 'host' });

const KEYS_BY_KIND = {
  selector: ['selector'],
  configMap: ['configMap', 'namespace'],
  ansible: ['ansible', 'group'],
  host: ['address', 'name', 'node'],
} as const;

export async function readHostEntries(
  reader: InventoryReader,
  data: unknown,
  hasCluster: boolean,
): Promise<HostEntry[]> {
  const items: unknown[] = Array.isArray(data) ? data : [data ?? null];
  const count = items.filter((item) => item !== null).length;
  if (count === 0) {
    const remedy = 'List the hosts, or find them with `- selector: kubernetes.io/os=windows`.';
    reader.refuse(['hosts'], 'is missing or empty', remedy);
  } else if (count >= HOST_LIMIT) {
    reader.refuse(['hosts'], ...TOO_MANY_HOSTS);
    return [];
  }
  const entries: HostEntry[] = [];
  for (const [index, item] of items.entries()) {
    const at = ['hosts', index];
    const entry = item === null ? undefined : await readEntry(reader, item, at);
    if (entry) entries.push(entry);
    if (!hasCluster && (entry?.kind === 'selector' || entry?.kind === 'configMap')) {
      const remedy = 'Remove `cluster: none`, or list the hosts by address.';
      reader.refuse([...at, entry.kind], 'needs a cluster', remedy);
    }
  }
  return entries;
}

async function readEntry(
  reader: InventoryReader,
  item: unknown,
  at: KeyPath,
): Promise<HostEntry | undefined> {
  const typed = reader.parse(hostEntry, item, at);
  if (!typed) return undefined;
  const keys = (typeof item === 'string' ? { address: typed } : typed) as HostKeys;
  const place = placeOf(reader, keys);
  refuseForeignKeys(reader, keys, place?.kind ?? 'host', at);
  const common = { where: reader.where(at), ssh: await readEntrySsh(reader, keys, at) };
  if (place) return { ...place, ...common };

  const { name, node } = keys;
  const address = keys.address?.address ?? name ?? node;
  if (address !== undefined && isAddress(address)) {
    return { kind: 'host', address, name, node, ...common };
  }
  reader.refuse(at, 'has no address', 'Give it an address, or selector, configMap or ansible.');
  return undefined;
}

function placeOf(reader: InventoryReader, keys: HostKeys): Place | undefined {
  const { selector, configMap, namespace = OPERATOR_NAMESPACE, ansible, group = 'all' } = keys;
  if (selector) return { kind: 'selector', selector };
  if (configMap) return { kind: 'configMap', name: configMap, namespace };
  return ansible
    ? { kind: 'ansible', file: reader.path(ansible), group, env: reader.env }
    : undefined;
}

function refuseForeignKeys(
  reader: InventoryReader,
  keys: HostKeys,
  kind: HostEntry['kind'],
  at: KeyPath,
): void {
  const cause = `cannot be used with ${kind === 'host' ? 'a single host' : kind}`;
  for (const [otherKind, names] of Object.entries(KEYS_BY_KIND)) {
    for (const name of otherKind === kind ? [] : names.filter((key) => key in keys)) {
      reader.refuse([...at, name], cause, 'Remove it, or start a new entry with a dash.');
    }
  }
}

/** An entry has three places for SSH settings: its address, its own keys, and its `ssh:`. */
async function readEntrySsh(
  reader: InventoryReader,
  keys: HostKeys,
  at: KeyPath,
): Promise<SshSettings> {
  const { user, port }: Partial<Destination> = keys.address ?? {};
  const places = [
    await readSsh(reader, { user, port }, at),
    await readSsh(reader, keys, at),
    await readSsh(reader, keys.ssh ?? {}, [...at, 'ssh']),
  ];
  const merged: Record<string, unknown> = {};
  for (const [key, value] of places.flatMap((place) => Object.entries(place))) {
    if (key in merged && merged[key] !== value) {
      reader.refuse(at, `sets ${key.replace(/Ms$/, '')} twice`, 'Keep one of the two.');
    }
    merged[key] = value;
  }
  return merged;
}
