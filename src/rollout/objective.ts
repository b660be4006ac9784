import { createHash } from 'node:crypto';
import type { LatestRollout } from '../fleet/holdings.js';
import type { Inventory } from '../inventory/types.js';
import { changeRequest, revisionIn, undoRequest } from '../plan/ledger.js';
import type { HostPlan } from '../plan/plan.js';
import { isNamed, type Revision, sameRevision } from '../plan/revision.js';
import { desiredTarget, storedTarget, type Target, wayBack } from '../plan/target.js';
import { appliesTo } from '../results/halts.js';
import { haltsIn } from '../state/halts.js';
import { markOf, type Place } from '../state/marks.js';
import type { State } from '../state/notes.js';
import { resumesIn } from '../state/resumes.js';
import type { TurnRecord } from '../state/turn-record.js';
import { WproxyError } from '../support/errors.js';
import type { HostFacts, Ledger, WriteRequest } from '../windows/types.js';
import type { ReadOnlyRun, Wanted } from './context.js';

/** Which settings a host is to get: the desired ones, or earlier ones. */
export interface Objective {
  readonly goal: TurnRecord['goal'];
  /** The revision that is rolled out, or undone. */
  readonly revision: Revision;
  targetFor(facts: HostFacts): Target;
  requestFor(plan: HostPlan, facts: HostFacts, place: Place, state: State): WriteRequest;
}

export function forward(
  { clock, inventory }: Pick<ReadOnlyRun, 'clock' | 'inventory'>,
  { desired, revision }: Wanted,
  latest: LatestRollout | null,
): Objective {
  // Runs of one revision are one rollout until another is written. Its id is the time of its start,
  // or empty where the run has read no ledger that says when that was.
  const joins = latest && sameRevision(latest.revision, revision);
  const rollout = joins ? (latest.id ?? '') : clock.date().toISOString();
  return {
    goal: 'sync',
    revision,
    targetFor: (facts) => desiredTarget(desired, facts),
    requestFor(plan, facts, place, state) {
      const marked = markOf(place, state);
      const held =
        facts.ledger?.rollout.undone === false ? revisionIn(facts.ledger.rollout).name : null;
      const previous = marked ? marked.revision : held;
      return changeRequest(plan, facts, {
        revision,
        rollout,
        previousRevision: previous === null || isNamed(revision, previous) ? undefined : previous,
        restartKey: resumesIn(state).restartKey(place, revision.hash),
        inventory: inventoryTag(inventory),
        // The order of the writes decides what a rollback undoes, so a slow clock must not upset it.
        at: new Date(Math.max(clock.date().getTime(), (latest?.at ?? 0) + 1)),
      });
    },
  };
}

/** A restore undoes the host's last change. A rollback undoes every change of the rollout. */
export function backward(goal: 'restore' | 'rollback', revision: Revision): Objective {
  const scope = goal === 'restore' ? 'change' : 'rollout';
  const ledgerOf = ({ ledger }: HostFacts): Ledger => {
    if (ledger && sameRevision(revisionIn(ledger[scope]), revision)) return ledger;
    throw noPreviousValues(revision);
  };
  return {
    goal,
    revision,
    targetFor: (facts) => wayBack(ledgerOf(facts), scope, facts),
    requestFor(plan, facts, place, state) {
      const since = haltsIn(state, revision).find(
        (halt) => halt.by !== 'halt' && appliesTo(halt, revision.name),
      )?.since;
      const halt =
        since === undefined ? undefined : { since, resumed: resumesIn(state).latest(place) };
      return undoRequest(plan, facts, ledgerOf(facts), { scope, halt });
    },
  };
}

/** A turn for settings that are no longer the desired ones can be verified, but writes nothing more. */
export function outdated(revision: Revision): Objective {
  const requestFor = (): never => {
    throw new Error(`The settings of revision ${revision.name} are not known`);
  };
  return { goal: 'sync', revision, targetFor: storedTarget, requestFor };
}

/** Tells two inventories apart, and stays the same when the values or the hosts of one change. */
export function inventoryTag({ path, proxy }: Inventory): string {
  const place = [path, proxy.source.value, proxy.namespace?.value, proxy.name?.value];
  return createHash('sha256').update(JSON.stringify(place)).digest('hex').slice(0, 12);
}

export function noPreviousValues({ name }: Revision): WproxyError {
  return new WproxyError(
    'no-previous-values',
    `The host's ledger has no record of what revision ${name} replaced`,
    'Put the values that it should have into the inventory, and sync.',
  );
}
