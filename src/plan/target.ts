import type { HostFacts, HostValues, Ledger, Ownership, StoredValue } from '../windows/types.js';
import type { Desired } from './desired.js';
import { alignOverrides } from './overrides.js';
import { isProxyVariable, sameName, sameValue } from './values.js';

export interface TargetVariable {
  readonly name: string;
  readonly stored: StoredValue | null;
  readonly secret: boolean;
}

/** Where one host is headed, and what wproxy will own there once it has arrived. */
export interface Target extends HostValues {
  readonly variables: readonly TargetVariable[];
  readonly owned: Ownership;
}

const NOTHING_OWNED: Ownership = { variables: [], certificates: [] };

export function ownedOn(facts: HostFacts): Ownership {
  return facts.ledger?.owned ?? NOTHING_OWNED;
}

/** The desired settings, and the removal of whatever wproxy added that they no longer name. */
export function desiredTarget(desired: Desired, facts: HostFacts): Target {
  const owned = ownedOn(facts);
  const wanted = desired.variables.map(({ name, value, secret }) => ({
    name,
    stored: value === null ? null : { value, kind: 'String' },
    secret: secret || isOwnedSecret(name, owned),
  }));
  const givenUp = owned.variables
    .filter(({ name }) => !wanted.some((variable) => sameName(variable.name, name)))
    .map(({ name, original, secret }) => ({ name, stored: original, secret }));
  const retired = owned.certificates.filter(
    ({ thumbprint }) => !desired.certificates.some((kept) => kept.thumbprint === thumbprint),
  );
  return {
    variables: [...wanted, ...givenUp],
    certificates: [
      ...desired.certificates.map(({ thumbprint, der }) => ({ thumbprint, der, present: true })),
      ...retired.map((certificate) => ({ ...certificate, present: false })),
    ],
    overrides: desired.alignOverrides
      ? alignOverrides(desired.proxy.variables, facts.services)
      : [],
    owned: { variables: ownedVariables(desired, facts), certificates: ownedRoots(desired, facts) },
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
      secret: mayBeSecret(variable.name, recorded),
    })),
    owned: previouslyOwned,
  };
}

/** What the registry holds now: for judging a restart made for settings that are no longer known. */
export function storedTarget(facts: HostFacts): Target {
  const changed = facts.ledger === null ? [] : previousTarget(facts.ledger, 'change').variables;
  return {
    variables: changed.map((variable) => ({ ...variable, stored: storedIn(facts, variable.name) })),
    certificates: [],
    overrides: [],
    owned: ownedOn(facts),
  };
}

export function storedIn(facts: HostFacts, name: string): StoredValue | null {
  return facts.variables.get(name.toUpperCase()) ?? null;
}

function isOwnedSecret(name: string, owned: Ownership): boolean {
  return owned.variables.some((variable) => variable.secret && sameName(variable.name, name));
}

/** The ledger says so only of what wproxy owns, and the inventory may no longer say at all. */
function mayBeSecret(name: string, recorded: Ownership['variables']): boolean {
  const records = recorded.filter((variable) => sameName(variable.name, name));
  return !isProxyVariable(name) && (records.length === 0 || records.some(({ secret }) => secret));
}

/** A variable that already had the right value was someone else's work, and stays theirs. */
function ownedVariables(desired: Desired, facts: HostFacts): Ownership['variables'] {
  return desired.variables
    .filter(({ name }) => !isProxyVariable(name))
    .flatMap(({ name, value, secret }) => {
      const known = ownedOn(facts).variables.find((variable) => sameName(variable.name, name));
      // Once secret, always: services and the ledger may still hold the secret value.
      if (known) return { ...known, secret: secret || known.secret };
      const original = storedIn(facts, name);
      return sameValue(name, original?.value ?? null, value) ? [] : { name, original, secret };
    });
}

function ownedRoots(desired: Desired, facts: HostFacts): Ownership['certificates'] {
  const ours = new Set(ownedOn(facts).certificates.map(({ thumbprint }) => thumbprint));
  return desired.certificates
    .filter(({ thumbprint }) => ours.has(thumbprint) || !facts.rootCertificates.has(thumbprint))
    .map(({ thumbprint, der }) => ({ thumbprint, der }));
}
