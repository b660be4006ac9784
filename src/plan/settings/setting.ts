import type { HostFacts, HostValues, Ownership } from '../../windows/types.js';
import type { Desired } from '../desired.js';
import type { Target } from '../target.js';
import type { Change } from '../types.js';

export type Kind = keyof HostValues;

/** One kind of setting. Every function is pure. */
export interface Setting<K extends Kind> {
  /** What is desired, and the removal of what wproxy added and is no longer desired. */
  target(desired: Desired, facts: HostFacts): Target[K];
  diff(target: Target, facts: HostFacts, policy: RestartPolicy): Diff<HostValues[K]>;
  readonly merge: Merge<HostValues[K]>;
  warnings?(target: Target, facts: HostFacts): string[];
  /** What the host ends with, for comparing it with other hosts. */
  destination?(target: Target, facts: HostFacts): Destination;
}

/** A kind of setting where wproxy removes only what it added. The ledger records what that is. */
export interface OwnedSetting<K extends keyof Ownership> extends Setting<K> {
  /** What wproxy will own once the host has the desired settings. */
  owned(desired: Desired, facts: HostFacts): Ownership[K];
  readonly mergeOwned: Merge<Ownership[K]>;
}

export interface Diff<Values> {
  /** For people, so masked. */
  readonly changes: readonly Change[];
  /** What to write. */
  readonly values: Values;
  /** What that overwrites. */
  readonly previous: Values;
  /** Null when the change takes effect without a restart. */
  readonly restartReason: string | null;
}

export interface Destination {
  /** May hold secrets. */
  readonly keys: readonly string[];
  readonly shown: readonly string[];
}

export interface RestartPolicy {
  readonly restartOnCaChange: boolean;
}

/** Joins the lists of two writes. If both have the same item, the first list wins. */
type Merge<List> = (first: List, second: List) => List;

/** Keys ignore letter case. */
export function mergeBy<T>(keyOf: (item: T) => string): Merge<readonly T[]> {
  return (first, second) => {
    const merged = new Map<string, T>();
    for (const item of [...first, ...second]) {
      const key = keyOf(item).toUpperCase();
      if (!merged.has(key)) merged.set(key, item);
    }
    return [...merged.values()];
  };
}
