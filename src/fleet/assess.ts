import type { Inventory } from '../inventory/types.js';
import type { ClusterNode } from '../kubernetes/types.js';
import { type HostPlan, needsRestart, planHost, planWarnings } from '../plan/plan.js';
import { serviceProblem } from '../plan/service-problem.js';
import { NOT_INSTALLED } from '../plan/services.js';
import { missingAntreaScript, planShutdownScript } from '../plan/settings/shutdown-script.js';
import { storedIn } from '../plan/settings/variables.js';
import type { Target } from '../plan/target.js';
import type { ServiceVerdict, ShutdownScriptChange } from '../plan/types.js';
import { shownFor } from '../plan/values.js';
import type { Problem } from '../support/errors.js';
import { getOrCreate } from '../support/maps.js';
import { someOf } from '../support/count.js';
import type { HostFacts, HostReader } from '../windows/types.js';
import { leftAlone } from './node-annotations.js';
import type { HostOutcome } from '../results/outcomes.js';
import type { HostProblem } from '../results/types.js';
import type { Member } from '../rollout/context.js';

export interface Observed<Windows extends HostReader = HostReader> {
  readonly host: Member<Windows>;
  readonly facts: HostFacts;
  /** Null outside Kubernetes. */
  readonly node: ClusterNode | null;
}

/** A host with its plan, and whatever stands in the way of that plan. */
export interface Assessed<Windows extends HostReader = HostReader> extends Observed<Windows> {
  readonly plan: HostPlan;
  readonly script: ShutdownScriptChange | null;
  /** A fault that the admin must fix before wproxy changes the host. */
  readonly refusal: Problem | null;
  readonly leftAlone: Problem | null;
}

export function assess<Windows extends HostReader>(
  observed: Observed<Windows>,
  target: Target,
  inventory: Inventory,
): Assessed<Windows> {
  const { facts, node } = observed;
  const plan = planHost(target, facts, inventory.rollout);
  const unprovable = plan.services.filter(
    ({ state, detail }) => state === 'unreadable' || detail === NOT_INSTALLED,
  );
  return {
    ...observed,
    plan,
    script: planShutdownScript(inventory.antrea, facts.antrea),
    refusal: missingAntreaScript(inventory.antrea, facts.antrea) ?? serviceProblem(unprovable),
    leftAlone: leftAlone(node, inventory.cluster),
  };
}

/** Whether the host needs a change and wproxy is allowed to make it. */
export function hasWork(host: Assessed): boolean {
  return !host.refusal && !host.leftAlone && hasDifferences(host);
}

export function willRestart(host: Assessed): boolean {
  return hasWork(host) && needsRestart(host.plan);
}

/** The host as `diff` and `verify` report it. */
export function asFound(host: Assessed): HostOutcome {
  const { plan, script, node } = host;
  const stopped = plan.services.filter(({ state }) => state === 'not-running');
  const problem = host.refusal ?? serviceProblem(stopped);
  const drifted = hasDifferences(host) || plan.services.some(({ state }) => state !== 'current');
  return {
    node: node?.name ?? null,
    status: problem ? 'failed' : drifted ? 'drift' : 'in-sync',
    changes: script ? [...plan.changes, script] : plan.changes,
    services: plan.services,
    restartReasons: willRestart(host) ? plan.restartReasons : [],
    ...(drifted && host.leftAlone && { deferred: host.leftAlone }),
    ...(problem && { error: { step: 'observe', ...problem } }),
  };
}

/** The host as `sync` and `rollback` report it before its turn. */
export function asQueued(host: Assessed): HostOutcome {
  const found = asFound(host);
  if (hasWork(host)) return { ...found, status: 'drift', error: undefined };
  if (found.status !== 'drift') return found;
  if (host.leftAlone) return { ...found, status: 'deferred' };
  return { ...found, ...verdictOn(host.plan.services, 'in-sync') };
}

/** The host's final status: failed if any service is not verified. */
export function verdictOn(
  services: readonly ServiceVerdict[],
  success: 'in-sync' | 'changed',
): HostOutcome {
  const problem = serviceProblem(services);
  const error: HostProblem | undefined = problem ? { step: 'verify', ...problem } : undefined;
  return { status: error ? 'failed' : success, services, restartReasons: [], error };
}

/** The variables read from the host, once a rollback has nothing left to change there. */
export function valuesBack(plan: HostPlan, facts: HostFacts): HostOutcome {
  if (plan.changes.length > 0 || needsRestart(plan)) return {};
  const read = plan.target.variables.map(
    (each) => [each.name, shownFor(each, storedIn(facts, each.name)?.value ?? null)] as const,
  );
  return { valuesBack: Object.fromEntries(read) };
}

/** Each warning once, with the hosts that it is about. */
export function warningsOf(hosts: readonly Assessed[]): string[] {
  const names = new Map<string, string[]>();
  for (const { host, plan, facts } of hosts) {
    for (const text of planWarnings(plan, facts)) {
      getOrCreate(names, text, () => []).push(host.name);
    }
  }
  return [...names].map(([text, about]) => `${someOf(about)}: ${text}`);
}

function hasDifferences({ plan, script }: Assessed): boolean {
  return plan.changes.length > 0 || needsRestart(plan) || script !== null;
}
