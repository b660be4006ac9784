/**
 * A turn's record is deleted with its Node. This note on the lock is how the next run can tell.
 * While several turns are open it is a list, in version 2, which an older wproxy refuses to read.
 */
import * as z from 'zod/mini';
import type { HeldLock, Notes } from '../kubernetes/types.js';
import { readNote, serialise } from './notes.js';

const NOTE = 'restarting';
const LIST_VERSION = 2;

const restart = z.object({
  host: z.string(),
  revision: z.string(),
  node: z.string(),
  uid: z.string(),
});
const schema = z.union([z.object({ restarts: z.array(restart) }), restart]);

export type Restart = z.infer<typeof restart>;

/** Null when there is no note. */
export function restartsIn(notes: Notes): Restart[] | null {
  const note = readNote(notes, NOTE, schema, LIST_VERSION);
  return note && ('restarts' in note ? note.restarts : [note]);
}

/** `open` names the Nodes whose turns are open. Entries for other Nodes are dropped. */
export function noteRestarts(
  lock: HeldLock,
  open: ReadonlySet<string>,
  added?: Restart,
): Promise<void> {
  return lock.updateNotes((notes) => {
    const kept = (restartsIn(notes) ?? []).filter(
      ({ node }) => open.has(node) && node !== added?.node,
    );
    const restarts = added ? [...kept, added] : kept;
    if (open.size > 1) return { [NOTE]: serialise({ restarts }, LIST_VERSION) };
    return { [NOTE]: restarts[0] ? serialise(restarts[0]) : null };
  });
}
