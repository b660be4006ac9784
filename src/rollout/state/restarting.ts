/** A turn's record is deleted with its Node. This note on the lock is how the next run can tell. */
import * as z from 'zod/mini';
import type { ClusterNode, HeldLock, LockState } from '../../kubernetes/types.js';
import { readNote, serialise } from './stored-state.js';
import type { TurnRecord } from './turn-record.js';

const NOTE = 'restarting';

const schema = z.object({
  host: z.string(),
  revision: z.string(),
  node: z.string(),
  uid: z.string(),
});

export async function noteRestart(
  lock: HeldLock,
  { host, revision }: TurnRecord,
  { name, uid }: ClusterNode,
): Promise<void> {
  await lock.setNote(NOTE, serialise({ host, revision, node: name, uid }));
}

export async function clearRestart(lock: HeldLock, node: string): Promise<void> {
  if (readNote(lock.notes(), NOTE, schema)?.node === node) await lock.setNote(NOTE, null);
}

/** The restart whose Node has gone since, if there is one. */
export function lostRestart(
  notes: LockState['notes'],
  nodes: readonly ClusterNode[],
): z.infer<typeof schema> | null {
  const restart = readNote(notes, NOTE, schema);
  return restart && !nodes.some(({ uid }) => uid === restart.uid) ? restart : null;
}
