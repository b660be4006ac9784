/** The machine's environment: the three proxy variables, and those of `env`. */
import { goEntries, repaired, sameNoProxy } from '../../proxy/no-proxy.js';
import { PROXY_VARIABLES } from '../../proxy/types.js';
import { count } from '../../support/count.js';
import { MASK } from '../../support/secret.js';
import type { HostFacts, HostValues, Ownership, StoredValue } from '../../windows/types.js';
import { shadowOf } from '../layers.js';
import { heldBy, holds } from '../services.js';
import type { Target, TargetVariable } from '../target.js';
import type { VariableChange } from '../types.js';
import {
  actionFor,
  canonicalValue,
  isProxyVariable,
  sameEffect,
  sameName,
  sameValue,
  shown,
  shownFor,
} from '../values.js';
import { mergeBy, type OwnedSetting } from './setting.js';

type Owned = Ownership['variables'][number];

const REGISTRY_TYPES: Readonly<Record<string, string>> = {
  String: 'REG_SZ',
  ExpandString: 'REG_EXPAND_SZ',
};

export const variables: OwnedSetting<'variables'> = {
  merge: mergeBy(({ name }) => name),
  mergeOwned: (first, second) =>
    mergeBy<Owned>(({ name }) => name)(first, second).map((variable) => {
      const earlier = (named(variable.name, second) ?? variable).written;
      return {
        ...variable,
        written: earlier && [...new Set([...(variable.written ?? []), ...earlier])],
      };
    }),

  target(desired, facts) {
    const owned = facts.ledger?.owned.variables ?? [];
    const wanted = desired.variables.map(({ name, value, secret }) => ({
      name,
      stored: value === null ? null : { value: wantedOn(facts, name, value), kind: 'String' },
      disclosed:
        secret || named(name, owned)?.secret ? [] : [...disclosedBy(owned, name), value ?? ''],
    }));
    const givenUp = owned
      .filter((variable) => !named(variable.name, wanted) && !isSetByHand(variable, facts))
      .map(({ name, original }) => ({
        name,
        stored: original,
        disclosed: disclosedBy(owned, name),
      }));
    return [...wanted, ...givenUp];
  },

  owned: (desired, facts) =>
    desired.variables
      .filter(({ name }) => !isProxyVariable(name))
      .flatMap(({ name, value, secret }) => {
        const written = value === null ? [] : [value];
        const known = named(name, facts.ledger?.owned.variables ?? []);
        // A variable stays secret once marked: services and the ledger may still hold the secret
        // value.
        if (known) return { ...known, written, secret: secret || known.secret };
        // A variable that already had the right value was someone else's work, and stays theirs.
        const original = storedIn(facts, name);
        return sameValue(name, textOf(original), value) ? [] : { name, original, written, secret };
      }),

  diff(target, facts) {
    const differing = target.variables
      .map((variable) => ({ ...variable, found: storedIn(facts, variable.name) }))
      .filter(
        ({ name, found, stored }) =>
          found?.kind !== stored?.kind || !sameValue(name, textOf(found), textOf(stored)),
      );
    const hasEffect = differing.some(
      ({ name, found, stored }) => !sameEffect(name, textOf(found), textOf(stored)),
    );
    return {
      changes: differing.map((variable) => describe(variable, variable.found)),
      values: differing.map(({ name, stored }) => ({ name, stored })),
      previous: differing.map(({ name, found }) => ({ name, stored: found })),
      restartReason: hasEffect ? 'variables change' : null,
    };
  },

  destination(target, facts) {
    const after = (name: string): string => valueAfter(name, target, facts);
    const names = [...PROXY_VARIABLES, ...target.owned.variables.map(({ name }) => name)];
    const [http, https, noProxy] = [after('HTTP_PROXY'), after('HTTPS_PROXY'), after('NO_PROXY')];
    return {
      keys: names.map((name) => `${name.toUpperCase()}=${canonicalValue(name, after(name))}`),
      shown: [
        http === '' && https === '' && 'no proxy',
        http !== '' && `HTTP_PROXY ${shown('HTTP_PROXY', http, false) ?? ''}`,
        https !== '' && https !== http && `HTTPS_PROXY ${shown('HTTPS_PROXY', https, false) ?? ''}`,
        noProxy !== '' && count(goEntries(noProxy).length, 'NO_PROXY item'),
        target.owned.variables.length > 0 && count(target.owned.variables.length, 'env variable'),
      ].filter((part) => part !== false),
    };
  },
};

export function storedIn(facts: HostFacts, name: string): StoredValue | null {
  return facts.variables.get(name.toUpperCase()) ?? null;
}

/**
 * Earlier versions wrote a repaired form of OpenShift's NO_PROXY. A host that has that form keeps
 * it.
 */
export function wantedOn(facts: HostFacts, name: string, value: string): string {
  const found = textOf(storedIn(facts, name));
  if (name !== 'NO_PROXY' || found === null || sameNoProxy(value, repaired(value))) return value;
  return sameNoProxy(found, repaired(value)) ? found : value;
}

/** What the variable holds once the host has reached its target; empty if it is unset. */
export function valueAfter(name: string, target: Target, facts: HostFacts): string {
  const planned = named(name, target.variables);
  return textOf(planned ? planned.stored : storedIn(facts, name)) ?? '';
}

/** The values that wproxy itself wrote to this variable, unless it was ever secret. */
export function disclosedBy(recorded: readonly Owned[], name: string): string[] {
  const records = recorded.filter((variable) => sameName(variable.name, name));
  return records.some(({ secret }) => secret)
    ? []
    : records.flatMap(({ written }) => written ?? []);
}

export function isSetByHand({ name, original, written }: Owned, facts: HostFacts): boolean {
  const found = textOf(storedIn(facts, name));
  return written !== undefined && ![textOf(original), ...written].includes(found);
}

/**
 * Finds variables that were edited in the registry since the boot, and returns the values that the
 * services still hold: those are known to work. If only some services differ from the registry,
 * their launcher set the value, so it is ignored.
 */
export function variablesAtBoot(target: Target, facts: HostFacts): HostValues['variables'] {
  return target.variables.flatMap(({ name }) => {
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

function describe(variable: TargetVariable, found: StoredValue | null): VariableChange {
  const { name, stored } = variable;
  const before = shownFor(variable, textOf(found));
  const after = shownFor(variable, textOf(stored));
  const change = { kind: 'env', name, action: actionFor(found, stored), before, after } as const;
  if (found && stored && sameValue(name, found.value, stored.value)) {
    return { ...change, reason: `stored as ${REGISTRY_TYPES[found.kind] ?? found.kind}` };
  }
  if (before === after) {
    return { ...change, reason: after === MASK ? 'secret value changed' : 'credentials changed' };
  }
  return sameName(name, 'NO_PROXY') ? { ...change, entries: entryChanges(before, after) } : change;
}

function entryChanges(before: string | null, after: string | null): VariableChange['entries'] {
  const old = new Set(goEntries(before ?? ''));
  const wanted = new Set(goEntries(after ?? ''));
  return {
    added: [...wanted].filter((entry) => !old.has(entry)),
    removed: [...old].filter((entry) => !wanted.has(entry)),
  };
}

function named<T extends { name: string }>(name: string, list: readonly T[]): T | undefined {
  return list.find((variable) => sameName(variable.name, name));
}

function textOf(stored: StoredValue | null): string | null {
  return stored?.value ?? null;
}
