/** The proxy entries of the registry values that override the machine's variables for a service. */
import { PROXY_VARIABLES, type ProxyVariable } from '../../proxy/types.js';
import type { HostValues, ServiceFacts, ServiceOverride } from '../../windows/types.js';
import { assigns, replacesEverything, valueIn } from '../layers.js';
import type { OverrideChange } from '../types.js';
import { actionFor, sameEffect, sameName, sameValue, shown } from '../values.js';
import { mergeBy, type Setting } from './setting.js';
import { wantedOn } from './variables.js';

type Overrides = HostValues['overrides'];

/** One of a service's registry values, and the entries that it is to hold instead. */
interface Edit {
  readonly service: string;
  readonly found: ServiceOverride;
  readonly entries: readonly string[];
}

export const overrides: Setting<'overrides'> = {
  merge: mergeBy(({ service, layer }) => `${service}/${layer}`),

  target({ alignOverrides, proxy }, facts) {
    if (!alignOverrides) return [];
    const wanted = (name: ProxyVariable): string | null => {
      const value = proxy.variables[name];
      return value && wantedOn(facts, name, value);
    };
    return facts.services.flatMap(({ name: service, overrides: layers }) =>
      layers.map((override) => ({
        service,
        layer: override.layer,
        entries: PROXY_VARIABLES.reduce(
          (entries, name) => aligned({ ...override, entries }, name, wanted(name)),
          override.entries,
        ),
      })),
    );
  },

  diff(target, { services }) {
    const edits = editsFor(target.overrides, services);
    return {
      changes: edits.flatMap(describe),
      values: edits.map(({ service, found: { layer }, entries }) => ({ service, layer, entries })),
      previous: edits.map(({ service, found: { layer, entries } }) => ({
        service,
        layer,
        entries,
      })),
      restartReason: edits.length > 0 ? 'service overrides change' : null,
    };
  },
};

/** The service's layers once `values` are written. */
export function layersAfter(
  { name, overrides: layers }: ServiceFacts,
  values: Overrides,
): ServiceOverride[] {
  return layers.map((found) => {
    const value = values.find(({ service, layer }) => service === name && layer === found.layer);
    return { ...found, entries: (value ?? found).entries };
  });
}

function editsFor(target: Overrides, services: readonly ServiceFacts[]): Edit[] {
  return target.flatMap(({ service, layer, entries }) => {
    const facts = services.find(({ name }) => sameName(name, service));
    if (!facts) return [];
    const present = facts.overrides.find((override) => override.layer === layer);
    // A missing layer that had non-proxy entries was deleted by someone else, so it stays deleted.
    // An AppEnvironment recreated with only the proxy would leave the service without PATH.
    if (!present && withProxyEntries(entries, []).length > 0) return [];
    const found = present ?? { layer, registryValue: `${service}'s ${layer}`, entries: [] };
    const edit = { service: facts.name, found, entries: withProxyEntries(found.entries, entries) };
    return describe(edit).length > 0 ? edit : [];
  });
}

function describe({ service, found, entries }: Edit): OverrideChange[] {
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
