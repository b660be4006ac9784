import * as z from 'zod/mini';
import type { ClusterNode, Notes } from '../kubernetes/types.js';
import { type HostFacts, PULL_STAGES } from '../windows/types.js';
import type { TurnSummary } from '../results/types.js';
import { deserialise } from './notes.js';

export const TURN_ANNOTATION = 'wproxy/turn';
/** Outside Kubernetes there is no Node, so the record goes on the lock. */
export const TURN_NOTE = 'turn';

const schema = z.object({
  host: z.string(),
  goal: z.enum(['sync', 'restore', 'rollback']),
  /**
   * Stored before the step that it names. In `draining` the host is untouched; in `writing` no
   * restart has been asked for; from `restarting` on, the node may go down at any moment.
   */
  phase: z.enum(['draining', 'writing', 'restarting', 'stuck']),
  owner: z.string(),
  since: z.string(),
  revision: z.string(),
  machine: z.string(),
  /** The host's boot before the restart. */
  boot: z.string(),
  /** What the Node's `bootID` may show while its status is still from before the restart. */
  staleBootIds: z.array(z.string()),
  /** Asked for by name after the restart, so that one that fails to start is not overlooked. */
  services: z.array(z.string()),
  /** A node or service that was already down before the turn does not fail the turn. */
  wasReady: z.boolean(),
  stoppedServices: z.array(z.string()),
  /** What wproxy added to the Node, and so takes away again. */
  cordoned: z.boolean(),
  holdsAutoscaler: z.boolean(),

  // An older wproxy stores none of the following, and drops them from a turn that it takes over.
  /** The annotations that wproxy set for the turn, each with the value that it replaced. */
  replaced: z.optional(z.record(z.string(), z.nullable(z.string()))),
  hadNetwork: z.optional(z.boolean()),
  /** `namespace/name` of each DaemonSet whose pod was ready before the turn. */
  readyDaemonSets: z.optional(z.array(z.string())),
  /** How far containerd's own client got with each image before the turn. */
  pulls: z.optional(z.array(z.object({ image: z.string(), reached: z.enum(PULL_STAGES) }))),
  /** Whether other nodes were running the revision when the turn began. */
  provenElsewhere: z.optional(z.boolean()),
  /** The address that the host was dialled at, if that was its Node's InternalIP. */
  address: z.optional(z.string()),
  /** Set while corrected settings are tried on a stuck node: the revision that it got stuck with. */
  retryOf: z.optional(z.string()),
});

/** A turn in progress, with all that another run on another machine needs to finish it. */
export type TurnRecord = Readonly<z.infer<typeof schema>>;

export interface OpenTurn {
  readonly record: TurnRecord;
  readonly node: ClusterNode | null;
}

export function turnOn({ name, annotations }: ClusterNode): TurnRecord | null {
  const text = annotations[TURN_ANNOTATION];
  if (text === undefined) return null;
  return deserialise(text, schema, `The annotation ${TURN_ANNOTATION} on Node ${name}`);
}

export function openTurns(nodes: readonly ClusterNode[], notes: Notes): OpenTurn[] {
  const note = notes[TURN_NOTE];
  if (note !== undefined) {
    return [{ record: deserialise(note, schema, 'The turn noted on the lock'), node: null }];
  }
  return nodes.flatMap((node) => {
    const record = turnOn(node);
    return record ? { record, node } : [];
  });
}

/** The fields of a record that identify the boot before the restart. */
export function currentBoot(
  facts: HostFacts,
  node: ClusterNode | null,
): Pick<TurnRecord, 'boot' | 'staleBootIds'> {
  const bootIds = new Set([facts.bootId ?? '', node?.bootId ?? '']);
  return { boot: facts.boot, staleBootIds: [...bootIds].filter((bootId) => bootId !== '') };
}

export function summariseTurn({ record, node }: OpenTurn): TurnSummary {
  const { host, goal, phase, owner, since, cordoned } = record;
  return { host, node: node?.name ?? null, goal, phase, owner, since, cordoned };
}

export function describeTurn({ record: { host, phase, owner, since } }: OpenTurn): string {
  return `The turn of ${host} is unfinished (${phase}; begun on ${since}, last held by ${owner})`;
}

export function abandonHint(host: string): string {
  return `To abandon the turn and leave the node cordoned, run wproxy resume --abandon ${host}`;
}
