// Decides, without connecting, whether two entries are the same host.
import { formatEndpoint } from '../support/endpoint.js';
import { getOrCreate } from '../support/maps.js';
import type { ListedHost } from './host-entries.js';
import type { Mistakes } from './mistakes.js';

export type NamedHost = ListedHost & { readonly name: string };

export function refuseDuplicates(hosts: readonly ListedHost[], mistakes: Mistakes): void {
  const seen = new Map<string, ListedHost>();
  for (const host of withNames(hosts)) {
    const keys = identitiesOf(host);
    const first = keys.map((key) => seen.get(key)).find((other) => other !== undefined);
    // Only a host that a selector found has aliases. Two Nodes with one address fail when observed.
    if (first && !(first.aliases && host.aliases && first.node !== host.node)) {
      mistakes.add(
        host.where,
        `${host.name} is listed twice: ${first.where} has the same name, address or Node`,
        'Keep one of the two, or give each its own name, address and Node.',
      );
    }
    for (const key of keys) if (!seen.has(key)) seen.set(key, host);
  }
}

/**
 * Names each unnamed host after its address, adding the port if several hosts share the address.
 */
export function withNames(hosts: readonly ListedHost[]): NamedHost[] {
  const ports = new Map<string, Set<number>>();
  for (const { address, ssh } of hosts) {
    const key = canonical(address);
    ports.set(key, (ports.get(key) ?? new Set<number>()).add(ssh.port ?? 22));
  }
  return hosts.map((host) => {
    const { address, ssh } = host;
    const isShared = ports.get(canonical(address))?.size !== 1;
    const endpoint = formatEndpoint({ address, port: ssh.port ?? 22 });
    return { ...host, name: host.name ?? (isShared ? endpoint : address) };
  });
}

/** The hosts among `found` that the inventory also writes out. */
export function alsoWrittenOut(
  found: readonly ListedHost[],
  written: readonly ListedHost[],
): Set<ListedHost> {
  const byLabel = indexBy(found, labelsOf);
  const byShortName = indexBy(found, (host) => labelsOf(host).map(shortName));
  const matchesOf = (host: ListedHost): ListedHost[] => {
    const labels = labelsOf(host);
    const exact = labels.flatMap((label) => byLabel.get(label) ?? []);
    // `win-1` and `win-1.example` are taken for one host only where there is no other candidate.
    const loose = labels.flatMap((it) => byShortName.get(it) ?? byLabel.get(shortName(it)) ?? []);
    const matches = exact.length === 0 && new Set(loose).size === 1 ? loose : exact;
    return matches.filter((other) => !areApart(host, other));
  };
  return new Set(written.flatMap(matchesOf));
}

/** Hosts with different ports or Nodes are different machines, unless they share a name or Node. */
function areApart(a: ListedHost, b: ListedHost): boolean {
  const differ = (x?: string | number, y?: string | number): boolean =>
    x !== undefined && y !== undefined && canonical(String(x)) !== canonical(String(y));
  const same = (x?: string, y?: string): boolean => Boolean(x && y) && !differ(x, y);
  if (same(a.name, b.name) || same(a.node, b.node)) return false;
  return differ(a.node, b.node) || differ(a.ssh.port, b.ssh.port);
}

function identitiesOf({ name, node, address, ssh }: NamedHost): string[] {
  const route = ssh.jumpOption?.values[0] ?? ssh.proxyJump;
  const keys = [
    `name ${canonical(name)}`,
    `address ${canonical(address)} ${ssh.port ?? 22} ${route ?? 'none'}`,
  ];
  if (node !== undefined) keys.push(`node ${canonical(node)}`);
  return keys;
}

function labelsOf({ name, node, address, aliases = [] }: ListedHost): string[] {
  return [name, node, address, ...aliases].flatMap((label) => (label ? canonical(label) : []));
}

function shortName(label: string): string {
  return /^[\d.]+$/.test(label) ? label : (label.split('.', 1)[0] ?? label);
}

function canonical(label: string): string {
  const asIpv6 = `http://[${label}]`;
  if (label.includes(':') && URL.canParse(asIpv6)) return new URL(asIpv6).hostname;
  return label.toLowerCase().replace(/\.$/, '');
}

function indexBy(
  hosts: readonly ListedHost[],
  keysOf: (host: ListedHost) => string[],
): Map<string, ListedHost[]> {
  const index = new Map<string, ListedHost[]>();
  for (const host of hosts) {
    for (const key of new Set(keysOf(host))) getOrCreate(index, key, () => []).push(host);
  }
  return index;
}
