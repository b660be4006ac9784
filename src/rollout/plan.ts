/** The phases that lead from the hosts' facts to a plan that may be carried out. None changes a host. */
import { type Assessed, willRestart } from '../fleet/assess.js';
import { observeFleet, type ObservedFleet } from '../fleet/observe.js';
import type { Desired } from '../plan/desired.js';
import { isNamed, type Revision } from '../plan/revision.js';
import { warn } from '../results/events.js';
import type { HostOutcome } from '../results/outcomes.js';
import type { Forecast } from '../results/types.js';
import { markOf, type Place } from '../state/marks.js';
import { type State, stateIn } from '../state/notes.js';
import { count } from '../support/count.js';
import { enforce } from '../support/verdicts.js';
import type { HostReader } from '../windows/types.js';
import type { ReadOnlyRun, RolloutRun } from './context.js';
import type { Objective } from './objective.js';
import type { Precedents } from './preflight/coverage.js';
import { preflight } from './preflight/preflight.js';

export interface Fleet<Windows extends HostReader = HostReader> extends ObservedFleet<Windows> {
  readonly state: State;
}

export interface Plan<Windows extends HostReader = HostReader> {
  readonly fleet: Fleet<Windows>;
  readonly objective: Objective;
  /** The hosts that need a change. */
  readonly hosts: readonly Assessed<Windows>[];
  /** What the report says of each selected host before any turn. */
  readonly findings: ReadonlyMap<string, HostOutcome>;
  readonly warnings: readonly string[];
}

export async function observe<Windows extends HostReader>(
  run: ReadOnlyRun<Windows>,
): Promise<Fleet<Windows>> {
  const fleet = await observeFleet(run);
  return { ...fleet, state: stateIn((await run.lock.read()).notes) };
}

/** Tells of a plan, and returns it. */
export function announce<P extends Plan>(run: Pick<ReadOnlyRun, 'report'>, plan: P): P {
  run.report({ type: 'planned', revision: plan.objective.revision.name });
  run.report({ type: 'hosts-observed', hosts: plan.findings });
  warn(run, ...plan.warnings);
  return plan;
}

/** Throws if the change would cut a host off. Returns the hosts but for those that could not be tested. */
export async function passPreflight<Host extends Assessed>(
  run: ReadOnlyRun,
  hosts: readonly Host[],
  desired: Desired | null,
  goal: Objective['goal'],
  precedents?: Precedents,
): Promise<Host[]> {
  const tested = await preflight(run, hosts, desired, goal, precedents);
  const outcomes = [...tested.hosts].map(
    ([name, entry]) =>
      [name, { ...entry, ...(entry.error && { status: 'failed' as const }) }] as const,
  );
  run.report({ type: 'hosts-checked', hosts: new Map(outcomes) });
  warn(run, ...tested.warnings);
  enforce(tested.refusal);
  return hosts.filter(({ host }) => !tested.hosts.get(host.name)?.error);
}

export function precedentsIn({ hosts, places, state }: Fleet, revision: Revision): Precedents {
  const runsIt = (place: Place): boolean =>
    place.node?.ready === true && isNamed(revision, markOf(place, state)?.revision);
  return { hosts, hasRevision: places.some(runsIt) };
}

export function questionFor(
  { command, maxRestarts }: RolloutRun,
  hosts: readonly Assessed[],
  forecast: Forecast | null,
): string {
  if (hosts.length === 0) return 'No host will be rolled back. Halt sync anyway?';
  const atOnce = forecast?.atOnce ?? 1;
  const restarts = hosts.filter(willRestart).length;
  const action = `${command === 'sync' ? 'Change' : 'Roll back'} ${count(hosts.length, 'host')}`;
  if (restarts === 0) return `${action}, with no restart?`;
  if (restarts > maxRestarts) return `${action}, restarting at most ${maxRestarts} in this run?`;
  const pace = atOnce > 1 ? `, up to ${atOnce} at a time` : restarts > 1 ? ', one at a time' : '';
  return `${action} and restart ${restarts}${pace}?`;
}
