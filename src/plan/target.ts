import type { HostFacts, HostValues, Ledger, Ownership, StoredValue } from '../windows/types.js';
import type { Desired } from './desired.js';
import {
  byKind,
  byOwnedKind,
  NO_VALUES,
  NOTHING_OWNED,
  OWNED_SETTINGS,
  SETTINGS,
} from './settings/table.js';
import { disclosedBy, isSetByHand, storedIn } from './settings/variables.js';
import { sameName } from './values.js';

export interface TargetVariable {
  readonly name: string;
  readonly stored: StoredValue | null;
  /** The values that may be shown: those that come from the inventory and hold no secret. */
  readonly disclosed: readonly string[];
}

/** The values that one host is to get, and what wproxy will then own there. */
export interface Target extends HostValues {
  readonly variables: readonly TargetVariable[];
  readonly owned: Ownership;
}

export function ownedOn(facts: HostFacts): Ownership {
  return facts.ledger?.owned ?? NOTHING_OWNED;
}

/** The desired settings, and the removal of whatever wproxy added that they no longer name. */
export function desiredTarget(desired: Desired, facts: HostFacts): Target {
  return {
    ...byKind<Omit<Target, 'owned'>>((kind) => SETTINGS[kind].target(desired, facts)),
    owned: byOwnedKind((kind) => OWNED_SETTINGS[kind].owned(desired, facts)),
  };
}

/** What the host held before wproxy's last change, or before the rollout that it belongs to. */
export function previousTarget(ledger: Ledger, before: 'change' | 'rollout'): Target {
  const { previous, previouslyOwned } = ledger[before];
  const recorded = [...ledger.owned.variables, ...previouslyOwned.variables];
  return {
    ...previous,
    variables: previous.variables.map((variable) => ({
      ...variable,
      disclosed: disclosedBy(recorded, variable.name),
    })),
    owned: previouslyOwned,
  };
}

/** As a sync does, going back leaves a variable that wproxy gives up if someone has set it since. */
export function wayBack(ledger: Ledger, before: 'change' | 'rollout', facts: HostFacts): Target {
  const target = previousTarget(ledger, before);
  const theirs = ledger.owned.variables
    .filter(({ name }) => !target.owned.variables.some((kept) => sameName(kept.name, name)))
    .filter((variable) => isSetByHand(variable, facts));
  const variables = target.variables.filter(
    ({ name }) => !theirs.some((each) => sameName(each.name, name)),
  );
  return { ...target, variables };
}

/** The registry's current values. Used to verify a restart whose settings are no longer known. */
export function storedTarget(facts: HostFacts): Target {
  const changed = facts.ledger === null ? [] : previousTarget(facts.ledger, 'change').variables;
  return {
    ...NO_VALUES,
    variables: changed.map((variable) => ({ ...variable, stored: storedIn(facts, variable.name) })),
    owned: ownedOn(facts),
  };
}
