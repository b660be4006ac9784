import { type DesiredProxy, PROXY_VARIABLES } from '../proxy/types.js';
import type { HostValues, ServiceFacts, ServiceOverride } from '../windows/types.js';
import type { OverrideChange } from './types.js';
import { actionFor, sameName, sameValue, shown } from './values.js';

type TargetOverrides = HostValues['overrides'];

/** One of a service's registry values, and the entries that it is to hold instead. */
export interface OverrideEdit {
  readonly service: string;
  readonly found: ServiceOverride;
  readonly entries: readonly string[];
}

/** What a service would be given for `name` at the next boot, and which layer has the last word. */
export function layered(
  name: string,
  machineValue: string | null,
  layers: readonly ServiceOverride[],
): { value: string | null; decidedBy?: ServiceOverride } {
  const decidedBy = layers.findLast(
    (layer) => replacesEverything(layer) || valueIn(layer.entries, name) !== null,
  );
  return decidedBy
    ? { value: valueIn(decidedBy.entries, name), decidedBy }
    : { value: machineValue };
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
    // Emptying a layer may delete its registry value; putting the entries back creates it again.
    const found = facts.overrides.find((override) => override.layer === layer) ?? {
      layer,
      registryValue: `${service}'s ${layer}`,
      entries: [],
    };
    const edit = { service: facts.name, found, entries: withProxyEntries(found.entries, entries) };
    return describeOverride(edit).length > 0 ? edit : [];
  });
}

export function describeOverride({ service, found, entries }: OverrideEdit): OverrideChange[] {
  return PROXY_VARIABLES.flatMap((name) => {
    const before = valueIn(found.entries, name);
    const after = valueIn(entries, name);
    if (sameValue(name, before, after)) return [];
    return {
      kind: 'service-override',
      name,
      action: actionFor(before, after),
      before: shown(before, false),
      after: shown(after, false),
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
  if (!needsEntry || sameValue(name, found, value)) return override.entries;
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
