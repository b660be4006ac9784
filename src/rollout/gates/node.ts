/** The gates that hold back one node, while the others go on. */
import { AFTERMATH_MS } from '../../fleet/node-health.js';
import type { RolloutSettings, Share } from '../../inventory/types.js';
import type { ClusterNode, DrainBlocker } from '../../kubernetes/types.js';
import { restartsFor } from '../../plan/ledger.js';
import { count, someOf } from '../../support/count.js';
import { WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import { Deferral, type Verdict } from '../../support/verdicts.js';

/** More than one, so that a stray edit by hand is repaired like any other drift. */
const MAX_RESTARTS_PER_REVISION = 3;

export function isAvailable({ ready, unschedulable, leaving }: ClusterNode): boolean {
  return ready && !unschedulable && !leaving;
}

/** Always passes a node that is already unavailable, and the only node of a fleet. */
export function availabilityGate(
  node: ClusterNode,
  nodes: readonly ClusterNode[],
  minimum: Share,
): Verdict {
  if (!isAvailable(node) || nodes.length === 1) return null;
  const total = nodes.filter(({ leaving }) => !leaving).length;
  const needed = 'count' in minimum ? minimum.count : Math.ceil((total * minimum.percent) / 100);
  const left = nodes.filter(isAvailable).length - 1;
  if (left >= needed) return null;
  return new Deferral(
    'min-available',
    `Restarting it would leave ${left} of ${total} Windows nodes available, but rollout.minAvailable requires ${needed}`,
    'Bring other Windows nodes back, or lower rollout.minAvailable.',
  );
}

/** How many nodes may be unavailable at once. Always one outside Kubernetes. */
export function budgetOf(maximum: Share, nodes: readonly ClusterNode[]): number {
  const budget =
    'count' in maximum ? maximum.count : Math.floor((nodes.length * maximum.percent) / 100);
  return nodes.length === 0 ? 1 : Math.max(1, budget);
}

/**
 * The Nodes that do not count against the budget. A `maxUnavailable` that is written out has Kubernetes'
 * meaning, and exempts none. The default exempts those that have been down for long, or do not say.
 */
export function parkedNodes(
  nodes: readonly ClusterNode[],
  rollout: RolloutSettings,
  now: Date,
): Set<string> | null {
  const { maxUnavailable: limit, countsEveryNode } = rollout;
  if (countsEveryNode || !('count' in limit) || limit.count > 1) return null;
  const isParked = (node: ClusterNode): boolean =>
    !isAvailable(node) && now.getTime() - (node.downSince ?? 0) >= AFTERMATH_MS;
  return new Set(nodes.filter(isParked).map(({ uid }) => uid));
}

/** `parked` is as the run found it, so a node that goes down meanwhile counts. */
export function budgetGate(
  node: ClusterNode,
  nodes: readonly ClusterNode[],
  maximum: Share,
  parked?: ReadonlySet<string> | null,
): Verdict {
  if (!isAvailable(node)) return null;
  const counts = (each: ClusterNode): boolean =>
    !isAvailable(each) && !(parked && (each.leaving || parked.has(each.uid)));
  const down = nodes.filter(counts).map(({ name }) => name);
  const budget = budgetOf(maximum, nodes);
  if (down.length < budget) return null;
  return new Deferral(
    'max-unavailable',
    `rollout.maxUnavailable allows ${count(budget, 'unavailable node')}, and these are already unavailable: ${someOf(down)}`,
    'Bring those nodes back, or raise rollout.maxUnavailable.',
  );
}

export function sameMachineGate(facts: HostFacts, planned: HostFacts): Verdict {
  if (facts.machine === planned.machine) return null;
  return new WproxyError(
    'wrong-machine',
    `Another machine, ${facts.computerName}, now answers at the address of this host`,
    'Give each host an address that leads to one machine only.',
  );
}

/** A last check of the match: a Ready Node and its machine agree on which boot this is. */
export function sameBootGate(node: ClusterNode, { bootId }: HostFacts): Verdict {
  if (!node.ready || node.bootId === '' || bootId === null || node.bootId === bootId) return null;
  return new WproxyError(
    'boot-mismatch',
    `The host is on boot ${bootId}, but its Node ${node.name} reports boot ${node.bootId}`,
    'If the host has only just restarted, run again in a minute. Otherwise the host and the Node are different machines: correct the inventory.',
  );
}

export function drainGate(
  blockers: readonly DrainBlocker[],
  exhausted?: ReadonlySet<string>,
): Verdict {
  const lasting = blockers.filter(
    ({ temporary, budget = '' }) => !temporary || exhausted?.has(budget),
  );
  if (lasting.length === 0) return null;
  return new WproxyError(
    'drain-blocked',
    `Not drained, because of ${lasting.map(({ pod, budget }) => (budget ? `${pod} (budget ${budget})` : pod)).join(', ')}`,
    [...new Set(lasting.map(({ hint }) => hint))].join(' '),
  );
}

export function restartCountGate(facts: HostFacts, restartKey: string): Verdict {
  const restarts = restartsFor(facts, restartKey);
  if (restarts < MAX_RESTARTS_PER_REVISION) return null;
  return new WproxyError(
    'keeps-reverting',
    `The host was restarted ${restarts} times for these settings, and has lost them again`,
    'Find the policy or tool that resets them, then run wproxy resume.',
  );
}

/** Refuses if the last three restarts alternated: another inventory's settings, ours, theirs. */
export function conflictGate(
  { ledger }: HostFacts,
  restartKey: string,
  inventory: string,
): Verdict {
  const [theirs, ours, again] = ledger?.restarts.recent ?? [];
  if (!again || again.key !== theirs?.key || ours?.key !== restartKey) return null;
  if (again.key === restartKey || again.inventory === inventory) return null;
  return new WproxyError(
    'inventory-conflict',
    'Conflict: another inventory also lists this host, and keeps restarting it for other settings',
    'Keep the host in one inventory only, then run wproxy resume.',
  );
}

/**
 * Skips a NotReady node on which this revision has already failed. Such a node is first in the
 * queue, so a retry would delay every run.
 */
export function stillNotReadyGate(node: ClusterNode, { ledger }: HostFacts, hash: string): Verdict {
  if (node.ready || ledger?.change.revision !== hash || !ledger.change.undone) return null;
  return new WproxyError(
    'node-not-ready',
    'Its Node is not Ready, and these settings were already tried on it and undone',
    "Read the kubelet's log. Once the Node is Ready, the next sync changes it.",
  );
}
