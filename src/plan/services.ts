import { goEntries, isCidr } from '../proxy/no-proxy.js';
import type { HostFacts, ServiceFacts, ServiceProcess, StoredValue } from '../windows/types.js';
import { valueAtBoot } from './boot-record.js';
import { type Shadow, shadowOf } from './layers.js';
import type { TargetVariable } from './target.js';
import type { ServiceDifference, ServiceVerdict } from './types.js';
import { sameEffect, sameName, shownFor } from './values.js';

export const NOT_INSTALLED = 'no such service';

const ENVIRONMENT_KEY = 'HKLM\\SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Environment';

export const UNKNOWN = '(not known)';
const BY_BOOT = 'the weaker proof of verification: boot, which reads no process';
const WRITTEN_SINCE =
  'a variable or a registry key of the service was written after it got its values';

/** The machine's variables as they are going to be, and the host as it was found. */
interface Machine {
  readonly variables: readonly TargetVariable[];
  readonly facts: HostFacts;
}

/** Judges what a service's processes hold, given its overrides as they are going to be. */
export function judgeService(service: ServiceFacts, machine: Machine): ServiceVerdict {
  const processes = service.processes.map(({ name, pid }) => ({ name, pid }));
  const byBoot = service.processes.some(({ writtenSince }) => writtenSince);
  const verdict = {
    name: service.name,
    processes,
    differences: [],
    ...(byBoot && { verification: 'boot' as const }),
  };
  if (processes.length === 0) {
    return {
      ...verdict,
      state: 'not-running',
      ...(!service.installed && { detail: NOT_INSTALLED }),
    };
  }
  const detail = service.processes.find((each) => each.unreadableBecause)?.unreadableBecause;
  if (detail !== undefined) return { ...verdict, state: 'unreadable', detail };

  const differences = machine.variables.flatMap((each) => differenceIn(service, each, machine));
  if (differences.length === 0) {
    return { ...verdict, state: 'current', ...(byBoot && { detail: BY_BOOT }) };
  }
  const overridden = differences.some(({ overriddenBy }) => overriddenBy !== undefined);
  return {
    ...verdict,
    state: overridden ? 'overridden' : 'stale',
    differences,
    ...(differences.some(({ holds }) => holds === UNKNOWN) && { detail: WRITTEN_SINCE }),
  };
}

/** Whether a restart would fix any variable of this service, even if another one is overridden. */
export function holdsStaleValues({ differences }: ServiceVerdict): boolean {
  return differences.some(({ overriddenBy }) => overriddenBy === undefined);
}

export function heldBy(process: ServiceProcess, name: string): string | null {
  const value = process.environment?.get(name.toUpperCase()) ?? '';
  return value === '' ? null : value;
}

export function holds(process: ServiceProcess, name: string, stored: StoredValue | null): boolean {
  // Only a restored value can be of this kind, and what Windows expands it to is not known here.
  if (mayHaveExpanded(stored)) return true;
  const held = heldBy(process, name);
  if (sameName(name, 'NO_PROXY') && process.launchedBy.includes('rke2')) {
    return isExtendedByRke2(held ?? '', stored?.value ?? '');
  }
  return sameEffect(name, held, stored?.value ?? null);
}

/** RKE2 appends `.svc`, the cluster's domain and then its networks to NO_PROXY. */
function isExtendedByRke2(held: string, stored: string): boolean {
  const [entries, wanted] = [new Set(goEntries(held)), new Set(goEntries(stored))];
  const domain = /^.*\.svc,(\.[^,]+),[^,]+\/\d/.exec(held.toLowerCase())?.[1];
  const isAdded = (entry: string): boolean =>
    ['.svc', '.cluster.local', domain].includes(entry) || isCidr(entry);
  return (
    [...wanted].every((entry) => entries.has(entry)) &&
    [...entries].every((entry) => wanted.has(entry) || isAdded(entry))
  );
}

function differenceIn(
  service: ServiceFacts,
  variable: TargetVariable,
  machine: Machine,
): ServiceDifference | [] {
  const { name, stored } = variable;
  const wanted = stored?.value ?? null;
  const holding = (value: string | null): ServiceDifference => ({
    variable: name,
    holds: shownFor(variable, value),
    wanted: shownFor(variable, wanted),
  });
  const shadow = [shadowOf(name, service.overrides), rke2Shadow(service, name, machine)].find(
    (each) => each && !sameEffect(name, each.value, wanted),
  );
  if (shadow) {
    const { value, from, ...through } = shadow;
    return { ...holding(value), overriddenBy: from, ...through };
  }
  for (const process of service.processes) {
    if (!process.writtenSince) {
      if (!holds(process, name, stored)) return holding(heldBy(process, name));
      continue;
    }
    const given = givenTo(process, name, machine.facts);
    if (given === undefined || mayHaveExpanded(given) !== mayHaveExpanded(stored)) {
      return { ...holding(null), holds: UNKNOWN };
    }
    if (!sameEffect(name, given?.value ?? null, wanted)) return holding(given?.value ?? null);
  }
  return [];
}

/** What the registry gave to a process that is not read. Undefined if that cannot be told. */
function givenTo(
  process: ServiceProcess,
  name: string,
  facts: HostFacts,
): StoredValue | null | undefined {
  if (process.writtenSince?.overrides) return undefined;
  const layers = facts.services.find(({ processes }) => processes.includes(process))?.overrides;
  const valueOf = (variable: string): StoredValue | null | undefined => {
    const shadow = shadowOf(variable, layers ?? []);
    if (!shadow) return valueAtBoot(facts, variable);
    return shadow.value === null ? null : { value: shadow.value, kind: 'String' };
  };
  return (isRke2Containerd(process) ? valueOf(`CONTAINERD_${name}`) : null) ?? valueOf(name);
}

/** RKE2 hands CONTAINERD_NAME to its containerd as NAME. */
function rke2Shadow(
  service: ServiceFacts,
  name: string,
  machine: Machine,
): (Shadow & { through: string }) | undefined {
  if (!service.processes.some(isRke2Containerd)) return undefined;
  const prefixed = `CONTAINERD_${name.toUpperCase()}`;
  const managed = machine.variables.find((variable) => sameName(variable.name, prefixed));
  const stored = managed ? managed.stored : machine.facts.variables.get(prefixed);
  const { value, from } = shadowOf(prefixed, service.overrides) ?? {
    value: stored?.value ?? null,
    from: ENVIRONMENT_KEY,
  };
  return value === null ? undefined : { value, from: `${prefixed} in ${from}`, through: prefixed };
}

function isRke2Containerd({ name, launchedBy }: ServiceProcess): boolean {
  return name === 'containerd' && launchedBy.includes('rke2');
}

export function mayHaveExpanded(stored: StoredValue | null): boolean {
  return stored?.kind === 'ExpandString' && stored.value.includes('%');
}
