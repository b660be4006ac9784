import type { Desired } from '../plan/desired.js';
import { changeRequest, undoRequest } from '../plan/ledger.js';
import type { HostPlan } from '../plan/plan.js';
import { revisionOf } from '../plan/revision.js';
import { desiredTarget, previousTarget, type Target } from '../plan/target.js';
import { WproxyError } from '../support/errors.js';
import type { HostFacts, Ledger, WriteRequest } from '../windows/types.js';
import type { Rollout } from './rollout.js';
import { restartKey } from './state/halts.js';
import { noteRollout } from './state/rollouts.js';
import type { TurnRecord } from './state/turn-record.js';

/** Where a turn takes its host: forward to the desired settings, or back to earlier ones. */
export interface Objective {
  readonly goal: TurnRecord['goal'];
  readonly revision: string;
  targetFor(facts: HostFacts): Target;
  requestFor(plan: HostPlan, facts: HostFacts): Promise<WriteRequest>;
}

/** Enough to verify a turn, but not to write. */
export type Judge = Pick<Objective, 'targetFor'>;

export function forward(rollout: Rollout, desired: Desired): Objective {
  const revision = revisionOf(desired);
  return {
    goal: 'sync',
    revision,
    targetFor: (facts) => desiredTarget(desired, facts),
    async requestFor(plan, facts) {
      const lock = await rollout.lock();
      return changeRequest(plan, facts, {
        revision,
        rollout: await noteRollout(lock, rollout.run, revision),
        restartKey: restartKey(lock.notes(), revision),
        at: rollout.run.clock.date(),
      });
    },
  };
}

/** A restore undoes the host's last change. A rollback undoes the whole rollout, repairs and all. */
export function backward(goal: 'restore' | 'rollback', revision: string): Objective {
  return {
    goal,
    revision,
    targetFor: (facts) =>
      previousTarget(ledgerOf(facts, revision), goal === 'restore' ? 'change' : 'rollout'),
    requestFor: (plan, facts) =>
      Promise.resolve(undoRequest(plan, facts, ledgerOf(facts, revision))),
  };
}

function ledgerOf({ ledger }: HostFacts, revision: string): Ledger {
  if (ledger?.change.revision === revision) return ledger;
  throw new WproxyError(
    'no-previous-values',
    `The host's ledger has no record of what revision ${revision} replaced`,
    'Put the values that it should have into the inventory, and sync.',
  );
}
