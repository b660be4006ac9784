import type {
  Applied,
  HostFacts,
  HostValues,
  Ledger,
  Ownership,
  Replaced,
  WriteRequest,
} from '../windows/types.js';
import { bootRecord } from './boot-record.js';
import { awaitsRestart, type HostPlan, needsRestart } from './plan.js';
import type { Revision } from './revision.js';
import { byKind, byOwnedKind, NO_VALUES, OWNED_SETTINGS, SETTINGS } from './settings/table.js';
import { variablesAtBoot } from './settings/variables.js';
import { ownedOn } from './target.js';

const RECENT_RESTARTS = 3;
const MAX_HALTED = 20;

export interface ChangeStamp {
  readonly revision: Revision;
  /** The id that the hosts of one rollout share. */
  readonly rollout: string;
  /** The name of the revision that the host holds until now. */
  readonly previousRevision: string | undefined;
  /** Restarts are counted for as long as this stays the same. */
  readonly restartKey: string;
  /** Identifies the inventory, in case several write to this host. */
  readonly inventory: string;
  readonly at: Date;
}

/** The write that carries out `plan`, with the ledger that allows it to be undone. */
export function changeRequest(plan: HostPlan, facts: HostFacts, stamp: ChangeStamp): WriteRequest {
  const { ledger } = facts;
  const { previousRevision } = stamp;
  const applied = { revision: stamp.revision.hash, name: stamp.revision.name, undone: false };
  const unfinished = unfinishedChange(facts, applied.revision);
  const replacing = (previous: HostValues): Replaced =>
    following(unfinished, { previous, previouslyOwned: ownedOn(facts), previousRevision });
  // A restore prefers the values that the services booted with, which are known to work. A rollback
  // prefers the registry's, so that it reverses the diff that was shown.
  const booted = { ...NO_VALUES, variables: variablesAtBoot(plan.target, facts) };
  const replaced = replacing(mergeValues(booted, plan.previous));
  const rollout =
    ledger?.rollout.revision === applied.revision && !ledger.rollout.undone
      ? following(ledger.rollout, replaced)
      : replacing(mergeValues(plan.previous, booted));
  const restarts = restartsFor(facts, stamp.restartKey);
  const isCounted = restarts > 0 && awaitsRestart(facts);
  const adds = needsRestart(plan) && !isCounted;
  const latest = adds ? [{ key: stamp.restartKey, inventory: stamp.inventory }] : [];
  return request(plan, facts, {
    owned: plan.target.owned,
    change: {
      ...applied,
      at: stamp.at.toISOString(),
      boot: facts.boot,
      needsRestart: needsRestart(plan),
      ...replaced,
      earlierRollout: unfinished ? unfinished.earlierRollout : ledger?.rollout,
    },
    rollout: { id: stamp.rollout, ...applied, ...rollout },
    halted: (ledger?.halted ?? []).filter(({ revision }) => revision !== applied.revision),
    restarts: {
      key: stamp.restartKey,
      count: restarts + Number(adds),
      recent: [...(ledger?.restarts.recent ?? []), ...latest].slice(-RECENT_RESTARTS),
    },
  });
}

export interface Undo {
  /** A restore undoes the last change. A rollback undoes every change of the rollout. */
  readonly scope: 'change' | 'rollout';
  /** Set if the revision is halted. */
  readonly halt?: Omit<Ledger['halted'][number], 'revision'>;
}

/** The write that puts the previous values back; `plan` leads to them. */
export function undoRequest(
  plan: HostPlan,
  facts: HostFacts,
  ledger: Ledger,
  { scope, halt }: Undo,
): WriteRequest {
  const { revision, previous } = ledger[scope];
  // What the plan leaves to someone else must stay theirs when the way back is planned again.
  const planned = new Set(plan.target.variables.map(({ name }) => name));
  const variables = previous.variables.filter(({ name }) => planned.has(name));
  const { change, rollout }: Ledger = {
    ...ledger,
    [scope]: { ...ledger[scope], previous: { ...previous, variables } },
  };
  // If the host never booted with the change, undoing it needs no restart, and none is counted.
  const neverActive = awaitsRestart(facts) && !change.undone;
  const isRepeated = change.undone && change.boot === facts.boot && change.revision === revision;
  const others = ledger.halted.filter((halted) => halted.revision !== revision);
  return request(plan, facts, {
    owned: plan.target.owned,
    change: {
      ...change,
      boot: facts.boot,
      needsRestart: isRepeated ? change.needsRestart : needsRestart(plan) && !neverActive,
      undone: true,
      ...(scope === 'rollout' && { earlierRollout: undefined }),
    },
    rollout: (scope === 'change' && change.earlierRollout) || { ...rollout, undone: true },
    halted: halt ? [...others, { revision, ...halt }].slice(-MAX_HALTED) : ledger.halted,
    restarts: {
      ...ledger.restarts,
      count: Math.max(0, ledger.restarts.count - Number(neverActive)),
      ...(neverActive && { recent: ledger.restarts.recent?.slice(0, -1) }),
    },
  });
}

export function revisionIn({ revision, name = revision }: Applied): Revision {
  return { hash: revision, name };
}

export function restartsFor({ ledger }: HostFacts, key: string): number {
  return ledger?.restarts.key === key ? ledger.restarts.count : 0;
}

function request(plan: HostPlan, facts: HostFacts, ledger: Ledger): WriteRequest {
  const record = bootRecord(facts, plan.target.variables);
  const ledgerAfter = { ...ledger, bootRecord: record };
  // Until the write has finished, wproxy owns both what is coming and what is going.
  const owned = mergeOwnership(ledgerAfter.owned, ownedOn(facts));
  return {
    expect: { machine: facts.machine, boot: facts.boot },
    ledgerBefore: { ...ledgerAfter, owned, bootRecord: record && { ...record, written: [] } },
    values: plan.values,
    ledgerAfter,
  };
}

/** A change that this write continues. Its previous values are the ones the host has run on. */
function unfinishedChange(facts: HostFacts, revision: string): Ledger['change'] | null {
  const change = facts.ledger?.change;
  if (change?.boot !== facts.boot || change.undone) return null;
  return change.needsRestart || change.revision === revision ? change : null;
}

/** What two writes have replaced together. */
function following(first: Replaced | null, second: Replaced): Replaced {
  if (first === null) return second;
  const previous = mergeValues(first.previous, second.previous);
  return {
    previous,
    previouslyOwned: first.previouslyOwned,
    previousRevision: first.previousRevision,
  };
}

function mergeValues(first: HostValues, second: HostValues): HostValues {
  return byKind<HostValues>((kind) => SETTINGS[kind].merge(first[kind], second[kind]));
}

function mergeOwnership(first: Ownership, second: Ownership): Ownership {
  return byOwnedKind((kind) => OWNED_SETTINGS[kind].mergeOwned(first[kind], second[kind]));
}
