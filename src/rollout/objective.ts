import { createHash } from 'node:crypto';
import type { Inventory } from '../inventory/types.js';
import type { Desired } from '../plan/desired.js';
import { changeRequest, undoRequest } from '../plan/ledger.js';
import type { HostPlan } from '../plan/plan.js';
import { revisionOf } from '../plan/revision.js';
import { desiredTarget, previousTarget, storedTarget, type Target } from '../plan/target.js';
import { WproxyError } from '../support/errors.js';
import type { HostFacts, Ledger, WriteRequest } from '../windows/types.js';
import type { Rollout } from './rollout.js';
import { restartKey } from '../state/resumes.js';
import type { TurnRecord } from '../state/turn-record.js';

/** Which settings a host is to get: the desired ones, or earlier ones. */
export interface Objective {
  readonly goal: TurnRecord['goal'];
  readonly revision: string;
  targetFor(facts: HostFacts): Target;
  requestFor(plan: HostPlan, facts: HostFacts, host: string): Promise<WriteRequest>;
}

export function forward(rollout: Rollout, desired: Desired): Objective {
  const revision = revisionOf(desired);
  return {
    goal: 'sync',
    revision,
    targetFor: (facts) => desiredTarget(desired, facts),
    requestFor: async (plan, facts, host) =>
      changeRequest(plan, facts, {
        revision,
        rollout: await rollout.noteRollout(revision),
        restartKey: restartKey(await rollout.notes(), host, revision),
        inventory: inventoryTag(rollout.run.inventory),
        at: rollout.run.clock.date(),
      }),
  };
}

/** A restore undoes the host's last change. A rollback undoes every change of the rollout. */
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

/** A turn for settings that are no longer the desired ones can be verified, but writes nothing more. */
export function objectiveOf(rollout: Rollout, { goal, revision }: TurnRecord): Objective {
  const { desired } = rollout;
  if (goal !== 'sync') return backward(goal, revision);
  if (desired && revisionOf(desired) === revision) return forward(rollout, desired);
  const requestFor = (): never => {
    throw new Error(`The settings of revision ${revision} are not known`);
  };
  return { goal, revision, targetFor: storedTarget, requestFor };
}

/** Tells two inventories apart, and stays the same when the values or the hosts of one change. */
export function inventoryTag({ path, proxy }: Inventory): string {
  const place = [path, proxy.source.value, proxy.namespace?.value, proxy.name?.value];
  return createHash('sha256').update(JSON.stringify(place)).digest('hex').slice(0, 12);
}

function ledgerOf({ ledger }: HostFacts, revision: string): Ledger {
  if (ledger?.change.revision === revision) return ledger;
  throw new WproxyError(
    'no-previous-values',
    `The host's ledger has no record of what revision ${revision} replaced`,
    'Put the values that it should have into the inventory, and sync.',
  );
}
