import { goEntries } from '../proxy/no-proxy.js';
import type { ServiceFacts, ServiceOverride, ServiceProcess } from '../windows/types.js';
import { layered } from './overrides.js';
import type { TargetVariable } from './target.js';
import type { ServiceDifference, ServiceVerdict } from './types.js';
import { sameName, sameValue, shown } from './values.js';

/** Judges what a service's processes hold. `layers` are its overrides as they are going to be. */
export function judgeService(
  service: ServiceFacts,
  layers: readonly ServiceOverride[],
  variables: readonly TargetVariable[],
): ServiceVerdict {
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

  const differences = variables.flatMap((variable) => differenceIn(service, layers, variable));
  if (differences.length === 0) return { ...verdict, state: 'current' };
  const overridden = differences.some(({ overriddenBy }) => overriddenBy !== undefined);
  return { ...verdict, state: overridden ? 'overridden' : 'stale', differences };
}

/** Whether a restart would mend anything here. It can, even where another variable is overridden. */
export function holdsStaleValues({ differences }: ServiceVerdict): boolean {
  return differences.some(({ overriddenBy }) => overriddenBy === undefined);
}

export function heldBy(process: ServiceProcess, name: string): string | null {
  return emptyAsUnset(process.environment?.get(name.toUpperCase()) ?? null);
}

export const NOT_INSTALLED = 'no such service';

function differenceIn(
  service: ServiceFacts,
  layers: readonly ServiceOverride[],
  { name, stored, secret }: TargetVariable,
): ServiceDifference | [] {
  const wanted = emptyAsUnset(stored?.value ?? null);
  const difference = { variable: name, wanted: shown(wanted, secret) };
  const { value, decidedBy } = layered(name, wanted, layers);
  if (decidedBy && !sameValue(name, emptyAsUnset(value), wanted)) {
    return { ...difference, holds: shown(value, secret), overriddenBy: decidedBy.registryValue };
  }
  // Only a restored value can be of this kind, and what Windows expands it to is not known here.
  if (stored?.kind === 'ExpandString' && stored.value.includes('%')) return [];
  const stale = service.processes.find((process) => !holds(process, name, wanted));
  return stale ? { ...difference, holds: shown(heldBy(stale, name), secret) } : [];
}

function holds(process: ServiceProcess, name: string, wanted: string | null): boolean {
  const held = heldBy(process, name);
  if (sameName(name, 'NO_PROXY') && [...process.launchedBy, process.name].includes('rke2')) {
    // RKE2 appends the cluster's networks and domain.
    const entries = new Set(goEntries(held ?? ''));
    return goEntries(wanted ?? '').every((entry) => entries.has(entry));
  }
  return sameValue(name, held, wanted);
}

function emptyAsUnset(value: string | null): string | null {
  return value === '' ? null : value;
}
