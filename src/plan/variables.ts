import { goEntries } from '../proxy/no-proxy.js';
import type { StoredValue } from '../windows/types.js';
import type { TargetVariable } from './target.js';
import type { VariableChange } from './types.js';
import { actionFor, sameEffect, sameName, sameValue, shown } from './values.js';

const REGISTRY_TYPES: Readonly<Record<string, string>> = {
  String: 'REG_SZ',
  ExpandString: 'REG_EXPAND_SZ',
};

export function effectDiffers(
  { name, stored }: TargetVariable,
  found: StoredValue | null,
): boolean {
  return !sameEffect(name, found?.value ?? null, stored?.value ?? null);
}

export function variableDiffers(variable: TargetVariable, found: StoredValue | null): boolean {
  return valueDiffers(variable, found) || found?.kind !== variable.stored?.kind;
}

export function describeVariable(
  variable: TargetVariable,
  found: StoredValue | null,
): VariableChange {
  const { name, stored, secret } = variable;
  const before = shown(name, found?.value ?? null, secret);
  const after = shown(name, stored?.value ?? null, secret);
  const change = { kind: 'env', name, action: actionFor(found, stored), before, after } as const;
  if (found && stored && !valueDiffers(variable, found)) {
    return { ...change, reason: `stored as ${REGISTRY_TYPES[found.kind] ?? found.kind}` };
  }
  if (before === after) {
    return { ...change, reason: secret ? 'secret value changed' : 'credentials changed' };
  }
  return sameName(name, 'NO_PROXY') ? { ...change, entries: entryChanges(before, after) } : change;
}

function valueDiffers({ name, stored }: TargetVariable, found: StoredValue | null): boolean {
  return !sameValue(name, found?.value ?? null, stored?.value ?? null);
}

function entryChanges(before: string | null, after: string | null): VariableChange['entries'] {
  const old = new Set(goEntries(before ?? ''));
  const wanted = new Set(goEntries(after ?? ''));
  return {
    added: [...wanted].filter((entry) => !old.has(entry)),
    removed: [...old].filter((entry) => !wanted.has(entry)),
  };
}
