import type {
  Cluster,
  ClusterNode,
  DrainOptions,
  HeldLock,
  NodePatch,
} from '../../kubernetes/types.js';
import { hasCode, WproxyError } from '../../support/errors.js';
import { AUTOSCALER_HOLD } from '../checks/neighbours.js';
import { clearRestart, noteRestart } from '../state/restarting.js';
import { serialise } from '../state/stored-state.js';
import { TURN_ANNOTATION, TURN_NOTE, turnOn, type TurnRecord } from '../state/turn-record.js';

/** The cluster's side of a turn: where the record is kept, and the workloads are moved. */
export interface Site {
  /** Cordons and stores the record in one step. Returns it with what wproxy added noted. */
  cordon(record: TurnRecord): Promise<TurnRecord>;
  /** Replaces the record, provided that nobody else has taken it from `owner`. */
  save(owner: string, record: TurnRecord): Promise<void>;
  /** Removes the record, and what it says that wproxy added. */
  release(owner: string): Promise<void>;
  drain(options: DrainOptions): Promise<void>;
  /** Null outside Kubernetes. */
  node(): Promise<ClusterNode | null>;
}

export function siteOf(cluster: Cluster | null, node: ClusterNode | null, lock: HeldLock): Site {
  return cluster && node ? new NodeSite(cluster, node, lock) : standaloneSite(lock);
}

function standaloneSite(lock: HeldLock): Site {
  return {
    cordon: (record) => lock.setNote(TURN_NOTE, serialise(record)).then(() => record),
    save: (_owner, record) => lock.setNote(TURN_NOTE, serialise(record)),
    release: () => lock.setNote(TURN_NOTE, null),
    drain: () => Promise.resolve(),
    node: () => Promise.resolve(null),
  };
}

class NodeSite implements Site {
  constructor(
    private readonly cluster: Cluster,
    private readonly known: ClusterNode,
    private readonly lock: HeldLock,
  ) {}

  async cordon(record: TurnRecord): Promise<TurnRecord> {
    let stored = record;
    await this.#update((node) => {
      const earlier = this.#record(node, [record.owner]);
      const held = AUTOSCALER_HOLD in node.annotations;
      stored = {
        ...record,
        cordoned: !!earlier?.cordoned || !node.unschedulable,
        holdsAutoscaler: !!earlier?.holdsAutoscaler || !held,
      };
      return {
        unschedulable: true,
        annotations: {
          [TURN_ANNOTATION]: serialise(stored),
          ...(!held && { [AUTOSCALER_HOLD]: 'true' }),
        },
      };
    });
    return stored;
  }

  async save(owner: string, record: TurnRecord): Promise<void> {
    if (record.phase === 'restarting') await noteRestart(this.lock, record, this.known);
    await this.#update((node) => {
      const earlier = this.#record(node, [owner, record.owner]);
      if (earlier === null) throw turnTaken(node);
      if (earlier.phase === 'draining' && record.phase === 'writing' && !node.unschedulable) {
        throw new WproxyError(
          'cordon-lifted',
          `Someone uncordoned ${node.name} while it was being drained`,
          'Run wproxy again when the node may be restarted.',
        );
      }
      return { annotations: { [TURN_ANNOTATION]: serialise(record) } };
    });
  }

  async release(owner: string): Promise<void> {
    await clearRestart(this.lock, this.known.name);
    await this.#update((node) => {
      const record = this.#record(node, [owner]);
      if (record === null) return null;
      return {
        ...(record.cordoned && { unschedulable: false }),
        annotations: {
          [TURN_ANNOTATION]: null,
          ...(record.holdsAutoscaler && { [AUTOSCALER_HOLD]: null }),
        },
      };
    });
  }

  drain(options: DrainOptions): Promise<void> {
    return this.cluster.drain(this.known.name, options);
  }

  async node(): Promise<ClusterNode> {
    return sameNode(this.known, await this.cluster.node(this.known.name));
  }

  async #update(decide: (node: ClusterNode) => NodePatch | null): Promise<void> {
    const { cluster, known } = this;
    try {
      await cluster.updateNode(known.name, (node) => decide(sameNode(known, node)));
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
