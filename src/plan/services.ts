import { goEntries } from '../proxy/no-proxy.js';
import type { HostFacts, ServiceFacts, ServiceProcess, StoredValue } from '../windows/types.js';
import { type Shadow, shadowOf } from './layers.js';
import type { TargetVariable } from './target.js';
import type { ServiceDifference, ServiceVerdict } from './types.js';
import { sameEffect, sameName, shown } from './values.js';

export const NOT_INSTALLED = 'no such service';

const ENVIRONMENT_KEY = 'HKLM\\SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Environment';

/** The machine's variables as they are going to be: the target's, and the others as found. */
interface Machine {
  readonly variables: readonly TargetVariable[];
  readonly others: HostFacts['variables'];
}

/** Judges what a service's processes hold, given its overrides as they are going to be. */
export function judgeService(service: ServiceFacts, machine: Machine): ServiceVerdict {
  const processes = service.processes.map(({ name, pid }) => ({ name, pid }));
  const verdict = { name: service.name, processes, differences: [] };
  if (processes.length === 0) {
    return {
      ...verdict,
      state: 'not-running',
      ...(!service.installed && { detail: NOT_INSTALLED }),
    };
  }
  const unreadable = service.processes.find(({ environment }) => environment === null);
  if (unreadable) return { ...verdict, state: 'unreadable', detail: unreadable.unreadableBecause };

  const differences = machine.variables.flatMap((each) => differenceIn(service, each, machine));
  if (differences.length === 0) return { ...verdict, state: 'current' };
  const overridden = differences.some(({ overriddenBy }) => overriddenBy !== undefined);
  return { ...verdict, state: overridden ? 'overridden' : 'stale', differences };
}

/** Whether a restart would mend anything here. It can, even where another variable is overridden. */
export function holdsStaleValues({ differences }: ServiceVerdict): boolean {
  return differences.some(({ overriddenBy }) => overriddenBy === undefined);
}

export function heldBy(process: ServiceProcess, name: string): string | null {
  const value = process.environment?.get(name.toUpperCase()) ?? '';
  return value === '' ? null : value;
}

export function holds(process: ServiceProcess, name: string, stored: StoredValue | null): boolean {
  // Only a restored value can be of this kind, and what Windows expands it to is not known here.
  if (stored?.kind === 'ExpandString' && stored.value.includes('%')) return true;
  const held = heldBy(process, name);
  if (sameName(name, 'NO_PROXY') && process.launchedBy.includes('rke2')) {
    // RKE2 appends the cluster's networks and domain.
    const entries = new Set(goEntries(held ?? ''));
    return goEntries(stored?.value ?? '').every((entry) => entries.has(entry));
  }
  return sameEffect(name, held, stored?.value ?? null);
}

function differenceIn(
  service: ServiceFacts,
  { name, stored, secret }: TargetVariable,
  machine: Machine,
): ServiceDifference | [] {
  const wanted = stored?.value ?? null;
  const holding = (value: string | null): ServiceDifference => ({
    variable: name,
    holds: shown(name, value, secret),
    wanted: shown(name, wanted, secret),
  });
  const shadow = [shadowOf(name, service.overrides), rke2Shadow(service, name, machine)].find(
    (each) => each && !sameEffect(name, each.value, wanted),
  );
  if (shadow) return { ...holding(shadow.value), overriddenBy: shadow.from };
  const stale = service.processes.find((process) => !holds(process, name, stored));
  return stale ? holding(heldBy(stale, name)) : [];
}

/** RKE2 hands CONTAINERD_NAME to its containerd as NAME. */
function rke2Shadow(service: ServiceFacts, name: string, machine: Machine): Shadow | undefined {
  const applies = service.processes.some(
    (process) => process.name === 'containerd' && process.launchedBy.includes('rke2'),
  );
  if (!applies) return undefined;
  const prefixed = `CONTAINERD_${name.toUpperCase()}`;
  const managed = machine.variables.find((variable) => sameName(variable.name, prefixed));
  const stored = managed ? managed.stored : machine.others.get(prefixed);
  const { value, from } = shadowOf(prefixed, service.overrides) ?? {
    value: stored?.value ?? null,
    from: ENVIRONMENT_KEY,
  };
  return value === null ? undefined : { value, from: `${prefixed} in ${from}` };
}
