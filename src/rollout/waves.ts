/** The order in which nodes take their turns, and how long that should take. */
import type { RolloutSettings } from '../inventory/types.js';
import type { ClusterNode } from '../kubernetes/types.js';
import { getOrCreate } from '../support/maps.js';
import type { Assessed } from '../fleet/assess.js';
import { AFTERMATH_MS } from '../fleet/node-health.js';
import { markOn } from '../state/marks.js';
import { budgetOf, isAvailable } from './gates/node.js';
import { zoneOf } from './gates/waves.js';
import type { Forecast } from '../results/types.js';

/**
 * Interrupted turns first, then nodes that are already unavailable, then the `suspects`. Waves keep each
 * zone together.
 */
export function inOrder<Host extends Assessed>(
  hosts: readonly Host[],
  budget: number,
  { interrupted, suspects }: Partial<Record<'interrupted' | 'suspects', ReadonlySet<string>>> = {},
): Host[] {
  const rank = ({ host, node }: Host): number => {
    if (interrupted?.has(host.name)) return 0;
    if (node && !isAvailable(node)) return 1;
    return suspects?.has(host.name) ? 2 : 3;
  };
  const zones = [...new Set(hosts.map(({ node }) => zoneOf(node)))];
  const zone = ({ node }: Host): number => (budget > 1 ? zones.indexOf(zoneOf(node)) : 0);
  return hosts.toSorted((a, b) => rank(a) - rank(b) || zone(a) - zone(b));
}

/**
 * The hosts that got the newest of their revisions within the hour. It is being replaced, maybe because
 * pods cannot start with it, so no other node should be drained onto them.
 */
export function suspectsAmong(hosts: readonly Assessed[], now: Date): Set<string> {
  const marked = hosts.map(({ host, node }) => ({ ...(node && markOn(node)), name: host.name }));
  const [newest] = marked
    .filter(({ changedAt = 0 }) => now.getTime() - changedAt < AFTERMATH_MS)
    .toSorted((a, b) => (b.changedAt ?? 0) - (a.changedAt ?? 0));
  const holders = newest ? marked.filter(({ revision }) => revision === newest.revision) : [];
  return new Set(holders.map(({ name }) => name));
}

/** `turnsMs` are the times of past turns. */
export function forecastOf(
  restarting: readonly Assessed[],
  nodes: readonly ClusterNode[],
  { maxUnavailable, canary }: RolloutSettings,
  turnsMs: readonly number[],
): Forecast {
  const atOnce = budgetOf(maxUnavailable, nodes);
  const byZone = new Map<string, Assessed[]>();
  for (const host of inOrder(restarting, atOnce).slice(canary)) {
    getOrCreate(byZone, zoneOf(host.node), () => []).push(host);
  }
  const canaries = Math.min(canary, restarting.length);
  const rounds = [...byZone.values()].reduce(
    (sum, { length }) => sum + Math.ceil(length / atOnce),
    canaries,
  );
  const medianMs = turnsMs.toSorted((a, b) => a - b)[Math.floor(turnsMs.length / 2)];
  return {
    canaries,
    atOnce: Math.min(atOnce, Math.max(1, ...[...byZone.values()].map(({ length }) => length))),
    zones: byZone.size,
    seconds: medianMs === undefined ? null : Math.ceil((rounds * medianMs) / 1000),
  };
}
