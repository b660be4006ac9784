/** Opens the notes that 2fdd91d and 41f1955 stored on the lock. No other file knows their shapes. */
import * as z from 'zod/mini';
import type { NoteChanges, Notes, NoteWriter } from '../kubernetes/types.js';
import { readNote, serialise } from './format.js';
import { hostGroups, textsIn } from './host-groups.js';
import type { Mark } from './marks.js';

const anything = z.looseObject({ version: z.number() });
const halts = z.array(
  z.looseObject({ revisions: z.array(z.string()), host: z.string(), since: z.string() }),
);
const progress = z.object({ groups: z.array(hostGroups) });
const rollouts = z.object({
  rollouts: z.array(z.object({ id: z.string(), revision: z.string() })),
});
const trial = z.object({ host: z.string(), revision: z.string() });

/** Facts that belong on the Nodes. Their notes stay until the Nodes have them. */
export interface Remnants {
  /** A canary that lost a CA and was not checked yet. */
  readonly trial: z.infer<typeof trial> | null;
  /** Takes the host's name in its inventory. Null if no note tells of any host. */
  readonly markOf: ((host: string) => Mark | null) | null;
}

/** The notes to replace, in today's shapes. Null removes one. */
export function migrations(notes: Notes): NoteChanges {
  const restart = readNote(notes, 'restarting', anything, 2);
  const turn = readNote(notes, 'turn', anything);
  return {
    ...migrateHalts(notes),
    ...(restart?.version === 1 && { restarting: serialise({ restarts: [restart] }, 2) }),
    ...(turn && { turns: serialise({ turns: [turn] }), turn: null }),
    // The history has the same times.
    ...('turn-times' in notes && { 'turn-times': null }),
  };
}

/** 2fdd91d kept its halts in `halts`. 41f1955 kept them in `halted`, with a copy in `halts`. */
function migrateHalts(notes: Notes): NoteChanges {
  const copies = readNote(notes, 'halts', z.object({ halts }))?.halts;
  const schema = z.object({ halts, resumed: z.optional(z.string()) });
  const own = readNote(notes, 'halted', schema, 2);
  if (!copies && own?.resumed === undefined) return {};

  const keyOf = ({ revisions, host, since }: z.infer<typeof halts>[number]): string =>
    JSON.stringify([revisions, host, since]);
  // A resume by 2fdd91d changed the time stamp, and removed only the copies.
  const wasResumed = own?.resumed !== undefined && own.resumed !== (notes.resumed ?? '');
  const copied = new Set(copies?.map(keyOf));
  const kept = (own?.halts ?? []).filter((halt) => !wasResumed || copied.has(keyOf(halt)));
  const known = new Set(kept.map(keyOf));
  const all = [...kept, ...(copies ?? []).filter((halt) => !known.has(keyOf(halt)))];
  return { halts: null, halted: all.length > 0 ? serialise({ halts: all }, 2) : null };
}

export function remnantsIn(notes: Notes): Remnants {
  const begun = readNote(notes, 'rollouts', rollouts)?.rollouts;
  const groups = readNote(notes, 'progress', progress)?.groups;
  const textOf = textsIn(groups ?? []);
  const markOf = (host: string): Mark | null => {
    const [goal, revision, state] = textOf(host)?.split(' ') ?? [];
    // A host holds the revision once its sync is done, and until its rollback is.
    if (revision === undefined || (goal === 'sync') !== (state === 'done')) return null;
    const id = begun?.find((rollout) => rollout.revision === revision)?.id;
    return { revision, changedAt: Date.parse(id ?? '') || 0 };
  };
  return { trial: readNote(notes, 'trial', trial), markOf: (begun ?? groups) ? markOf : null };
}

export function dropRemnant(writer: NoteWriter, remnant: keyof Remnants): Promise<void> {
  const keys = remnant === 'trial' ? ['trial'] : ['progress', 'rollouts'];
  return writer.updateNotes(() => Object.fromEntries(keys.map((key) => [key, null])));
}
