/** How far the latest rollout or rollback has come, so that `status` need not dial a host. */
import type { Notes, NoteWriter } from '../../kubernetes/types.js';
import type { Progress } from '../results.js';
import { HostNotes } from './host-notes.js';

export type HostProgress = 'done' | 'toDo' | 'failed';

type Heading = Pick<Progress, 'goal' | 'revision'>;

const progress = new HostNotes('progress');

export function noteProgress(
  writer: NoteWriter,
  heading: Heading,
  states: ReadonlyMap<string, HostProgress>,
): Promise<void> {
  const texts = new Map([...states].map(([host, state]) => [host, textOf(heading, state)]));
  return writer.updateNotes((notes) => progress.storing(notes, texts));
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
