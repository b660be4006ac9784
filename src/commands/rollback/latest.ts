/** Which rollout a rollback undoes. A wrong answer would undo a good one, on every host. */
import { type LatestRollout, latestRollout, newest } from '../../fleet/holdings.js';
import { askHosts } from '../../fleet/observe.js';
import { isNamed, type Revision, sameRevision } from '../../plan/revision.js';
import type { ReadOnlyRun } from '../../rollout/context.js';
import type { Fleet } from '../../rollout/plan.js';
import { markOf } from '../../state/marks.js';
import type { HostReader } from '../../windows/types.js';

export interface Undoable extends LatestRollout {
  /** The hosts that it reached, of which only the history tells. */
  readonly vanished?: ReadonlySet<string>;
}

/** `seen` is an earlier answer in this run. Closing an open turn may have erased its only trace. */
export function rolloutToUndo(
  run: ReadOnlyRun,
  fleet: Fleet,
  desired: Revision | null,
  seen?: Undoable,
): Undoable | undefined {
  const known = latestRollout(fleet.places, fleet.state, desired);
  const isDesired = known && desired && sameRevision(known.revision, desired);
  const vanished = desired && !isDesired ? vanishedRollout(run, fleet, desired) : null;
  const isOther = seen && !(known && sameRevision(known.revision, seen.revision));
  return newest([vanished ?? [], known ?? [], isOther ? seen : []].flat());
}

/** Unless the desired settings were rolled out last, a host outside `--limit` may know of later ones. */
export async function withUnmarkedHosts<Windows extends HostReader>(
  run: ReadOnlyRun,
  fleet: Fleet<Windows>,
  desired: Revision | null,
): Promise<Fleet<Windows>> {
  const known = latestRollout(fleet.places, fleet.state, desired);
  const selected = new Set(run.hosts.map(({ name }) => name));
  const unmarked = fleet.places
    .filter((place) => !selected.has(place.host.name) && !markOf(place, fleet.state))
    .map(({ host }) => host);
  if (unmarked.length === 0 || (known && desired && sameRevision(known.revision, desired))) {
    return fleet;
  }
  const answers = await askHosts(run, unmarked);
  const facts = new Map(
    answers.flatMap((each) => ('value' in each ? [[each.host, each.value]] : [])),
  );
  const places = fleet.places.map((place) => ({ facts: facts.get(place.host), ...place }));
  return { ...fleet, places };
}

/** A rollout whose Nodes have all been deleted leaves only the history. */
function vanishedRollout(
  { inventory }: ReadOnlyRun,
  { places, nodes, state }: Fleet,
  revision: Revision,
): Undoable | null {
  // The history has only names. One that this inventory lacks may be another inventory's.
  const goesByNodeNames = places.every(({ host, node }) => !node || node.name === host.name);
  const isGone = (name: string): boolean => {
    const place = places.find(({ host }) => host.name === name);
    if (place) return !place.node && !place.facts;
    return goesByNodeNames && !nodes.some((node) => node.name === name);
  };
  const turns = state
    .recentRuns()
    .filter((run) => run.command === 'sync' && run.name === inventory.name)
    .flatMap((run) => (isNamed(revision, run.revision) ? run.hosts : []))
    .filter(({ name, outcome }) => outcome === 'changed' && isGone(name));
  if (nodes.length === 0 || turns.length === 0) return null;
  const at = Math.max(...turns.map(({ startedAt, endedAt }) => Date.parse(endedAt ?? startedAt)));
  return { revision, at, vanished: new Set(turns.map(({ name }) => name)) };
}
