/**
 * Works out, for `verification: boot`, which variables the services got at boot. Windows keeps one
 * time stamp for all variables, so the ledger records the values that a later write would hide.
 */
import { PROXY_VARIABLES } from '../proxy/types.js';
import type { HostFacts, HostValues, Ledger, StoredValue } from '../windows/types.js';
import { sameName } from './values.js';

type Variables = HostValues['variables'];

/** Null if the variable was not set, and undefined if that cannot be told. */
export function valueAtBoot(facts: HostFacts, name: string): StoredValue | null | undefined {
  if (writtenSinceBoot(facts) === false) return facts.variables.get(name.toUpperCase()) ?? null;
  return recordedForThisBoot(facts).find((variable) => sameName(variable.name, name))?.stored;
}

/** For the ledger of a write that leads to `target`. Undefined unless the host is verified by boot. */
export function bootRecord(facts: HostFacts, target: Variables): Ledger['bootRecord'] {
  if (writtenSinceBoot(facts) === undefined) return undefined;
  const listed = [...target, ...(facts.ledger?.bootRecord?.written ?? [])];
  const names = new Set([
    ...PROXY_VARIABLES.flatMap((name) => [name, `CONTAINERD_${name}`]),
    ...listed.map(({ name }) => name.toUpperCase()),
  ]);
  return {
    booted: [...names].flatMap((name) => {
      const stored = valueAtBoot(facts, name);
      return stored === undefined ? [] : { name, stored };
    }),
    written: [...names].map((name) => {
      const planned = target.find((variable) => sameName(variable.name, name));
      return { name, stored: planned ? planned.stored : (facts.variables.get(name) ?? null) };
    }),
  };
}

function writtenSinceBoot({ services }: HostFacts): boolean | undefined {
  return services.flatMap(({ processes }) => processes)[0]?.writtenSince?.variables;
}

/**
 * `written` is trusted only for the very next boot. Before a later boot, anyone may have changed
 * the values.
 */
function recordedForThisBoot({ ledger, boot }: HostFacts): Variables {
  if (!ledger?.bootRecord) return [];
  const { change, bootRecord: record } = ledger;
  if (change.boot === boot) return record.booted;
  return change.needsRestart && Number(change.boot) + 1 === Number(boot) ? record.written : [];
}
