/** A turn's record is deleted with its Node. This note on the lock is how the next run can tell. */
import * as z from 'zod/mini';
import type { ClusterNode, HeldLock, Notes } from '../../kubernetes/types.js';
import { readNote, serialise } from './notes.js';
import type { TurnRecord } from './turn-record.js';

const NOTE = 'restarting';

const schema = z.object({
  host: z.string(),
  revision: z.string(),
  node: z.string(),
  uid: z.string(),
});

export function restartsIn(notes: Notes): z.infer<typeof schema>[] {
  const restart = readNote(notes, NOTE, schema);
  return restart ? [restart] : [];
}

export async function noteRestart(
  lock: HeldLock,
  { host, revision }: TurnRecord,
  { name, uid }: ClusterNode,
): Promise<void> {
  await lock.setNote(NOTE, serialise({ host, revision, node: name, uid }));
}

export async function clearRestart(lock: HeldLock, name: string): Promise<void> {
  if (restartsIn(lock.notes()).some(({ node }) => node === name)) await lock.setNote(NOTE, null);
}
