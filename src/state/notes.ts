/** The notes on the lock: what belongs to no node. The history has its own format. */
import * as z from 'zod/mini';
import type { RunRecord } from '../results/history.js';
import type { Notes, NoteWriter } from '../kubernetes/types.js';
import { readNote, serialise } from './format.js';
import { recentRuns } from './history-note.js';
import { hostGroups } from './host-groups.js';
import { migrations, type Remnants, remnantsIn } from './migrations.js';
import { problemRecord } from './problems.js';
import { machineSchema, turnSchema } from './turn-record.js';

const halt = z.object({
  revisions: z.array(z.string()),
  /** The hashes of `revisions`, where known. They still match if the key of the names changes. */
  hashes: z.optional(z.array(z.string())),
  host: z.string(),
  node: z.optional(z.string()),
  cause: z.string(),
  since: z.string(),
  by: z.optional(z.enum(['halt', 'rollback'])),
});

/** Each note is a list, stored as `{ version, [field]: list }`. An empty one is removed. */
const NOTES = {
  /** Oldest first. */
  halted: { version: 2, field: 'halts', item: halt },
  /** A turn's record is deleted with its Node. This is how the next run can tell. */
  restarting: {
    version: 2,
    field: 'restarts',
    item: z.object({
      host: z.string(),
      revision: z.string(),
      node: z.string(),
      uid: z.string(),
      heldMachine: z.optional(machineSchema),
    }),
  },
  /** When `wproxy resume` last ran for each host. */
  resumes: { version: 1, field: 'groups', item: hostGroups },
  problems: { version: 1, field: 'problems', item: problemRecord },
  /** Outside Kubernetes, these two stand in for the Nodes' annotation and labels. */
  turns: { version: 1, field: 'turns', item: turnSchema },
  marks: {
    version: 1,
    field: 'marks',
    item: z.object({
      id: z.string(),
      revision: z.nullable(z.string()),
      changedAt: z.number(),
      undone: z.optional(z.object({ revision: z.string(), at: z.number() })),
    }),
  },
} as const;

type Lists = { readonly [K in keyof typeof NOTES]: readonly z.infer<(typeof NOTES)[K]['item']>[] };

export type StoredHalt = Lists['halted'][number];

export interface State extends Lists {
  /** When `wproxy resume --all` last ran, or the empty string. */
  readonly resumed: string;
  readonly remnants: Remnants;
  /** The runs that the lock's part of the history holds. None if that is damaged. */
  recentRuns(): readonly RunRecord[];
}

/** Throws if any note is damaged or too new, so that a run fails before its first write. */
export function stateIn(stored: Notes): State {
  const notes = { ...stored, ...migrations(stored) };
  const lists = Object.entries(NOTES).map(([key, { version, field, item }]) => {
    const schema = z.object({ [field]: z.array(item) });
    return [key, readNote(notes, key, schema, version)?.[field] ?? []];
  });
  const resumed = stored.resumed ?? '';
  return {
    ...(Object.fromEntries(lists) as Lists),
    resumed,
    remnants: remnantsIn(stored),
    recentRuns: () => recentRuns(stored),
  };
}

/** `change` may be called again, if another run has written meanwhile. */
export function updateState(
  writer: NoteWriter,
  change: (state: State) => Partial<Lists & Pick<State, 'resumed'>>,
): Promise<void> {
  return writer.updateNotes((notes) => {
    const { resumed, ...lists } = change(stateIn(notes));
    const changes = Object.entries(lists).map(([key, list]) => {
      const { version, field } = NOTES[key as keyof Lists];
      return [key, list.length > 0 ? serialise({ [field]: list }, version) : null] as const;
    });
    return { ...migrations(notes), ...Object.fromEntries(changes), ...(resumed && { resumed }) };
  });
}
