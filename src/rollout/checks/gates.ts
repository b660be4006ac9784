import type { RolloutSettings } from '../../inventory/types.js';
import type { ClusterNode, DrainBlocker } from '../../kubernetes/types.js';
import { restartsFor } from '../../plan/ledger.js';
import { WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import { Deferral, type Run, throwIfStopped } from '../run.js';
import { describeTurn, type OpenTurn } from '../state/turn-record.js';
import { operatorIsWorkingOn } from './neighbours.js';
import { describeWindow, isOpen } from './window.js';

/** More than one, so that a stray edit by hand is repaired like any other drift. */
const MAX_RESTARTS_PER_REVISION = 3;

/** Throws when no node at all may be restarted now. */
export function checkFleetGates(
  run: Run,
  fleet: { nodes: readonly ClusterNode[]; turns: readonly OpenTurn[]; restarts: number },
): void {
  throwIfStopped(run);
  const [turn] = fleet.turns;
  if (turn) {
    throw new WproxyError('unfinished-turn', describeTurn(turn), 'The next run finishes it.');
  }

  const { window } = run.inventory.rollout;
  if (window && !isOpen(window, run.clock.date())) {
    throw new Deferral(
      'outside-window',
      `Restarts wait for the maintenance window (${describeWindow(window)})`,
      'A run inside the window carries on.',
    );
  }
  if (fleet.restarts >= run.maxRestarts) {
    throw new Deferral(
      'restart-limit',
      `Reached --max-restarts ${run.maxRestarts}`,
      'The next run carries on.',
    );
  }
  const busy = fleet.nodes.find(operatorIsWorkingOn);
  if (busy) {
    throw new Deferral(
      'operator-busy',
      `OpenShift's Windows operator is restarting or upgrading ${busy.name}`,
      'A run after it has finished carries on.',
    );
  }
}

export function isAvailable({ ready, unschedulable }: ClusterNode): boolean {
  return ready && !unschedulable;
}

/** A node that serves nothing can always be repaired, and a fleet of one has no choice. */
export function checkAvailability(
  node: ClusterNode,
  nodes: readonly ClusterNode[],
  minimum: RolloutSettings['minAvailable'],
): void {
  if (!isAvailable(node) || nodes.length === 1) return;
  const needed =
    'count' in minimum ? minimum.count : Math.ceil((nodes.length * minimum.percent) / 100);
  const left = nodes.filter(isAvailable).length - 1;
  if (left >= needed) return;
  throw new Deferral(
    'min-available',
    `Restarting it would leave ${left} of ${nodes.length} Windows nodes available, and ${needed} must be`,
    'Bring other Windows nodes back, or lower rollout.minAvailable.',
  );
}

/** A last check of the match: a Ready Node and its machine agree on which boot this is. */
export function checkSameBoot(node: ClusterNode, { bootId }: HostFacts): void {
  if (!node.ready || node.bootId === '' || bootId === null || node.bootId === bootId) return;
  throw new WproxyError(
    'boot-mismatch',
    `The host is on boot ${bootId}, but its Node ${node.name} reports boot ${node.bootId}`,
    'If the host has only just restarted, run again in a minute. Otherwise it is not that Node: correct the inventory.',
  );
}

export function checkDrainable(blockers: readonly DrainBlocker[]): void {
  const lasting = blockers.filter(({ temporary }) => !temporary);
  if (lasting.length === 0) return;
  throw new WproxyError(
    'drain-blocked',
    `Not drained, because of ${lasting.map(({ pod }) => pod).join(', ')}`,
    [...new Set(lasting.map(({ hint }) => hint))].join(' '),
  );
}

export function checkRestartCount(facts: HostFacts, restartKey: string): void {
  const count = restartsFor(facts, restartKey);
  if (count < MAX_RESTARTS_PER_REVISION) return;
  throw new WproxyError(
    'keeps-reverting',
    `Restarted ${count} times for these settings, and has lost them again`,
    'Find the policy or tool that resets them, then run wproxy resume.',
  );
}

/** Such a node goes first in the queue, so trying it again would halt every rollout at the start. */
export function checkNotTriedInVain(
  node: ClusterNode,
  { ledger }: HostFacts,
  revision: string,
): void {
  if (node.ready || ledger?.change.revision !== revision || !ledger.change.undone) return;
  throw new WproxyError(
    'node-not-ready',
    'Its Node is not Ready, and these settings have been tried on it and taken back',
    "Read the kubelet's log. Once the Node is Ready it takes its turn.",
  );
}
