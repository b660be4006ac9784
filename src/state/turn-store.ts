import type {
  Cluster,
  ClusterNode,
  DrainOptions,
  HeldLock,
  NodePatch,
} from '../kubernetes/types.js';
import { hasCode, WproxyError } from '../support/errors.js';
import { serialise } from './notes.js';
import { noteRestarts, restartsIn } from './restarting.js';
import { TURN_ANNOTATION, TURN_NOTE, turnOn, type TurnRecord } from './turn-record.js';

const AUTOSCALER_HOLD = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';
const KARPENTER_HOLD = 'karpenter.sh/do-not-disrupt';
const KARPENTER_LABELS = [
  'karpenter.sh/nodepool',
  'karpenter.sh/registered',
  'karpenter.sh/provisioner-name',
];

type Drain = Omit<DrainOptions, 'nodeReady'>;

/** Keeps a turn's record, and with it the cordon and the holds that the record accounts for. */
export interface TurnStore {
  /** The Node's name. Null outside Kubernetes, where there is nothing to cordon or drain. */
  readonly name: string | null;
  /** Cordons and stores the record in one step. */
  cordon(record: TurnRecord): Promise<void>;
  /** Replaces the record, provided that nobody else has taken it from `owner`. */
  save(owner: string, record: TurnRecord): Promise<void>;
  /** Removes the record, and the cordon and annotations that wproxy added. */
  release(owner: string, options?: { keepCordon: boolean }): Promise<void>;
  drain(options: Drain): Promise<void>;
  node(): Promise<ClusterNode | null>;
  isCordoned(): Promise<boolean>;
}

/** `open` names the Nodes whose turns are open. `release` removes this Node from it. */
export function turnStore(
  cluster: Cluster | null,
  node: ClusterNode | null,
  lock: HeldLock,
  open: Set<string>,
): TurnStore {
  if (cluster && node) return new NodeStore(cluster, node, lock, open);
  return {
    name: null,
    cordon: (record) => lock.setNote(TURN_NOTE, serialise(record)),
    save: (_owner, record) => lock.setNote(TURN_NOTE, serialise(record)),
    release: () => lock.setNote(TURN_NOTE, null),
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
    private readonly open: Set<string>,
  ) {
    this.name = known.name;
  }

  async cordon(record: TurnRecord): Promise<void> {
    await noteRestarts(this.lock, this.open);
    await this.#update((node) => {
      const earlier = this.#record(node, [record.owner]);
      const missing = holdsFor(node).filter((hold) => node.annotations[hold] !== 'true');
      const replaced = {
        ...Object.fromEntries(missing.map((hold) => [hold, node.annotations[hold] ?? null])),
        ...(earlier && replacedBy(earlier)),
      };
      const cordoned = !!earlier?.cordoned || !node.unschedulable;
      const stored = {
        ...record,
        cordoned,
        holdsAutoscaler: AUTOSCALER_HOLD in replaced,
        replaced,
      };
      const holds = Object.fromEntries(missing.map((hold) => [hold, 'true']));
      return {
        unschedulable: true,
        annotations: { ...holds, [TURN_ANNOTATION]: serialise(stored) },
      };
    });
  }

  async save(owner: string, record: TurnRecord): Promise<void> {
    const { host, revision, phase } = record;
    const restart = { host, revision, node: this.name, uid: this.known.uid };
    await noteRestarts(this.lock, this.open, phase === 'restarting' ? restart : undefined);
    await this.#update((node) => {
      const earlier = this.#record(node, [owner, record.owner]);
      if (earlier === null) throw turnTaken(node);
      const { holdsAutoscaler, replaced } = earlier;
      // Once someone has lifted our cordon, a later one is theirs.
      const cordoned = earlier.cordoned && node.unschedulable;
      const stored = { ...record, cordoned, holdsAutoscaler, replaced };
      return { annotations: { [TURN_ANNOTATION]: serialise(stored) } };
    });
  }

  async release(owner: string, { keepCordon } = { keepCordon: false }): Promise<void> {
    this.open.delete(this.name);
    if (restartsIn(this.lock.notes())) await noteRestarts(this.lock, this.open);
    await this.#update((node) => {
      const record = this.#record(node, [owner]);
      if (record === null) return null;
      return {
        ...(record.cordoned && !keepCordon && { unschedulable: false }),
        annotations: { ...replacedBy(record), [TURN_ANNOTATION]: null },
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

function replacedBy({ replaced, holdsAutoscaler }: TurnRecord): Record<string, string | null> {
  return replaced ?? (holdsAutoscaler ? { [AUTOSCALER_HOLD]: null } : {});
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
