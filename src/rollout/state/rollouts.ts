/** Which change came last. Hosts cannot tell: one that it never reached remembers an older one. */
import * as z from 'zod/mini';
import type { HeldLock, LockState } from '../../kubernetes/types.js';
import type { Run } from '../run.js';
import { readNote, serialise } from './stored-state.js';

const NOTE = 'rollouts';
const MAX_INVENTORIES = 20;
const HOSTS_TO_KNOW_IT_BY = 10;

const entry = z.object({
  /** When it began. The ledger of each host that it reaches has the same. */
  id: z.string(),
  revision: z.string(),
  hosts: z.array(z.string()),
});
const schema = z.object({ rollouts: z.array(entry) });

export type RolloutEntry = Readonly<z.infer<typeof entry>>;

/** Several inventories may share a cluster. Each has one entry, found by the names of its hosts. */
export function latestRollout(
  notes: LockState['notes'],
  { allHosts }: Pick<Run, 'allHosts'>,
): RolloutEntry | undefined {
  return entriesIn(notes).find(({ hosts }) => allHosts.some(({ name }) => hosts.includes(name)));
}

/** Returns the id of the rollout of `revision`, which goes on for as long as no other has begun. */
export async function noteRollout(
  lock: HeldLock,
  run: Pick<Run, 'allHosts' | 'clock'>,
  revision: string,
): Promise<string> {
  const latest = latestRollout(lock.notes(), run);
  const id = latest?.revision === revision ? latest.id : run.clock.date().toISOString();
  const hosts = run.allHosts.slice(0, HOSTS_TO_KNOW_IT_BY).map(({ name }) => name);
  const others = entriesIn(lock.notes()).filter((each) => each.id !== latest?.id);
  const note = serialise({
    rollouts: [{ id, revision, hosts }, ...others].slice(0, MAX_INVENTORIES),
  });
  if (note !== lock.notes()[NOTE]) await lock.setNote(NOTE, note);
  return id;
}

function entriesIn(notes: LockState['notes']): RolloutEntry[] {
  return readNote(notes, NOTE, schema)?.rollouts ?? [];
}
