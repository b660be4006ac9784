// When two entries are one host, as far as can be told without dialling.
import type { ListedHost } from './host-entries.js';
import type { Mistakes } from './mistakes.js';

export function refuseDuplicates(hosts: readonly ListedHost[], mistakes: Mistakes): void {
  const seen = new Map<string, ListedHost>();
  for (const host of hosts) {
    const keys = identitiesOf(host);
    const first = keys.map((key) => seen.get(key)).find((other) => other !== undefined);
    if (first) {
      mistakes.add(
        host.where,
        `${host.name ?? host.address} is listed twice: ${first.where} has the same name, address or Node`,
        'Keep one of the two, or tell them apart.',
      );
    }
    for (const key of keys) if (!seen.has(key)) seen.set(key, host);
  }
}

/** Gives a host without a name its address, with the port where several hosts share the address. */
export function withNames(hosts: readonly ListedHost[]): (ListedHost & { name: string })[] {
  const byAddress = indexBy(hosts, (host) => [canonical(host.address)]);
  return hosts.map((host) => {
    const { address, ssh } = host;
    const isShared = (byAddress.get(canonical(address))?.length ?? 0) > 1;
    const endpoint = `${address.includes(':') ? `[${address}]` : address}:${ssh.port ?? 22}`;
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
    const exact = labelsOf(host).flatMap((label) => byLabel.get(label) ?? []);
    if (exact.length > 0) return exact.filter((other) => !areApart(host, other));
    const short = host.node ? [] : labelsOf(host).flatMap((label) => byShortName.get(label) ?? []);
    return new Set(short).size === 1 ? short.filter((other) => !areApart(host, other)) : [];
  };
  return new Set(written.flatMap(matchesOf));
}

/** Machines behind one address differ by port or by Node, unless they are given the same name. */
function areApart(a: ListedHost, b: ListedHost): boolean {
  const differ = (x?: string | number, y?: string | number): boolean =>
    x !== undefined && y !== undefined && canonical(String(x)) !== canonical(String(y));
  const same = (x?: string, y?: string): boolean => Boolean(x && y) && !differ(x, y);
  if (same(a.name, b.name) || same(a.node, b.node)) return false;
  return differ(a.node, b.node) || differ(a.ssh.port, b.ssh.port);
}

function identitiesOf({ name, node, address, ssh }: ListedHost): string[] {
  const keys = [`address ${canonical(address)} ${ssh.port ?? 22} ${ssh.proxyJump ?? 'none'}`];
  if (name !== undefined) keys.push(`name ${canonical(name)}`);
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
    for (const key of new Set(keysOf(host))) {
      const others = index.get(key);
      if (others) others.push(host);
      else index.set(key, [host]);
    }
  }
  return index;
}
