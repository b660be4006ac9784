/** The canary that has lost a CA and is yet to be checked. It has no turn, and so no record on its Node. */
import * as z from 'zod/mini';
import type { HeldLock, Notes } from '../../kubernetes/types.js';
import { readNote, serialise } from './notes.js';

const NOTE = 'trial';

const schema = z.object({ host: z.string(), revision: z.string() });

type Trial = z.infer<typeof schema>;

export function trialIn(notes: Notes): Trial | null {
  return readNote(notes, NOTE, schema);
}

export function noteTrial(lock: HeldLock, trial: Trial | null): Promise<void> {
  return lock.setNote(NOTE, trial && serialise(trial));
}
