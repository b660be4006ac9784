/** The gates that keep turns apart. */
import type { ClusterNode } from '../../kubernetes/types.js';
import { turnOn, type TurnRecord } from '../../state/turn-record.js';
import { count, someOf } from '../../support/count.js';
import { Deferral, type Verdict } from '../../support/verdicts.js';
import { isAvailable } from './node.js';

export interface Wave {
  /** The Nodes whose turns are running or stuck. */
  readonly open: readonly ClusterNode[];
  /** The turns that have passed in this run. */
  readonly passed: readonly Pick<TurnRecord, 'wasReady'>[];
  /** The UIDs of the Nodes that do not count against the budget. Null if all do. */
  readonly parked: ReadonlySet<string> | null;
}

export function zoneOf(node: ClusterNode | null): string {
  return node?.labels['topology.kubernetes.io/zone'] ?? '';
}

/** A node that was NotReady ran no pods, so it is no canary for a Ready node. */
export function canaryGate({ passed }: Wave, node: ClusterNode | null, canaries: number): Verdict {
  if (passed.filter(({ wasReady }) => wasReady || !node?.ready).length >= canaries) return null;
  return new Deferral('max-unavailable', 'The canaries have not passed yet', 'Let them finish.');
}

export function placeGate({ open }: Wave, budget: number): Verdict {
  if (open.length < budget) return null;
  return new Deferral(
    'max-unavailable',
    `rollout.maxUnavailable allows ${count(budget, 'open turn')}, and these are open: ${namesOf(open)}`,
    'Repair those nodes, or give their turns up with wproxy resume --abandon.',
  );
}

/** A stuck turn does not hold back a node that is down already, since that takes nothing more down. */
export function zoneGate({ open }: Wave, node: ClusterNode): Verdict {
  const counts = (other: ClusterNode): boolean =>
    isAvailable(node) || turnOn(other)?.phase !== 'stuck';
  const elsewhere = open.filter((other) => zoneOf(other) !== zoneOf(node) && counts(other));
  if (elsewhere.length === 0) return null;
  return new Deferral(
    'max-unavailable',
    `Only one zone is restarted at a time, and another has open turns: ${namesOf(elsewhere)}`,
    'Repair those nodes, or give their turns up with wproxy resume --abandon.',
  );
}

function namesOf(nodes: readonly ClusterNode[]): string {
  return someOf(nodes.map(({ name }) => name));
}
