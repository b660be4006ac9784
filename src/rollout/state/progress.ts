/** How far the latest rollout or rollback has come, so that `status` need not dial a host. */
import * as z from 'zod/mini';
import type { Notes, NoteWriter } from '../../kubernetes/types.js';
import type { Progress } from '../results.js';
import { HostNotes } from './host-notes.js';
import { readNote, serialise } from './notes.js';

export type HostProgress = 'done' | 'toDo' | 'failed';

type Heading = Pick<Progress, 'goal' | 'revision'>;

const TIMES_NOTE = 'turn-times';
const TURNS_TO_JUDGE_BY = 10;

const times = z.object({ ms: z.array(z.number()) });
const progress = new HostNotes('progress');

/** `turnsMs` are the times of the turns that have passed since the last call. */
export function noteProgress(
  writer: NoteWriter,
  heading: Heading,
  states: ReadonlyMap<string, HostProgress>,
  turnsMs: readonly number[],
): Promise<void> {
  // The Lease is sent at each renewal, so what goes without saying is left out. One host has to stay,
  // to say which revision this is.
  const texts = new Map(
    [...states].map(([host, state], index) => {
      const implied = heading.goal === 'sync' && state === 'toDo' && index > 0;
      return [host, implied ? null : textOf(heading, state)];
    }),
  );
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

/** Null when no run has noted any of these hosts. */
export function progressOf(
  notes: Notes,
  hosts: readonly string[],
): (Heading & Record<HostProgress, string[]>) | null {
  const texts = progress.read(notes, hosts);
  const [goal, revision] = [...texts.values()][0]?.split(' ') ?? [];
  if (revision === undefined) return null;
  const heading = { goal: goal === 'rollback' ? goal : 'sync', revision } as const;

  const stateOf = (text: string | undefined): HostProgress => {
    const noted = (['done', 'toDo', 'failed'] as const).find(
      (each) => text === textOf(heading, each),
    );
    if (noted) return noted;
    // The latest run did not see this host. A rollback is still to reach it only if the sync did.
    const reached = text === textOf({ goal: 'sync', revision }, 'done');
    return heading.goal === 'sync' || reached ? 'toDo' : 'done';
  };
  const found = { ...heading, done: [] as string[], toDo: [] as string[], failed: [] as string[] };
  for (const host of hosts) found[stateOf(texts.get(host))].push(host);
  return found;
}

function textOf({ goal, revision }: Heading, state: HostProgress): string {
  return `${goal} ${revision} ${state}`;
}
