/**
 * Records the canary whose CA was removed and which is not yet verified. It has no turn, so its
 * Node has no record of this.
 */
import * as z from 'zod/mini';
import type { HeldLock, Notes } from '../kubernetes/types.js';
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
