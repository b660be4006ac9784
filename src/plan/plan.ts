import type { HostFacts, HostValues } from '../windows/types.js';
import { goRootWarnings } from './go-roots.js';
import { unverifiedOverrides } from './service-problem.js';
import { holdsStaleValues, judgeService } from './services.js';
import { layersAfter } from './settings/overrides.js';
import type { Diff, Kind, RestartPolicy } from './settings/setting.js';
import { exposureWarnings } from './settings/shutdown-script.js';
import { byKind, SETTINGS } from './settings/table.js';
import type { Target } from './target.js';
import type { Change, ServiceVerdict } from './types.js';

/** The changes that bring a host to its target. */
export interface HostPlan {
  readonly target: Target;
  readonly changes: readonly Change[];
  /** Only what differs. Unlike `changes`, it holds passwords. */
  readonly values: HostValues;
  /** What `values` overwrite. */
  readonly previous: HostValues;
  readonly services: readonly ServiceVerdict[];
  /** Empty when no restart is needed. */
  readonly restartReasons: readonly string[];
}

type Diffs = { readonly [K in Kind]: Diff<HostValues[K]> };

export function planHost(target: Target, facts: HostFacts, policy: RestartPolicy): HostPlan {
  const diffs = byKind<Record<Kind, unknown>>((kind) =>
    SETTINGS[kind].diff(target, facts, policy),
  ) as Diffs;
  const values = byKind<HostValues>((kind) => diffs[kind].values);
  const machine = { variables: target.variables, facts };
  const services = facts.services.map((service) =>
    judgeService({ ...service, overrides: layersAfter(service, values.overrides) }, machine),
  );
  const reasons = new Set(Object.values(diffs).flatMap(({ restartReason }) => restartReason ?? []));
  return {
    target,
    changes: Object.values(diffs).flatMap(({ changes }) => changes),
    values,
    previous: byKind<HostValues>((kind) => diffs[kind].previous),
    services,
    restartReasons: reasons.size > 0 ? [...reasons] : pendingReasons(services, facts),
  };
}

export function needsRestart(plan: HostPlan): boolean {
  return plan.restartReasons.length > 0;
}

/** Whether wproxy wrote something during this boot that only a restart will put into effect. */
export function awaitsRestart({ ledger, boot }: HostFacts): boolean {
  return ledger !== null && ledger.change.boot === boot && ledger.change.needsRestart;
}

export function takesTrustAway({ changes }: HostPlan): boolean {
  return changes.some(({ kind, action }) => kind === 'certificate' && action === 'remove');
}

/** The warnings do not name the host, so that equal ones can be shown once. */
export function planWarnings({ target }: HostPlan, facts: HostFacts): string[] {
  return [
    ...Object.values(SETTINGS).flatMap((setting) => setting.warnings?.(target, facts) ?? []),
    ...goRootWarnings(target, facts),
    ...unverifiedOverrides(facts),
    ...exposureWarnings(facts.antrea),
  ];
}

/**
 * Describes a host's final settings. Two hosts have the same `key` if their proxy variables and
 * everything that wproxy owns will be equal. `key` may hold secrets: show or store only `shown`.
 */
export function describeDestination(
  target: Target,
  facts: HostFacts,
): { key: string; shown: string } {
  const parts = Object.values(SETTINGS).flatMap((each) => each.destination?.(target, facts) ?? []);
  return {
    key: JSON.stringify(parts.map(({ keys }) => keys.toSorted())),
    shown: parts.flatMap(({ shown }) => shown).join(', '),
  };
}

function pendingReasons(services: readonly ServiceVerdict[], facts: HostFacts): string[] {
  if (services.some(holdsStaleValues)) return ['services hold old values'];
  return awaitsRestart(facts) ? ['an earlier change is not yet in effect'] : [];
}
