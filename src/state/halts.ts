/**
 * Halts are stored twice. An older wproxy reads only the note `halts`, drops the fields that it does
 * not know, and deletes from it the halts of other revisions. The note `halted` is safe from that.
 */
import * as z from 'zod/mini';
import type { HeldLock, NoteChanges, Notes, NoteWriter } from '../kubernetes/types.js';
import { WproxyError } from '../support/errors.js';
import { shorten } from '../support/shorten.js';
import { haltHint, leadingHalt } from '../rollout/halt-rules.js';
import type { Halt } from '../results/types.js';
import { readNote, serialise } from './notes.js';
import { lastResume } from './resumes.js';

const NOTE = 'halted';
const MIRROR_NOTE = 'halts';
const MAX_HALTS = 20;
const MAX_CAUSE_LENGTH = 500;

/** The `host` of a halt that `wproxy halt` made. */
export const EVERY_HOST = '*';

const halts = z.array(
  z.object({
    revisions: z.array(z.string()),
    host: z.string(),
    node: z.optional(z.string()),
    cause: z.string(),
    since: z.string(),
    by: z.optional(z.enum(['halt', 'rollback'])),
  }),
);
const mirrorSchema = z.object({ halts });
const schema = z.object({ halts, resumed: z.string() });

/** Oldest first. */
export function haltsIn(notes: Notes): Halt[] {
  const mirrored = mirroredIn(notes);
  const own = readNote(notes, NOTE, schema);
  if (own === null) return mirrored;
  // An older wproxy deletes mirrored halts in both sync and resume. Only resume changes the time
  // stamp, and only resume really lifts them.
  const resumedSince = own.resumed !== lastResume(notes);
  const kept = own.halts.filter((halt) => !resumedSince || isAmong(mirrored, halt));
  return [...kept, ...mirrored.filter((halt) => !isAmong(kept, halt))];
}

export function haltOf(notes: Notes, revision: string): Halt | undefined {
  return leadingHalt(haltsIn(notes), revision);
}

/** The halt that a failure of this revision on this host has caused. */
export function haltAt(notes: Notes, at: { host: string; revision: string }): Halt | undefined {
  return haltsIn(notes).find(
    ({ by, host, revisions }) => !by && host === at.host && revisions.includes(at.revision),
  );
}

export function hasFailed(notes: Notes, revision: string): boolean {
  return haltsIn(notes).some(({ by, revisions }) => !by && revisions.includes(revision));
}

/** Replaces an earlier halt of the same kind for the same thing. Returns the halt as stored. */
export async function addHalt(writer: NoteWriter, given: Halt): Promise<Halt> {
  const halt = { ...given, cause: shorten(given.cause, MAX_CAUSE_LENGTH) };
  const isReplaced = ({ by, host, revisions }: Halt): boolean =>
    by === halt.by &&
    (by === 'halt' ||
      (host === halt.host && revisions.every((revision) => halt.revisions.includes(revision))));
  await writer.updateNotes((notes) =>
    storing(notes, [...haltsIn(notes).filter((each) => !isReplaced(each)), halt]),
  );
  return halt;
}

/** Returns the halts that `picks` chose and those that remain. */
export async function liftHalts(
  writer: NoteWriter,
  picks: (halt: Halt) => boolean,
): Promise<{ lifted: Halt[]; kept: Halt[] }> {
  const lifted = new Map<string, Halt>();
  let kept: Halt[] = [];
  await writer.updateNotes((notes) => {
    for (const halt of haltsIn(notes).filter(picks)) lifted.set(keyOf(halt), halt);
    kept = haltsIn(notes).filter((halt) => !picks(halt));
    return storing(notes, kept);
  });
  return { lifted: [...lifted.values()], kept };
}

/** Restores the halts that an older wproxy's sync has deleted from the mirror. */
export async function mendMirror(lock: HeldLock): Promise<void> {
  const mirrored = mirroredIn(lock.notes());
  if (haltsIn(lock.notes()).every((halt) => isAmong(mirrored, halt))) return;
  await lock.updateNotes((notes) => storing(notes, haltsIn(notes)));
}

export function describeHalt({ host, cause, since, by }: Halt): string {
  return `The rollout was halted ${by ? '' : `at ${host} `}on ${since}: ${cause}`;
}

export function haltError(halt: Halt, more = ''): WproxyError {
  return new WproxyError('halted', describeHalt(halt) + more, haltHint(halt));
}

function storing(notes: Notes, all: readonly Halt[]): NoteChanges {
  const kept = all.filter((halt, index) => halt.by === 'halt' || index >= all.length - MAX_HALTS);
  if (kept.length === 0) return { [NOTE]: null, [MIRROR_NOTE]: null };
  const mirrored = kept.map(({ revisions, host, cause, since }) => ({
    revisions,
    host,
    cause,
    since,
  }));
  return {
    [NOTE]: serialise({ halts: kept, resumed: lastResume(notes) }),
    [MIRROR_NOTE]: serialise({ halts: mirrored }),
  };
}

/** An older wproxy stores a cause of any length. */
function mirroredIn(notes: Notes): Halt[] {
  const stored = readNote(notes, MIRROR_NOTE, mirrorSchema)?.halts ?? [];
  return stored.map((halt) => ({ ...halt, cause: shorten(halt.cause, MAX_CAUSE_LENGTH) }));
}

function isAmong(others: readonly Halt[], halt: Halt): boolean {
  return others.some((other) => keyOf(other) === keyOf(halt));
}

function keyOf({ revisions, host, since }: Halt): string {
  return JSON.stringify([revisions, host, since]);
}
