/** How far the latest rollout or rollback has come, so that `status` need not dial a host. */
import * as z from 'zod/mini';
import type { Notes, NoteWriter } from '../kubernetes/types.js';
import type { Progress } from '../results/types.js';
import { HostNotes } from './host-notes.js';
import { readNote, serialise } from './notes.js';

export type HostProgress = 'done' | 'toDo' | 'failed';

type Heading = Pick<Progress, 'goal' | 'revision'>;

const TIMES_NOTE = 'turn-times';
const MAX_LISTED = 20;
const TURNS_TO_JUDGE_BY = 10;

const times = z.object({ ms: z.array(z.number()) });
const progress = new HostNotes('progress');

export interface ProgressNews extends Heading {
  readonly states: ReadonlyMap<string, HostProgress>;
  /** Durations of the successful turns since the last call. */
  readonly turnsMs: readonly number[];
  readonly isLast: boolean;
}

/**
 * The whole Lease is sent at each renewal, so this note stays small. It omits hosts in the default
 * state: to do for a sync, done for a rollback. Until a sync's last call, it lists only the first
 * finished hosts and counts the rest.
 */
export function noteProgress(writer: NoteWriter, news: ProgressNews): Promise<void> {
  const { goal, states, turnsMs, isLast } = news;
  const implied = goal === 'sync' ? 'toDo' : 'done';
  // One host has to stay, to say which revision this is.
  const texts = new Map(
    [...states].map(([host, state], index) => [
      host,
      state === implied && index > 0 ? null : textOf(news, state),
    ]),
  );
  const done = [...states.keys()].filter((host) => states.get(host) === 'done');
  const counted = goal === 'sync' && !isLast ? done.slice(MAX_LISTED) : [];
  for (const host of counted) texts.set(host, null);
  if (done[0] !== undefined && counted.length > 0) {
    texts.set(done[0], `${textOf(news, 'done')} ${counted.length}`);
  }
  return writer.updateNotes((notes) => {
    const ms = [...turnTimesIn(notes), ...turnsMs.map(Math.round)].slice(-TURNS_TO_JUDGE_BY);
    return {
      ...progress.storing(notes, texts),
      ...(ms.length > 0 && { [TIMES_NOTE]: serialise({ ms }) }),
    };
  });
}

/** How long the latest turns took. */
export function turnTimesIn(notes: Notes): number[] {
  return readNote(notes, TIMES_NOTE, times)?.ms ?? [];
}

export interface NotedProgress extends Heading, Record<HostProgress, string[]> {
  /** Hosts that are done but were only counted. They are still listed in `toDo`. */
  readonly counted: number;
}

/** Null when no run has noted any of these hosts. */
export function progressOf(notes: Notes, hosts: readonly string[]): NotedProgress | null {
  const texts = progress.read(notes, hosts);
  const [goal, revision] = [...texts.values()][0]?.split(' ') ?? [];
  if (revision === undefined) return null;

  const states: Record<HostProgress, string[]> = { done: [], toDo: [], failed: [] };
  let counted = 0;
  for (const host of hosts) {
    const [itsGoal, itsRevision, state, more = 0] = texts.get(host)?.split(' ') ?? [];
    if (itsGoal === goal && itsRevision === revision) {
      states[state === 'done' || state === 'failed' ? state : 'toDo'].push(host);
      counted += Number(more);
    } else {
      // A host with no rollback entry needs a rollback only if the sync had changed it.
      const reached = itsRevision === revision && state === 'done';
      states[goal === 'sync' || reached ? 'toDo' : 'done'].push(host);
    }
  }
  return {
    goal: goal === 'rollback' ? goal : 'sync',
    revision,
    ...states,
    counted: Math.min(counted, states.toDo.length),
  };
}

function textOf({ goal, revision }: Heading, state: HostProgress): string {
  return `${goal} ${revision} ${state}`;
}
