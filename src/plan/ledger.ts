import type {
  HostFacts,
  HostValues,
  Ledger,
  Ownership,
  Replaced,
  WriteRequest,
} from '../windows/types.js';
import { shadowOf } from './overrides.js';
import { awaitsRestart, type HostPlan, needsRestart } from './plan.js';
import { heldBy, holds } from './services.js';
import { ownedOn, storedIn } from './target.js';

export interface ChangeStamp {
  readonly revision: string;
  readonly rollout: string;
  /** Restarts are counted for as long as this stays the same. */
  readonly restartKey: string;
  readonly at: Date;
}

/** The write that carries out `plan`, with the ledger that allows it to be undone. */
export function changeRequest(plan: HostPlan, facts: HostFacts, stamp: ChangeStamp): WriteRequest {
  const unfinished = unfinishedChange(facts, stamp.revision);
  const replacing = (previous: HostValues): Replaced =>
    following(unfinished, { previous, previouslyOwned: ownedOn(facts) });
  const overwritten = overwrittenValues(plan, facts);
  // A failed node needs values that are known to work. A rollback reverses the diff that was shown.
  const booted = { variables: valuesAtBoot(plan, facts), certificates: [], overrides: [] };
  const replaced = replacing(mergeValues(booted, overwritten));
  const rollout =
    facts.ledger?.rollout.id === stamp.rollout
      ? following(facts.ledger.rollout, replaced)
      : replacing(mergeValues(overwritten, booted));
  const restarts = restartsFor(facts, stamp.restartKey);
  const isCounted = restarts > 0 && awaitsRestart(facts);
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
      count: restarts + Number(needsRestart(plan) && !isCounted),
    },
  });
}

/** The write that puts the previous values back; `plan` leads to them. */
export function undoRequest(plan: HostPlan, facts: HostFacts, ledger: Ledger): WriteRequest {
  // A change that no boot has seen needs none to be undone, and has cost no restart.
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
    },
  });
}

export function restartsFor({ ledger }: HostFacts, key: string): number {
  return ledger?.restarts.key === key ? ledger.restarts.count : 0;
}

function request(plan: HostPlan, facts: HostFacts, ledgerAfter: Ledger): WriteRequest {
  // Until the write has finished, wproxy owns both what is coming and what is going.
  const owned = mergeOwnership(ledgerAfter.owned, ownedOn(facts));
  return {
    expect: { machine: facts.machine, boot: facts.boot },
    ledgerBefore: { ...ledgerAfter, owned },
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

function overwrittenValues(plan: HostPlan, facts: HostFacts): HostValues {
  return {
    variables: plan.values.variables.map(({ name }) => ({ name, stored: storedIn(facts, name) })),
    certificates: plan.values.certificates.map((root) => ({ ...root, present: !root.present })),
    overrides: plan.overrideEdits.map(({ service, found: { layer, entries } }) => ({
      service,
      layer,
      entries,
    })),
  };
}

/**
 * Where the registry was edited since the boot, the value known to work is the one that services
 * hold. One service that differs from the others says nothing of the registry: its launcher set it.
 */
function valuesAtBoot(plan: HostPlan, facts: HostFacts): HostValues['variables'] {
  return plan.target.variables.flatMap(({ name }) => {
    const heirs = facts.services
      .filter(({ overrides }) => !shadowOf(name, overrides))
      .flatMap(({ processes }) => processes.filter(({ environment }) => environment !== null));
    const value = heirs[0] ? heldBy(heirs[0], name) : null;
    const stored = value === null ? null : { value, kind: 'String' };
    const allMoved = heirs.every(
      (process) => holds(process, name, stored) && !holds(process, name, storedIn(facts, name)),
    );
    return heirs.length > 0 && allMoved ? { name, stored } : [];
  });
}

function mergeValues(first: HostValues, second: HostValues): HostValues {
  return {
    variables: mergeBy(first.variables, second.variables, ({ name }) => name),
    certificates: mergeBy(first.certificates, second.certificates, (root) => root.thumbprint),
    overrides: mergeBy(
      first.overrides,
      second.overrides,
      (each) => `${each.service}/${each.layer}`,
    ),
  };
}

function mergeOwnership(first: Ownership, second: Ownership): Ownership {
  return {
    variables: mergeBy(first.variables, second.variables, ({ name }) => name),
    certificates: mergeBy(first.certificates, second.certificates, (root) => root.thumbprint),
  };
}

/** The first item of each key, whatever its letter case. */
function mergeBy<T>(first: readonly T[], second: readonly T[], keyOf: (item: T) => string): T[] {
  const merged = new Map<string, T>();
  for (const item of [...first, ...second]) {
    const key = keyOf(item).toUpperCase();
    if (!merged.has(key)) merged.set(key, item);
  }
  return [...merged.values()];
}
