import type { Machines } from '../kubernetes/machines.js';
import type {
  Cluster,
  ClusterNode,
  DrainOptions,
  HeldLock,
  NodePatch,
} from '../kubernetes/types.js';
import { type Reporter, warn } from '../results/events.js';
import { hasCode, WproxyError } from '../support/errors.js';
import { idOf, labelsFor, type Mark, type Place } from './marks.js';
import { type State, stateIn, updateState } from './notes.js';
import {
  annotationFor,
  AUTOSCALER_HOLD,
  TURN_ANNOTATION,
  turnOn,
  type TurnRecord,
} from './turn-record.js';

const KARPENTER_HOLD = 'karpenter.sh/do-not-disrupt';
const KARPENTER_LABELS = [
  'karpenter.sh/nodepool',
  'karpenter.sh/registered',
  'karpenter.sh/provisioner-name',
];

type Drain = Omit<DrainOptions, 'nodeReady'>;

interface Release {
  /** What the host holds now. Absent if the turn has not changed that. */
  readonly mark?: Mark;
  readonly keepCordon?: boolean;
  /** Leaves the record, in the phase `returning`. */
  readonly keepPlace?: boolean;
}

/** Keeps a turn's record, and with it the cordon and the holds that the record accounts for. */
export interface TurnStore {
  /** The Node's name. Null outside Kubernetes, where there is nothing to cordon or drain. */
  readonly name: string | null;
  /** Stores the record. If the turn is to restart the Node, the same step cordons it. */
  open(record: TurnRecord): Promise<void>;
  /** Replaces the record, provided that nobody else has taken it from `owner`. */
  save(owner: string, record: TurnRecord): Promise<void>;
  /** Removes the record, and the cordon and annotations that wproxy added. */
  release(record: TurnRecord, options?: Release): Promise<void>;
  drain(options: Drain): Promise<void>;
  node(): Promise<ClusterNode | null>;
  isCordoned(): Promise<boolean>;
}

interface Surroundings {
  readonly cluster: Cluster | null;
  readonly machines: Machines;
  readonly report: Reporter;
}

export function turnStore(
  { cluster, machines, report }: Surroundings,
  { host, node }: Partial<Place>,
  lock: HeldLock,
): TurnStore {
  if (cluster && node) return new NodeStore(cluster, node, lock, { machines, report });
  const others = ({ turns }: State, { machine }: TurnRecord): TurnRecord[] =>
    turns.filter((turn) => turn.machine !== machine);
  const save = (record: TurnRecord): Promise<void> =>
    updateState(lock, (state) => ({ turns: [...others(state, record), record] }));
  const id = host && idOf({ host, node: null });
  return {
    name: null,
    open: save,
    save: (_owner, record) => save(record),
    release: (record, { mark } = {}) =>
      updateState(lock, (state) => ({
        turns: others(state, record),
        ...(mark &&
          id && { marks: [...state.marks.filter((each) => each.id !== id), { id, ...mark }] }),
      })),
    drain: () => Promise.resolve(),
    node: () => Promise.resolve(null),
    isCordoned: () => Promise.resolve(true),
  };
}

class NodeStore implements TurnStore {
  readonly name: string;

  constructor(
    private readonly cluster: Cluster,
    private known: ClusterNode,
    private readonly lock: HeldLock,
    private readonly run: Omit<Surroundings, 'cluster'>,
  ) {
    this.name = known.name;
  }

  async open(record: TurnRecord): Promise<void> {
    await this.#update((node) => {
      const earlier = this.#record(node, [record.owner]);
      if (record.inPlace) return { annotations: annotationFor(record) };
      const missing = holdsFor(node).filter((hold) => node.annotations[hold] !== 'true');
      const replaced = {
        ...Object.fromEntries(missing.map((hold) => [hold, node.annotations[hold] ?? null])),
        ...earlier?.replaced,
      };
      const cordoned = !!earlier?.cordoned || !node.unschedulable;
      const holds = Object.fromEntries(missing.map((hold) => [hold, 'true']));
      return {
        unschedulable: true,
        annotations: {
          ...holds,
          ...annotationFor({ ...record, cordoned, replaced, heldMachine: earlier?.heldMachine }),
        },
      };
    });
  }

  async save(owner: string, record: TurnRecord): Promise<void> {
    const { machines } = this.run;
    const restarts = record.phase === 'restarting';
    const heldMachine =
      turnOn(this.known)?.heldMachine ??
      ((restarts && (await machines.holdable(this.known))) || undefined);
    if (restarts) await this.#noteRestart({ ...record, heldMachine });
    await this.#update((node) => {
      const earlier = this.#record(node, [owner, record.owner]);
      if (earlier === null) throw turnTaken(node);
      // Once someone has lifted our cordon, a later one is theirs.
      const cordoned = earlier.cordoned && node.unschedulable;
      return {
        annotations: annotationFor({
          ...record,
          cordoned,
          replaced: earlier.replaced,
          heldMachine,
        }),
      };
    });
    if (restarts && heldMachine) warn(this.run, ...(await machines.hold(heldMachine)));
  }

  async release(
    { owner }: TurnRecord,
    { mark, keepCordon, keepPlace }: Release = {},
  ): Promise<void> {
    const heldMachine = turnOn(this.known)?.heldMachine;
    if (heldMachine) {
      await this.lock.confirm();
      warn(this.run, ...(await this.run.machines.release(heldMachine)));
    }
    await this.#noteRestart(null);
    await this.#update((node) => {
      const record = this.#record(node, [owner]);
      if (record === null) return mark ? { labels: labelsFor(mark) } : null;
      const kept = {
        ...record,
        phase: 'returning',
        cordoned: false,
        replaced: {},
        heldMachine: undefined,
      } as const;
      return {
        ...(record.cordoned && !keepCordon && { unschedulable: false }),
        ...(mark && { labels: labelsFor(mark) }),
        annotations: {
          ...record.replaced,
          ...(keepPlace ? annotationFor(kept) : { [TURN_ANNOTATION]: null }),
        },
      };
    }).catch((error: unknown) => {
      if (!hasCode(error, 'node-gone')) throw error;
    });
  }

  async drain(options: Drain): Promise<void> {
    await this.lock.confirm();
    await this.cluster.drain(this.name, { ...options, nodeReady: this.known.ready });
  }

  async node(): Promise<ClusterNode> {
    return (this.known = sameNode(this.known, await this.cluster.node(this.name)));
  }

  async isCordoned(): Promise<boolean> {
    return (await this.node()).unschedulable;
  }

  /** Null takes the Node off the list. */
  async #noteRestart(record: TurnRecord | null): Promise<void> {
    const { name: node, uid } = this.known;
    const listed = stateIn(this.lock.notes()).restarting.find((each) => each.uid === uid);
    if (listed?.revision === record?.revision) return;
    const entry = record
      ? [
          {
            host: record.host,
            revision: record.revision,
            node,
            uid,
            heldMachine: record.heldMachine,
          },
        ]
      : [];
    await updateState(this.lock, ({ restarting }) => ({
      restarting: [...restarting.filter((each) => each.uid !== uid), ...entry],
    }));
  }

  async #update(decide: (node: ClusterNode) => NodePatch | null): Promise<void> {
    const { cluster, known } = this;
    try {
      this.known = await cluster.updateNode(known.name, (node) => decide(sameNode(known, node)));
    } catch (error) {
      throw hasCode(error, 'api-not-found') ? nodeGone(known, 'has vanished') : error;
    }
  }

  #record(node: ClusterNode, owners: readonly string[]): TurnRecord | null {
    const record = turnOn(node);
    if (record !== null && !owners.includes(record.owner)) throw turnTaken(node);
    return record;
  }
}

/** The annotations that keep an autoscaler from removing this node while it is empty. */
function holdsFor({ labels }: ClusterNode): string[] {
  const byKarpenter = KARPENTER_LABELS.some((label) => label in labels);
  return byKarpenter ? [AUTOSCALER_HOLD, KARPENTER_HOLD] : [AUTOSCALER_HOLD];
}

export function sameNode(known: ClusterNode, found: ClusterNode | null | undefined): ClusterNode {
  if (found?.uid === known.uid) return found;
  throw nodeGone(known, found ? 'was replaced by another of that name' : 'has vanished');
}

function nodeGone({ name }: ClusterNode, how: string): WproxyError {
  return new WproxyError(
    'node-gone',
    `The Node ${name} ${how}`,
    'Look for a machine health check or an autoscaler that removed it.',
  );
}

function turnTaken({ name }: ClusterNode): WproxyError {
  return new WproxyError(
    'turn-taken',
    `The turn of ${name} no longer belongs to this run`,
    'See wproxy status for who has it now.',
  );
}
