import * as z from 'zod/mini';
import type { HeldLock, LockState } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { revisionOf } from '../../plan/revision.js';
import { WproxyError } from '../../support/errors.js';
import type { Halt } from '../results.js';
import { readNote, serialise } from './stored-state.js';

type Notes = LockState['notes'];

const HALTS_NOTE = 'halts';
const RESUMED_NOTE = 'resumed';

// A list, because several inventories may share a cluster and each is halted by itself.
const schema = z.object({
  halts: z.array(
    z.object({
      revisions: z.array(z.string()),
      host: z.string(),
      cause: z.string(),
      since: z.string(),
    }),
  ),
});

export function haltsIn(notes: Notes): Halt[] {
  return readNote(notes, HALTS_NOTE, schema)?.halts ?? [];
}

export function haltsOf(desired: Desired, halts: readonly Halt[]): Halt[] {
  return halts.filter(({ revisions }) => revisions.includes(revisionOf(desired)));
}

export function haltOf(notes: Notes, revision: string): Halt | undefined {
  return haltsIn(notes).find(({ revisions }) => revisions.includes(revision));
}

/** Keeps the first cause when these revisions are halted already. */
export async function addHalt(lock: HeldLock, halt: Halt): Promise<void> {
  if (halt.revisions.every((revision) => haltOf(lock.notes(), revision))) return;
  await storeHalts(lock, [...haltsIn(lock.notes()), halt]);
}

export function storeHalts(lock: HeldLock, halts: readonly Halt[]): Promise<void> {
  return lock.setNote(HALTS_NOTE, halts.length === 0 ? null : serialise({ halts }));
}

/** Hosts count their restarts under this key, so new settings or `wproxy resume` start them afresh. */
export function restartKey(notes: Notes, revision: string): string {
  return `${revision}/${notes[RESUMED_NOTE] ?? ''}`;
}

export function markResumed(lock: HeldLock, at: Date): Promise<void> {
  return lock.setNote(RESUMED_NOTE, at.toISOString());
}

export function describeHalt({ host, cause, since }: Halt): string {
  return `The rollout was halted at ${host} on ${since}: ${cause}`;
}

export function haltError(halt: Halt): WproxyError {
  return new WproxyError(
    'halted',
    describeHalt(halt),
    'Change the desired settings, or mend the cause and run wproxy resume.',
  );
}
