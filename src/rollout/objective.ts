import type { Desired } from '../plan/desired.js';
import { changeRequest, undoRequest } from '../plan/ledger.js';
import type { HostPlan } from '../plan/plan.js';
import { revisionOf } from '../plan/revision.js';
import { desiredTarget, previousTarget, type Target } from '../plan/target.js';
import { WproxyError } from '../support/errors.js';
import type { HostFacts, Ledger, WriteRequest } from '../windows/types.js';

/** Where a turn takes its host: forward to the desired settings, or back to the previous ones. */
export interface Objective {
  readonly goal: 'sync' | 'rollback';
  readonly revision: string;
  targetFor(facts: HostFacts): Target;
  requestFor(
    plan: HostPlan,
    facts: HostFacts,
    stamp: { restartKey: string; at: Date },
  ): WriteRequest;
}

export function forward(desired: Desired): Objective {
  const revision = revisionOf(desired);
  return {
    goal: 'sync',
    revision,
    targetFor: (facts) => desiredTarget(desired, facts),
    requestFor: (plan, facts, stamp) => changeRequest(plan, facts, { ...stamp, revision }),
  };
}

export function backward(revision: string): Objective {
  return {
    goal: 'rollback',
    revision,
    targetFor: (facts) => previousTarget(ledgerOf(facts, revision)),
    requestFor: (plan, facts) => undoRequest(plan, facts, ledgerOf(facts, revision)),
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
