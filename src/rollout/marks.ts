/** Corrects the marks of hosts that get no turn. */
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { warn } from '../results/events.js';
import {
  idOf,
  labelsFor,
  type Mark,
  markOn,
  type Place,
  REVISION_LABEL,
  storedMark,
} from '../state/marks.js';
import { dropRemnant } from '../state/migrations.js';
import { stateIn, updateState } from '../state/notes.js';
import { TURN_ANNOTATION } from '../state/turn-record.js';
import { messageOf } from '../support/errors.js';
import type { Run } from './context.js';
import type { Fleet } from './plan.js';

export const PATCHES_AT_ONCE = 8;

export interface Correction extends Place {
  readonly mark: Mark;
}

/** Needs no lock: a mark is replaced only if no run has touched it since the fleet was observed. */
export async function correctMarks(
  run: Run,
  { state }: Fleet,
  all: readonly Correction[],
): Promise<void> {
  const { cluster } = run;
  const untrue = all.filter(
    (each) => each.mark.revision !== (storedMark(each, state)?.revision ?? null),
  );
  if (untrue.length === 0) return;
  try {
    if (!cluster) {
      await updateState(run.lock, (now) => {
        const untouched = untrue.filter((each) =>
          isDeepStrictEqual(storedMark(each, now), storedMark(each, state)),
        );
        const news = new Map(untouched.map((each) => [idOf(each), each.mark]));
        return {
          marks: [
            ...now.marks.filter(({ id }) => !news.has(id)),
            ...[...news].map(([id, mark]) => ({ id, ...mark })),
          ],
        };
      });
      return;
    }
    await pLimit(PATCHES_AT_ONCE).map(untrue, async ({ node: seen, mark }) => {
      if (!seen) return;
      await cluster.updateNode(seen.name, (node) => {
        const isUntouched = node.uid === seen.uid && isDeepStrictEqual(markOn(node), markOn(seen));
        return isUntouched && !(TURN_ANNOTATION in node.annotations)
          ? { labels: labelsFor(mark) }
          : null;
      });
    });
  } catch (error) {
    warn(
      run,
      `The label ${REVISION_LABEL} was not corrected, so wproxy status may be out of date: ${messageOf(error)}`,
    );
  }
}

/** Removes the notes in which earlier releases kept the marks, once they say nothing that a Node lacks. */
export async function dropOldMarks(run: Run, { state: before, places }: Fleet): Promise<void> {
  const { markOf } = before.remnants;
  if (!markOf) return;
  const nodes = (await run.cluster?.windowsNodes()) ?? [];
  const state = stateIn((await run.lock.read()).notes);
  const unmarked = new Set(nodes.filter((node) => !markOn(node)).map(({ name }) => name));
  const hosts = places.filter((place) =>
    place.node ? unmarked.has(place.node.name) : !storedMark(place, state),
  );
  if (![...unmarked, ...hosts.map(({ host }) => host.name)].some(markOf)) {
    await dropRemnant(run.lock, 'markOf');
  }
}
