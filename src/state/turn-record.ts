import * as z from 'zod/mini';
import type { ClusterNode } from '../kubernetes/types.js';
import { type HostFacts, PULL_STAGES } from '../windows/types.js';
import type { TurnSummary } from '../results/types.js';
import { deserialise, serialise } from './format.js';
import type { State } from './notes.js';

export const TURN_ANNOTATION = 'wproxy/turn';
export const AUTOSCALER_HOLD = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';
const VERSION = 2;

export const machineSchema = z.object({ namespace: z.string(), name: z.string() });

export const turnSchema = z.object({
  host: z.string(),
  goal: z.enum(['sync', 'restore', 'rollback']),
  /**
   * Stored before the step that it names. In `draining` the host is untouched; in `writing` no
   * restart has been asked for; from `restarting` on, the node may go down at any moment. In
   * `returning` it is verified and uncordoned, and the pods that it lost are not all ready yet.
   */
  phase: z.enum(['draining', 'writing', 'restarting', 'returning', 'stuck']),
  owner: z.string(),
  since: z.string(),
  /** By its name, since anyone who can read Nodes sees this. */
  revision: z.string(),
  /**
   * Set for a turn with no drain and no restart. It changes only the shutdown script, or values too,
   * or takes a CA away. Only the last can harm the node, so only its record is stored.
   */
  inPlace: z.optional(z.enum(['script', 'values', 'trust'])),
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
  /** Whether the cordon is wproxy's, and so is to be lifted again. */
  cordoned: z.boolean(),
  /** The annotations that wproxy set for the turn, each with the value that it replaced. */
  replaced: z.optional(z.record(z.string(), z.nullable(z.string()))),
  /** The Cluster API Machine whose remediation is held off. Stored before the hold is set. */
  heldMachine: z.optional(machineSchema),
  hadNetwork: z.optional(z.boolean()),
  /** `namespace/name` of each DaemonSet whose pod was ready before the turn. */
  readyDaemonSets: z.optional(z.array(z.string())),
  /** How far containerd's own client got with each image before the turn. */
  pulls: z.optional(z.array(z.object({ image: z.string(), reached: z.enum(PULL_STAGES) }))),
  /** The healthy workloads that the drain takes a pod from. */
  workloads: z.optional(
    z.array(
      z.object({
        name: z.string(),
        uid: z.string(),
        namespace: z.string(),
        selector: z.string(),
        ready: z.nullable(z.number()),
      }),
    ),
  ),
  /** Whether other nodes were running the revision when the turn began. */
  provenElsewhere: z.optional(z.boolean()),
  /** The address that the host was dialled at, if that was its Node's InternalIP. */
  address: z.optional(z.string()),
  /** Set while corrected settings are tried on a stuck node: the revision that it got stuck with. */
  retryOf: z.optional(z.string()),
});

/** A turn in progress, with all that another run on another machine needs to finish it. */
export type TurnRecord = Readonly<z.infer<typeof turnSchema>>;

/** 2fdd91d had a flag in place of `replaced`. */
const onNode = z.pipe(
  z.extend(turnSchema, { holdsAutoscaler: z.optional(z.boolean()) }),
  z.transform(({ holdsAutoscaler, ...record }): TurnRecord => {
    return holdsAutoscaler ? { replaced: { [AUTOSCALER_HOLD]: null }, ...record } : record;
  }),
);

export interface OpenTurn {
  readonly record: TurnRecord;
  readonly node: ClusterNode | null;
}

export function turnOn({ name, annotations }: ClusterNode): TurnRecord | null {
  const text = annotations[TURN_ANNOTATION];
  if (text === undefined) return null;
  return deserialise(text, onNode, `The annotation ${TURN_ANNOTATION} on Node ${name}`, VERSION);
}

export function annotationFor(record: TurnRecord): Record<string, string> {
  return { [TURN_ANNOTATION]: serialise(record, VERSION) };
}

export function openTurns(nodes: readonly ClusterNode[], { turns }: State): OpenTurn[] {
  if (turns.length > 0) return turns.map((record) => ({ record, node: null }));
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
