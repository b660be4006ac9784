/** The gates that hold back every node. */
import type { ClusterNode } from '../../kubernetes/types.js';
import { WproxyError } from '../../support/errors.js';
import { Deferral, interrupted, type Run, type Verdict } from '../context.js';
import { describeTurn, type OpenTurn } from '../../state/turn-record.js';
import { operatorIsWorkingOn } from '../../fleet/node-annotations.js';
import { describeWindow, isExempt, isOpen } from './window.js';

export interface FleetState {
  readonly nodes: readonly ClusterNode[];
  readonly turns: readonly OpenTurn[];
  /** How many hosts this run has restarted. */
  readonly restarted: number;
  /** The Node that is to go next. */
  readonly next?: ClusterNode | null;
}

export function fleetGates(run: Run, { nodes, turns, restarted, next }: FleetState): Verdict {
  if (run.stop.aborted) return interrupted();
  return (
    openTurnGate(turns) ?? windowGate(run, next) ?? limitGate(run, restarted) ?? operatorGate(nodes)
  );
}

export function windowGate(
  { inventory, clock, ignoreWindow }: Run,
  node?: ClusterNode | null,
): Verdict {
  const { window } = inventory.rollout;
  if (!window || ignoreWindow || isExempt(window, node)) return null;
  if (isOpen(window, clock.date())) return null;
  return new Deferral(
    'outside-window',
    `Restarts and removals of a CA wait for the maintenance window (${describeWindow(window)})`,
    'Run wproxy again inside the window, or add --ignore-window.',
  );
}

function openTurnGate([turn]: readonly OpenTurn[]): Verdict {
  if (!turn) return null;
  return new WproxyError('unfinished-turn', describeTurn(turn), 'The next run finishes it.');
}

function limitGate({ maxRestarts }: Run, restarted: number): Verdict {
  if (restarted < maxRestarts) return null;
  return new Deferral(
    'restart-limit',
    `Reached --max-restarts ${maxRestarts}`,
    'The next run continues the rollout.',
  );
}

function operatorGate(nodes: readonly ClusterNode[]): Verdict {
  const busy = nodes.find(operatorIsWorkingOn);
  if (!busy) return null;
  return new Deferral(
    'operator-busy',
    `OpenShift's Windows operator is restarting or upgrading ${busy.name}`,
    'Run wproxy again when the operator has finished.',
  );
}
