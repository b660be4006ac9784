import { isIPv4 } from 'node:net';
import { WproxyError } from '../support/errors.js';
import { isAddress, isUserName } from '../ssh/destination.js';
import type { ListedHost, LookUp } from './host-entries.js';
import { Mistakes } from './mistakes.js';
import type { HostDirectory } from './types.js';
import { isMapping } from '../support/yaml/load.js';

export interface Found {
  readonly hosts: readonly ListedHost[];
  readonly warnings: readonly string[];
}

export async function hostsBySelector(
  cluster: HostDirectory,
  { selector, where }: LookUp & { kind: 'selector' },
): Promise<Found> {
  const nodes = await cluster.windowsNodes(selector).catch(blame(where));
  const warnings: string[] = [];
  const hosts = nodes.map(({ name, addresses }) => {
    const internal = addresses.filter(({ type }) => type === 'InternalIP').map((it) => it.address);
    const address = internal.find(isIPv4) ?? internal[0];
    if (address === undefined) {
      warnings.push(`${where}: Node ${name} has no InternalIP, so it is dialled by its name.`);
    }
    const aliases = addresses.map((it) => it.address);
    return { where, name, node: name, address: address ?? name, aliases, ssh: {} };
  });
  return { hosts, warnings };
}

/** Reads OpenShift's list of instances: each key is an address, each value `username=<user>`. */
export async function hostsInConfigMap(
  cluster: HostDirectory,
  { name, namespace, where }: LookUp & { kind: 'configMap' },
): Promise<Found> {
  const object = await cluster
    .getObject({ apiVersion: 'v1', resource: 'configmaps', namespace, name })
    .catch(blame(where));
  const data = isMapping(object) && isMapping(object.data) ? object.data : {};
  const mistakes = new Mistakes();
  const hosts = Object.entries(data).map(([address, value]) => {
    const user = /^username *=(.*)$/.exec(String(value).trim())?.[1]?.trim() ?? '';
    if (!isAddress(address) || !isUserName(user)) {
      mistakes.add(
        where,
        `ConfigMap ${namespace}/${name} has an entry, ${address}, that is not a host`,
        'Each key must be an address, and each value username=<user>.',
      );
    }
    return { where, address, ssh: { user } };
  });
  mistakes.throwIfAny();
  return { hosts, warnings: [] };
}

/** Puts the inventory entry's file and line in front of the cluster's error. */
function blame(where: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof WproxyError)) throw error;
    throw new WproxyError(error.code, `${where}: ${error.message}`, error.hint);
  };
}
