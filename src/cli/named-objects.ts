import type { LoadedInventory } from '../inventory/types.js';
import type { ClusterReader, ObjectRef } from '../kubernetes/types.js';
import { resolveDesiredProxy } from '../proxy/desired.js';
import type { Clusters } from './clusters.js';
import type { Context } from './context.js';

export type Visit = (cluster: ClusterReader, ref: ObjectRef) => Promise<void> | void;

/**
 * Reads the source and the hosts only to learn which objects they come from. Each is visited before
 * it is read, so one that is missing or forbidden counts too. Throws if the source is unreadable.
 */
export async function visitNamedObjects(
  { env, clock }: Context,
  inventory: LoadedInventory,
  clusters: Clusters,
  visit: Visit,
): Promise<void> {
  const openCluster = async (...choice: Parameters<Clusters['open']>): Promise<ClusterReader> => {
    const cluster = await clusters.open(...choice);
    return {
      ...cluster,
      windowsNodes: () => Promise.resolve([]),
      async getObject(ref) {
        // Secrets are skipped, so that wproxy never needs the permission to watch one.
        if (ref.resource !== 'secrets') await visit(cluster, ref);
        return cluster.getObject(ref);
      },
    };
  };
  const [source] = await Promise.allSettled([
    resolveDesiredProxy(inventory.proxy, { openCluster, env, now: clock.date() }),
    inventory.resolveHosts(openCluster),
  ]);
  if (source.status === 'rejected') throw source.reason;
}
