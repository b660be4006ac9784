import { hostsBySelector, hostsInConfigMap } from '../../inventory/cluster-hosts.js';
import { type ListedHost, OPERATOR_NAMESPACE } from '../../inventory/host-entries.js';
import { WINDOWS_SELECTOR } from '../../kubernetes/nodes.js';
import type { ClusterNode, ClusterReader } from '../../kubernetes/types.js';
import { NodeMatcher } from '../../fleet/match.js';
import type { resolveTargets } from '../../ssh/targets.js';
import type { SshRequest, SshTarget } from '../../ssh/types.js';
import { hasCode } from '../../support/errors.js';

export const INSTANCES = 'windows-instances';

export interface FoundHosts {
  readonly lookUp: 'selector' | 'configMap';
  /** Nodes to dial by name, because the SSH configuration lists them by name. */
  readonly named: readonly string[];
  readonly warnings: readonly string[];
}

export interface HostSearch {
  readonly cluster: ClusterReader;
  readonly ssh: Pick<SshRequest, 'user' | 'port' | 'privateKey' | 'proxyJump'>;
  readonly resolveTargets: typeof resolveTargets;
}

export async function findHosts(
  search: HostSearch,
  nodes: readonly ClusterNode[],
): Promise<FoundHosts> {
  const resolve = (
    addresses: readonly string[],
    config?: null,
  ): ReturnType<typeof resolveTargets> =>
    search.resolveTargets(
      addresses.map((address) => ({ address, ...search.ssh, config, connectTimeoutMs: 0 })),
    );
  const settingsFor = async (addresses: readonly string[]): Promise<number[]> => {
    const [{ targets }, plain] = await Promise.all([resolve(addresses), resolve(addresses, null)]);
    return targets.map((target, index) => differences(target, plain.targets[index]));
  };

  const instances = (await instancesIn(search.cluster)).map(({ address }) => address);
  if (coversAll(instances, nodes)) {
    return { lookUp: 'configMap', named: [], warnings: (await resolve(instances)).warnings };
  }

  const directory = { ...search.cluster, windowsNodes: () => Promise.resolve(nodes) };
  const entry = { kind: 'selector', selector: WINDOWS_SELECTOR, where: 'hosts', ssh: {} } as const;
  const addresses = (await hostsBySelector(directory, entry)).hosts.map(({ address }) => address);
  const names = nodes.map(({ name }) => name);
  const [byName, byAddress] = await Promise.all([settingsFor(names), settingsFor(addresses)]);
  const isNamed = (index: number): boolean => (byName[index] ?? 0) > (byAddress[index] ?? 0);
  const dialled = names.map((name, at) => (isNamed(at) ? name : (addresses[at] ?? name)));
  return {
    lookUp: 'selector',
    named: names.filter((_, index) => isNamed(index)),
    warnings: (await resolve(dialled)).warnings,
  };
}

async function instancesIn(cluster: ClusterReader): Promise<readonly ListedHost[]> {
  const place = { name: INSTANCES, namespace: OPERATOR_NAMESPACE, where: 'hosts', ssh: {} };
  try {
    return (await hostsInConfigMap(cluster, { kind: 'configMap', ...place })).hosts;
  } catch (error) {
    if (hasCode(error, 'api-not-found', 'api-forbidden', 'inventory-invalid')) return [];
    throw error;
  }
}

/** The operator's list may be incomplete: it leaves out Nodes that come from a MachineSet. */
function coversAll(addresses: readonly string[], nodes: readonly ClusterNode[]): boolean {
  const matcher = new NodeMatcher(nodes);
  const listed = new Set(
    addresses.map((address) => matcher.guess({ name: address, address, node: null })),
  );
  return nodes.every((node) => listed.has(node));
}

/** How many of a host's settings come from the SSH configuration. */
function differences(configured: SshTarget, plain: SshTarget | undefined): number {
  const keys = Object.keys(configured) as (keyof SshTarget)[];
  return keys.filter((key) => JSON.stringify(configured[key]) !== JSON.stringify(plain?.[key]))
    .length;
}
