import { type DesiredProxy, PROXY_VARIABLES } from '../proxy/types.js';
import type { HostValues, ServiceFacts, ServiceOverride } from '../windows/types.js';
import type { OverrideChange } from './types.js';
import { actionFor, sameEffect, sameName, sameValue, shown } from './values.js';

type TargetOverrides = HostValues['overrides'];

/** One of a service's registry values, and the entries that it is to hold instead. */
export interface OverrideEdit {
  readonly service: string;
  readonly found: ServiceOverride;
  readonly entries: readonly string[];
}

/** A value that a service gets in place of the machine's, and the registry value that it is from. */
export interface Shadow {
  readonly value: string | null;
  readonly from: string;
}

/** What the layer with the last word on `name` gives, if any layer has a word on it. */
export function shadowOf(name: string, layers: readonly ServiceOverride[]): Shadow | undefined {
  const layer = layers.findLast(
    (each) => replacesEverything(each) || valueIn(each.entries, name) !== null,
  );
  return layer && { value: valueIn(layer.entries, name), from: layer.registryValue };
}

/** Each layer with its proxy entries, and no others, brought in line with the machine's. */
export function alignOverrides(
  wanted: DesiredProxy['variables'],
  services: readonly ServiceFacts[],
): TargetOverrides {
  return services.flatMap(({ name: service, overrides }) =>
    overrides.map((override) => ({
      service,
      layer: override.layer,
      entries: PROXY_VARIABLES.reduce(
        (entries, name) => aligned({ ...override, entries }, name, wanted[name]),
        override.entries,
      ),
    })),
  );
}

export function overrideEdits(
  target: TargetOverrides,
  services: readonly ServiceFacts[],
): OverrideEdit[] {
  return target.flatMap(({ service, layer, entries }) => {
    const facts = services.find(({ name }) => sameName(name, service));
    if (!facts) return [];
    const present = facts.overrides.find((override) => override.layer === layer);
    // wproxy deletes a layer only by emptying it. One that held more was deleted by someone else,
    // and an AppEnvironment created again with the proxy alone would take PATH from the service.
    if (!present && withProxyEntries(entries, []).length > 0) return [];
    const found = present ?? { layer, registryValue: `${service}'s ${layer}`, entries: [] };
    const edit = { service: facts.name, found, entries: withProxyEntries(found.entries, entries) };
    return describeOverride(edit).length > 0 ? edit : [];
  });
}

export function describeOverride({ service, found, entries }: OverrideEdit): OverrideChange[] {
  return PROXY_VARIABLES.flatMap((name) => {
    const before = valueIn(found.entries, name);
    const after = valueIn(entries, name);
    if (sameValue(name, before, after)) return [];
    const masked = { before: shown(name, before, false), after: shown(name, after, false) };
    return {
      kind: 'service-override',
      name,
      action: actionFor(before, after),
      ...masked,
      ...(masked.before === masked.after && { reason: 'credentials changed' }),
      service,
      registryValue: found.registryValue,
    };
  });
}

/** The service's layers once the edits are made. */
export function layersAfter(
  service: ServiceFacts,
  edits: readonly OverrideEdit[],
): ServiceOverride[] {
  return service.overrides.map((override) => ({
    ...override,
    entries: edits.find(({ found }) => found === override)?.entries ?? override.entries,
  }));
}

function aligned(override: ServiceOverride, name: string, value: string | null): readonly string[] {
  const found = valueIn(override.entries, name);
  const needsEntry = found !== null || replacesEverything(override);
  if (!needsEntry || sameEffect(name, found, value)) return override.entries;
  return withEntry(override.entries, name, value);
}

/** Only proxy entries are ever copied, so a rollback keeps what others have edited since. */
function withProxyEntries(entries: readonly string[], from: readonly string[]): readonly string[] {
  return PROXY_VARIABLES.reduce(
    (result, name) => withEntry(result, name, valueIn(from, name)),
    entries,
  );
}

function withEntry(
  entries: readonly string[],
  name: string,
  value: string | null,
): readonly string[] {
  if (value === null) return entries.filter((entry) => !assigns(entry, name));
  if (valueIn(entries, name) === null) return [...entries, `${name}=${value}`];
  return entries.map((entry) =>
    assigns(entry, name) ? entry.slice(0, name.length + 1) + value : entry,
  );
}

/** NSSM ignores an empty AppEnvironment. */
function replacesEverything({ layer, entries }: ServiceOverride): boolean {
  return layer === 'AppEnvironment' && entries.length > 0;
}

function valueIn(entries: readonly string[], name: string): string | null {
  return entries.findLast((entry) => assigns(entry, name))?.slice(name.length + 1) ?? null;
}

function assigns(entry: string, name: string): boolean {
  return sameName(entry.slice(0, name.length + 1), `${name}=`);
}
