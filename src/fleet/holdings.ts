/** Which revision the hosts hold. A host's ledger knows; where it was not read, its Node tells. */
import type { ClusterNode } from '../kubernetes/types.js';
import { revisionIn } from '../plan/ledger.js';
import { isNamed, type Revision, revisionNamed, sameRevision } from '../plan/revision.js';
import type { Halt } from '../results/types.js';
import { haltOf, haltsIn, revisionsOf } from '../state/halts.js';
import { type Mark, markOf, markOn, type Place } from '../state/marks.js';
import type { State } from '../state/notes.js';
import { resumesIn } from '../state/resumes.js';
import { type OpenTurn, openTurns } from '../state/turn-record.js';
import type { HostFacts } from '../windows/types.js';

type Known = Place & { readonly facts?: HostFacts };

export interface LatestRollout {
  readonly revision: Revision;
  /** When it was last written, halted or rolled back, in milliseconds since 1970. */
  readonly at: number;
  /** What its hosts' ledgers call it. Absent if none of them was read. */
  readonly id?: string;
  readonly isRolledBack?: boolean;
  /** Set if all that tells of it is a Node that has gone back from it. */
  readonly isUndone?: boolean;
}

/** The revision that was last written to one of these hosts, even if that was undone since. */
export function latestRollout(
  places: readonly Known[],
  state: State,
  desired: Revision | null,
): LatestRollout | null {
  const named = (name: string): Revision => revisionNamed(name, desired);
  const written = places.flatMap((place): LatestRollout | [] => {
    const { change, rollout } = place.facts?.ledger ?? {};
    if (change && rollout) {
      const id = rollout.revision === change.revision ? rollout.id : undefined;
      return { revision: revisionIn(change), at: Date.parse(change.at), id };
    }
    const mark = markOf(place, state);
    if (mark?.undone) {
      return { ...mark.undone, revision: named(mark.undone.revision), isUndone: true };
    }
    return mark?.revision && mark.changedAt > 0
      ? { revision: named(mark.revision), at: mark.changedAt }
      : [];
  });
  const halted = state.halted
    .filter((halt) => halt.by !== 'halt' && places.some((place) => isAt(halt, place)))
    .flatMap((halt) =>
      revisionsOf(halt)
        .slice(0, 1)
        .map((revision) => ({
          revision,
          at: Date.parse(halt.since),
          isRolledBack: halt.by === 'rollback',
        })),
    );
  const begun = (turns: readonly OpenTurn[]): LatestRollout[] =>
    turns.map(({ record }) => ({ revision: named(record.revision), at: Date.parse(record.since) }));
  const turns = openTurns(
    places.flatMap(({ node }) => node ?? []),
    state,
  ).filter(({ record }) => record.goal !== 'rollback');
  const writing = turns.filter(({ record }) => record.phase !== 'draining');

  // A rollout that is still in its first drain has written nothing, so any other counts before it.
  const latest = newest([...written, ...halted, ...begun(writing)]) ?? newest(begun(turns));
  if (!latest) return null;
  const inLedgers = newest(
    written.filter(({ id, revision }) => id && sameRevision(revision, latest.revision)),
  );
  const revision =
    desired && sameRevision(desired, latest.revision) ? desired : (inLedgers ?? latest).revision;
  return { ...latest, revision, id: inLedgers?.id };
}

/** Whether the host has the values of this revision, and has not gone back from them. */
export function holds(place: Known, state: State, revision: Revision): boolean {
  const rollout = place.facts?.ledger?.rollout;
  if (rollout && sameRevision(revisionIn(rollout), revision) && !rollout.undone) return true;
  return isNamed(revision, markOf(place, state)?.revision);
}

interface Witnesses {
  readonly places: readonly Known[];
  /** Every Windows Node, since a halt holds for every inventory of the cluster. */
  readonly nodes: readonly ClusterNode[];
  readonly state: State;
}

/** The lock's halts, and the one for `desired` that it has lost. */
export function knownHalts(fleet: Witnesses, desired: Revision | null): Halt[] {
  const lost = desired && !haltOf(fleet.state, desired) ? lostHalt(fleet, desired) : undefined;
  return [...haltsIn(fleet.state, desired), ...(lost ? [lost] : [])];
}

/** A halt that a host remembers and no `wproxy resume` has lifted, though the lock may have lost it. */
export function lostHalt(
  { places, nodes, state }: Witnesses,
  revision: Revision,
): Halt | undefined {
  const resumes = resumesIn(state);
  const undoneIn = (mark: Mark | null): { since: string; resumed: string } | undefined =>
    mark?.undone && isNamed(revision, mark.undone.revision)
      ? { since: new Date(mark.undone.at).toISOString(), resumed: '' }
      : undefined;
  const own = places.map((place) => {
    const ledger = place.facts?.ledger;
    const halted = ledger
      ? ledger.halted.find((each) => each.revision === revision.hash)
      : undoneIn(markOf(place, state));
    return { where: whereOf(place), halted, resumed: resumes.latest(place) };
  });
  // This inventory cannot resume another's Nodes, so any resume counts for those.
  const listed = new Set(places.map(({ node }) => node?.name));
  const others = nodes
    .filter(({ name }) => !listed.has(name))
    .map((node) => ({
      where: { host: node.name, node: node.name },
      halted: undoneIn(markOn(node)),
      resumed: resumes.latestOfAll,
    }));

  for (const { where, halted, resumed } of [...own, ...others]) {
    if (!halted || (resumed > halted.resumed && resumed > halted.since)) continue;
    const cause = 'These settings were undone on this host, and no resume has followed';
    return { revisions: [revision.name], ...where, cause, since: halted.since };
  }
  return undefined;
}

/** The part of a halt that says where it arose. */
export function whereOf({ host, node }: Place): Pick<Halt, 'host' | 'node'> {
  return { host: host.name, ...(node && { node: node.name }) };
}

/** Goes by the Node where both have one, since two inventories may give one name to different hosts. */
export function isAt(where: { host: string; node?: string }, { host, node }: Place): boolean {
  return where.node !== undefined && node ? where.node === node.name : where.host === host.name;
}

/** Of equals, the last. */
export function newest<T extends LatestRollout>(rollouts: readonly T[]): T | undefined {
  return rollouts.reduce<T | undefined>((a, b) => (a && a.at > b.at ? a : b), undefined);
}
