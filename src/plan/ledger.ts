import type {
  HostFacts,
  HostValues,
  Ledger,
  Ownership,
  Replaced,
  WriteRequest,
} from '../windows/types.js';
import { bootRecord } from './boot-record.js';
import { awaitsRestart, type HostPlan, needsRestart } from './plan.js';
import { byKind, byOwnedKind, NO_VALUES, OWNED_SETTINGS, SETTINGS } from './settings/table.js';
import { variablesAtBoot } from './settings/variables.js';
import { ownedOn } from './target.js';

const RECENT_RESTARTS = 3;

export interface ChangeStamp {
  readonly revision: string;
  readonly rollout: string;
  /** Restarts are counted for as long as this stays the same. */
  readonly restartKey: string;
  /** Identifies the inventory, in case several write to this host. */
  readonly inventory: string;
  readonly at: Date;
}

/** The write that carries out `plan`, with the ledger that allows it to be undone. */
export function changeRequest(plan: HostPlan, facts: HostFacts, stamp: ChangeStamp): WriteRequest {
  const unfinished = unfinishedChange(facts, stamp.revision);
  const replacing = (previous: HostValues): Replaced =>
    following(unfinished, { previous, previouslyOwned: ownedOn(facts) });
  // A restore prefers the values that the services booted with, which are known to work. A rollback
  // prefers the registry's, so that it reverses the diff that was shown.
  const booted = { ...NO_VALUES, variables: variablesAtBoot(plan.target, facts) };
  const replaced = replacing(mergeValues(booted, plan.previous));
  const rollout =
    facts.ledger?.rollout.id === stamp.rollout
      ? following(facts.ledger.rollout, replaced)
      : replacing(mergeValues(plan.previous, booted));
  const restarts = restartsFor(facts, stamp.restartKey);
  const isCounted = restarts > 0 && awaitsRestart(facts);
  const adds = needsRestart(plan) && !isCounted;
  const latest = adds ? [{ key: stamp.restartKey, inventory: stamp.inventory }] : [];
  return request(plan, facts, {
    owned: plan.target.owned,
    change: {
      revision: stamp.revision,
      at: stamp.at.toISOString(),
      boot: facts.boot,
      needsRestart: needsRestart(plan),
      undone: false,
      ...replaced,
    },
    rollout: { id: stamp.rollout, ...rollout },
    restarts: {
      key: stamp.restartKey,
      count: restarts + Number(adds),
      recent: [...(facts.ledger?.restarts.recent ?? []), ...latest].slice(-RECENT_RESTARTS),
    },
  });
}

/** The write that puts the previous values back; `plan` leads to them. */
export function undoRequest(plan: HostPlan, facts: HostFacts, ledger: Ledger): WriteRequest {
  // If the host never booted with the change, undoing it needs no restart, and none is counted.
  const neverActive = awaitsRestart(facts) && !ledger.change.undone;
  const isResumed = ledger.change.undone && ledger.change.boot === facts.boot;
  return request(plan, facts, {
    ...ledger,
    owned: plan.target.owned,
    change: {
      ...ledger.change,
      boot: facts.boot,
      needsRestart: isResumed ? ledger.change.needsRestart : needsRestart(plan) && !neverActive,
      undone: true,
    },
    restarts: {
      ...ledger.restarts,
      count: Math.max(0, ledger.restarts.count - Number(neverActive)),
      ...(neverActive && { recent: ledger.restarts.recent?.slice(0, -1) }),
    },
  });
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
  return { previous, previouslyOwned: first.previouslyOwned };
}

function mergeValues(first: HostValues, second: HostValues): HostValues {
  return byKind<HostValues>((kind) => SETTINGS[kind].merge(first[kind], second[kind]));
}

function mergeOwnership(first: Ownership, second: Ownership): Ownership {
  return byOwnedKind((kind) => OWNED_SETTINGS[kind].mergeOwned(first[kind], second[kind]));
}
