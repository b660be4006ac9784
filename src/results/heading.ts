import type { Inventory } from '../inventory/types.js';
import type { Heading } from './types.js';

/** `server` is the API server's address, where there is one and it is known. */
export function clusterLabel({ name, cluster }: Inventory, server: string | undefined): string {
  return name ?? server ?? (cluster === null ? 'none' : 'unknown');
}

export function headingOf(
  inventory: Inventory,
  { server, revision, now }: { server?: string; revision: string | null; now: Date },
): Heading {
  const { name } = inventory;
  const cluster = clusterLabel(inventory, server);
  return { time: now.toISOString(), cluster, ...(name !== undefined && { name }), revision };
}
