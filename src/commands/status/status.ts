import { holds, isAt, knownHalts, latestRollout } from '../../fleet/holdings.js';
import { NodeMatcher, unmatchedIn } from '../../fleet/match.js';
import type { Inventory } from '../../inventory/types.js';
import { summarise } from '../../notify/causes.js';
import { ailmentOf, ailmentWarnings } from '../../fleet/node-health.js';
import { isNamed, type Revision, revisionNamed } from '../../plan/revision.js';
import { appliesTo } from '../../results/halts.js';
import type {
  HostProgress,
  HostSummary,
  Progress,
  StandingProblem,
  StatusResult,
} from '../../results/types.js';
import type { ReadOnlyRun } from '../../rollout/context.js';
import { failureOf } from '../../state/halts.js';
import { markOf, type Place } from '../../state/marks.js';
import { type State, stateIn } from '../../state/notes.js';
import { ownerOf, standingOf } from '../../state/problems.js';
import { type OpenTurn, openTurns, summariseTurn } from '../../state/turn-record.js';

interface Aim {
  readonly goal: Progress['goal'];
  readonly revision: Revision;
}

/** `desired` is null if the source cannot be read. Connects to no host. */
export async function status(
  run: Pick<ReadOnlyRun, 'cluster' | 'lock' | 'inventory' | 'clock'>,
  desired: Revision | null,
  members: readonly HostSummary[],
): Promise<StatusResult> {
  const [{ holder, renewal, notes }, nodes] = await Promise.all([
    run.lock.read(),
    run.cluster?.windowsNodes() ?? [],
  ]);
  const state = stateIn(notes);
  const matcher = new NodeMatcher(nodes);
  const places = members.map((host) => ({ host, node: matcher.guess(host) }));
  const open = openTurns(nodes, state);
  const aim = aimOf(places, state, desired);
  const hasFailed = failuresOf(aim, state, open, run.inventory.name);
  const hosts = places.map((place): HostProgress => {
    const held = markOf(place, state)?.revision ?? null;
    const isHarmed = ailmentOf(place.node, run.clock.date())?.followsTurn;
    const isDone = aim && !isHarmed && isNamed(aim.revision, held) === (aim.goal === 'sync');
    return {
      name: place.host.name,
      node: place.node?.name ?? null,
      revision: held && revisionNamed(held, desired).name,
      state: isDone ? 'done' : isHarmed || hasFailed(place) ? 'failed' : 'to-do',
    };
  });

  const halts = knownHalts({ places, nodes, state }, desired);
  const halted = halts.some((halt) => appliesTo(halt, desired?.name ?? null));
  const stuck = open.some(({ record }) => record.phase === 'stuck');
  const busy = (holder !== null && !renewal?.lapsed) || open.length > 0;
  const problem = problemOf(state, run.inventory, halted);
  const unmatched = run.cluster && unmatchedIn(places);
  const total = (wanted: HostProgress['state']): number =>
    hosts.filter((host) => host.state === wanted).length;
  return {
    command: 'status',
    result: halted || stuck || problem ? 'failed' : busy ? 'deferred' : 'in-sync',
    warnings: [
      ...ailmentWarnings(places, run.clock.date()),
      ...(unmatched ? [`wproxy status cannot tell the revision of ${unmatched}`] : []),
    ],
    lock: holder && { ...holder, ...renewal },
    revision: desired?.name ?? null,
    halted,
    halts,
    turns: open.map(summariseTurn),
    progress: aim && {
      goal: aim.goal,
      revision: aim.revision.name,
      done: total('done'),
      toDo: total('to-do'),
      failed: total('failed'),
    },
    hosts,
    problem,
  };
}

/** As the last sync left it, but without a halt that has been lifted since. */
function problemOf(state: State, inventory: Inventory, halted: boolean): StandingProblem | null {
  const { problem } = standingOf(state.problems, ownerOf(inventory));
  const causes = problem?.causes.filter(({ code }) => halted || code !== 'halted') ?? [];
  return problem && causes.length > 0 ? summarise({ ...problem, causes }) : null;
}

/** The latest rollout or its rollback. Once the hosts hold the desired settings instead, those. */
function aimOf(places: readonly Place[], state: State, desired: Revision | null): Aim | null {
  const latest = latestRollout(places, state, desired);
  const isHeld = (revision: Revision): boolean =>
    places.some((place) => holds(place, state, revision));
  if (latest?.isRolledBack) return { goal: 'rollback', revision: latest.revision };
  const isOver = !latest || !isHeld(latest.revision);
  const revision =
    desired && isOver && (isHeld(desired) || latest?.isUndone) ? desired : latest?.revision;
  return revision ? { goal: 'sync', revision } : null;
}

/** A host has failed if it is stuck, caused the halt, or failed in the last run that tried it. */
function failuresOf(
  aim: Aim | null,
  state: State,
  open: readonly OpenTurn[],
  inventory: string | undefined,
): (place: Place) => boolean {
  if (!aim) return () => false;
  const halt = aim.goal === 'sync' ? failureOf(state, aim.revision) : undefined;
  const stuck = open
    .filter(({ record }) => record.phase === 'stuck')
    .map(({ record, node }) => ({ host: record.host, node: node?.name }));
  const runs = state
    .recentRuns()
    .filter(
      ({ command, revision, name }) =>
        command === aim.goal && isNamed(aim.revision, revision) && name === inventory,
    );
  const outcomes = new Map(
    runs.flatMap(({ hosts }) => hosts).map(({ name, outcome }) => [name, outcome]),
  );
  return (place) =>
    [...stuck, ...(halt ? [halt] : [])].some((where) => isAt(where, place)) ||
    ['failed', 'put-back'].includes(outcomes.get(place.host.name) ?? '');
}
