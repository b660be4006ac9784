/**
 * The kinds of setting, in the order that changes are shown. The shutdown script is not listed:
 * a separate call writes it, and a rollback does not restore it.
 */
import type { HostValues, Ownership } from '../../windows/types.js';
import { intermediates, roots } from './certificates.js';
import { overrides } from './overrides.js';
import type { Kind, OwnedSetting, Setting } from './setting.js';
import { variables } from './variables.js';
import { winhttp } from './winhttp.js';

export const OWNED_SETTINGS: { readonly [K in keyof Ownership]: OwnedSetting<K> } = {
  variables,
  certificates: roots,
  intermediates,
  winhttp,
};
export const SETTINGS: { readonly [K in Kind]: Setting<K> } = { ...OWNED_SETTINGS, overrides };

export const NO_VALUES = byKind<HostValues>(() => []);
export const NOTHING_OWNED = byOwnedKind(() => []);

/** An object with an entry for each kind. */
export function byKind<T extends Record<Kind, unknown>>(
  entryOf: <K extends Kind>(kind: K) => T[K],
): T {
  return mapKeys(SETTINGS, entryOf) as T;
}

export function byOwnedKind(
  entryOf: <K extends keyof Ownership>(kind: K) => Ownership[K],
): Ownership {
  return mapKeys(OWNED_SETTINGS, entryOf) as Ownership;
}

function mapKeys<K extends Kind>(table: Record<K, unknown>, entryOf: (kind: K) => unknown): object {
  return Object.fromEntries((Object.keys(table) as K[]).map((kind) => [kind, entryOf(kind)]));
}
