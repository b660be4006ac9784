import { hash } from 'node:crypto';
import { basename } from 'node:path';
import { WproxyError } from '../support/errors.js';
import { hostsBySelector, hostsInConfigMap, type Found } from './cluster-hosts.js';
import {
  HOST_LIMIT,
  type HostEntry,
  type ListedHost,
  type LookUp,
  TOO_MANY_HOSTS,
} from './host-entries.js';
import { alsoWrittenOut, refuseDuplicates, withNames, type NamedHost } from './host-identity.js';
import { Mistakes } from './mistakes.js';
import { withoutUnset } from './settings.js';
import type { SshSettings } from './ssh-settings.js';
import type { HostDirectory, InventoryHost } from './types.js';

const DEFAULT_CONNECT_TIMEOUT_MS = 20_000;

export interface HostList {
  readonly where: string;
  readonly entries: readonly HostEntry[];
  /** The inventory's `ssh:`. */
  readonly ssh: SshSettings;
}

/** Carries out the look-ups, and gives every host in the order of the entries. */
export async function resolveHosts(
  list: HostList,
  openCluster: () => Promise<HostDirectory>,
): Promise<{ hosts: InventoryHost[]; warnings: string[] }> {
  let cluster: Promise<HostDirectory> | undefined;
  const results = await Promise.all(
    list.entries.map(async (entry): Promise<Found> => {
      if (entry.kind === 'host') return { hosts: [entry], warnings: [] };
      const { hosts, warnings } = await lookUp(entry, () => (cluster ??= openCluster()));
      return {
        hosts: hosts.map((host) => ({ ...host, ssh: { ...host.ssh, ...entry.ssh } })),
        warnings:
          hosts.length > 0
            ? warnings
            : [...warnings, `${entry.where}: this ${entry.kind} finds no host.`],
      };
    }),
  );
  const listed = results.flatMap((result) => result.hosts);
  const written = new Set<ListedHost>(list.entries.filter((entry) => entry.kind === 'host'));
  const found = listed.filter((host) => !written.has(host));
  const replaced = alsoWrittenOut(found, [...written]);
  const hosts = withSharedSsh(
    listed.filter((host) => !replaced.has(host)),
    list.ssh,
  );
  refuseUnusable(hosts, list.where);
  return {
    hosts: withNames(hosts).map(toInventoryHost),
    warnings: results.flatMap((result) => result.warnings),
  };
}

export function withSharedSsh(hosts: readonly ListedHost[], shared: SshSettings): ListedHost[] {
  return hosts.map((host) => ({ ...host, ssh: { ...shared, ...host.ssh } }));
}

async function lookUp(entry: LookUp, cluster: () => Promise<HostDirectory>): Promise<Found> {
  switch (entry.kind) {
    case 'selector':
      return hostsBySelector(await cluster(), entry);
    case 'configMap':
      return hostsInConfigMap(await cluster(), entry);
    case 'ansible':
      return (await import('./ansible/hosts.js')).hostsInAnsible(entry);
  }
}

function refuseUnusable(hosts: readonly ListedHost[], where: string): void {
  if (hosts.length === 0) {
    throw new WproxyError(
      'no-hosts',
      `${where}: the entries under hosts find no host`,
      'Check the selector, ConfigMap or Ansible group.',
    );
  }
  const mistakes = new Mistakes();
  // Hosts that share a variable share its flaw.
  const flaws = hosts.flatMap((host) => host.flaws ?? []).reverse();
  for (const flaw of new Map(flaws.map((it) => [it.where + it.cause, it])).values()) {
    mistakes.add(flaw.where, flaw.cause, flaw.remedy);
  }
  mistakes.throwIfAny();
  const [cause, remedy] = TOO_MANY_HOSTS;
  if (hosts.length >= HOST_LIMIT) mistakes.add(where, `hosts ${cause}`, remedy);
  else refuseDuplicates(hosts, mistakes);
  mistakes.throwIfAny();
}

function toInventoryHost(host: NamedHost): InventoryHost {
  const { name, node, address } = host;
  const ssh = { address, connectTimeoutMs: DEFAULT_CONNECT_TIMEOUT_MS, ...host.ssh };
  return withoutUnset({ name, node, ssh });
}

/** Of the entries as they are written, so that Nodes which come and go do not change it. */
export function digestOf({ entries }: HostList): string {
  const places = entries.map((entry) => {
    if (entry.kind === 'host') return `${entry.address} ${entry.ssh.port ?? ''}`;
    if (entry.kind === 'ansible') return `${basename(entry.file)} ${entry.group}`;
    return entry.kind === 'selector' ? entry.selector : `${entry.namespace}/${entry.name}`;
  });
  return hash('sha256', places.sort().join('\n')).slice(0, 12);
}
