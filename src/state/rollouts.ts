/**
 * Records the latest rollout. A host's ledger cannot: if the rollout missed the host, it names an
 * older one.
 */
import * as z from 'zod/mini';
import type { HeldLock, Notes } from '../kubernetes/types.js';
import type { HostFacts } from '../windows/types.js';
import { readNote, serialise } from './notes.js';

const NOTE = 'rollouts';
const MAX_INVENTORIES = 20;
const HOSTS_TO_KNOW_IT_BY = 10;

const entry = z.object({
  /** The rollout's start time. The ledger of each host that it reaches stores the same id. */
  id: z.string(),
  revision: z.string(),
  hosts: z.array(z.string()),
});
const schema = z.object({ rollouts: z.array(entry) });

export type RolloutEntry = Readonly<z.infer<typeof entry>>;

/**
 * Identifies an inventory's entry. Several inventories may share a cluster, with one entry each.
 */
export interface InventoryMarks {
  readonly hosts: readonly string[];
  /** The ids in its hosts' ledgers. They find the entry even after all of its `hosts` have left. */
  readonly rolloutIds: ReadonlySet<string>;
}

export function marksOf(
  hosts: readonly { readonly name: string }[],
  observed: readonly { readonly facts: HostFacts }[],
): InventoryMarks {
  return {
    hosts: hosts.map(({ name }) => name),
    rolloutIds: new Set(observed.flatMap(({ facts }) => facts.ledger?.rollout.id ?? [])),
  };
}

export function rolloutsIn(notes: Notes): RolloutEntry[] {
  return readNote(notes, NOTE, schema)?.rollouts ?? [];
}

export function latestRollout(notes: Notes, marks: InventoryMarks): RolloutEntry | undefined {
  return rolloutsIn(notes).find(
    ({ id, hosts }) => marks.rolloutIds.has(id) || hosts.some((name) => marks.hosts.includes(name)),
  );
}

/**
 * Returns the rollout's id. Runs of one revision share an id until another revision is rolled out.
 */
export async function noteRollout(
  lock: HeldLock,
  marks: InventoryMarks,
  revision: string,
  now: Date,
): Promise<string> {
  const hosts = marks.hosts.slice(0, HOSTS_TO_KNOW_IT_BY);
  let id = now.toISOString();
  const noteFor = (notes: Notes): string => {
    const latest = latestRollout(notes, marks);
    if (latest?.revision === revision) ({ id } = latest);
    const others = rolloutsIn(notes).filter((each) => each.id !== latest?.id);
    return serialise({ rollouts: [{ id, revision, hosts }, ...others].slice(0, MAX_INVENTORIES) });
  };
  if (noteFor(lock.notes()) !== lock.notes()[NOTE]) {
    await lock.updateNotes((notes) => ({ [NOTE]: noteFor(notes) }));
  }
  return id;
}
