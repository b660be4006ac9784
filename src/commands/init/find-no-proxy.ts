import type { ClusterNode, ClusterReader } from '../../kubernetes/types.js';
import { entriesFor, findDirectAddresses } from '../../proxy/direct-addresses.js';
import { goRoute } from '../../proxy/routing.js';
import type { Warn } from '../../proxy/types.js';
import type { FoundSource } from './find-source.js';

/** The entries that the source's NO_PROXY lacks, and without which a sync would stop. */
export async function findNoProxy(
  cluster: ClusterReader,
  nodes: readonly ClusterNode[],
  source: FoundSource | null,
  warn: Warn,
): Promise<string[]> {
  const variables =
    source === null || source.kind === 'static'
      ? { HTTP_PROXY: 'any', HTTPS_PROXY: 'any', NO_PROXY: source?.noProxy ?? null }
      : source.variables;
  if (variables === null) return [];
  // Only a host can tell whether it has Antrea, and the Linux Nodes are best reached directly anyway.
  const { addresses, warnings } = await findDirectAddresses(cluster, nodes, true);
  for (const warning of warnings) warn(warning);
  return entriesFor(addresses.filter(({ url }) => goRoute(url, variables).proxied));
}
