/** Works out a service's variables from the registry values that override the machine's. */
import type { ServiceOverride } from '../windows/types.js';
import { sameName } from './values.js';

/** A value that a service gets in place of the machine's, and the registry value that it is from. */
export interface Shadow {
  readonly value: string | null;
  readonly from: string;
}

/** The value from the strongest layer that sets or clears `name`. Undefined if no layer does. */
export function shadowOf(name: string, layers: readonly ServiceOverride[]): Shadow | undefined {
  const layer = layers.findLast(
    (each) => replacesEverything(each) || valueIn(each.entries, name) !== null,
  );
  return layer && { value: valueIn(layer.entries, name), from: layer.registryValue };
}

/** NSSM ignores an empty AppEnvironment. */
export function replacesEverything({ layer, entries }: ServiceOverride): boolean {
  return layer === 'AppEnvironment' && entries.length > 0;
}

export function valueIn(entries: readonly string[], name: string): string | null {
  return entries.findLast((entry) => assigns(entry, name))?.slice(name.length + 1) ?? null;
}

export function assigns(entry: string, name: string): boolean {
  return sameName(entry.slice(0, name.length + 1), `${name}=`);
}
