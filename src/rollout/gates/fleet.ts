/** The gates that hold back every node. */
import { operatorIsWorkingOn } from '../../fleet/node-annotations.js';
import type { ClusterNode } from '../../kubernetes/types.js';
import { sameSettings } from '../../plan/revision.js';
import { haltError } from '../../results/halts.js';
import type { Halt } from '../../results/types.js';
import { haltOf, haltsIn } from '../../state/halts.js';
import type { State } from '../../state/notes.js';
import { describeTurn, type OpenTurn } from '../../state/turn-record.js';
import { WproxyError } from '../../support/errors.js';
import { Deferral, type Verdict } from '../../support/verdicts.js';
import type { RolloutRun, Run } from '../context.js';
import { describeWindow, isExempt, isOpen } from './window.js';

/** No halt keeps a rollback from starting, but `wproxy halt` stops one that is under way. */
export function haltGate({ command, wanted, stateAtStart }: RolloutRun, state: State): Verdict {
  const byCommand = (seen: State): Halt | undefined =>
    haltsIn(seen).find(({ by }) => by === 'halt');
  const halt = command === 'sync' && wanted ? haltOf(state, wanted.revision) : byCommand(state);
  const isPassed = command === 'rollback' && halt?.since === byCommand(stateAtStart)?.since;
  return halt && !isPassed ? haltError(halt) : null;
}

export async function sourceGate({ wanted, readDesired }: RolloutRun): Promise<Verdict> {
  if (!wanted || !readDesired || sameSettings(wanted.desired, await readDesired())) return null;
  return new Deferral(
    'superseded',
    'The desired settings changed during the rollout',
    'The next run rolls out the new ones.',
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

export function openTurnGate(turns: readonly OpenTurn[], identity: string): Verdict {
  const turn = turns.find(({ record }) => record.owner !== identity);
  if (!turn) return null;
  return new WproxyError('unfinished-turn', describeTurn(turn), 'The next run finishes it.');
}

export function limitGate({ maxRestarts }: Run, restarted: number): Verdict {
  if (restarted < maxRestarts) return null;
  return new Deferral(
    'restart-limit',
    `Reached --max-restarts ${maxRestarts}`,
    'The next run continues the rollout.',
  );
}

export function operatorGate(nodes: readonly ClusterNode[]): Verdict {
  const busy = nodes.find(operatorIsWorkingOn);
  if (!busy) return null;
  return new Deferral(
    'operator-busy',
    `OpenShift's Windows operator is restarting or upgrading ${busy.name}`,
    'Run wproxy again when the operator has finished.',
  );
}
