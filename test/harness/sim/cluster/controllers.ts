/** The scheduler, and the controllers of Deployments, DaemonSets and garbage. */
import { reconcileBudgets } from './budgets.js';
import { isFinished, isReady, type Json } from './resources.js';
import { remove } from './rest.js';
import { matchesLabels } from './selectors.js';
import type { Change, Store } from './store.js';

const INPUTS = ['pods', 'nodes', 'deployments', 'daemonsets', 'poddisruptionbudgets'];
const NAMESPACED = [...INPUTS, 'configmaps', 'secrets', 'services', 'events', 'leases', 'clusters'];

export class Controllers {
  #dirty = false;
  readonly #deleted: Change[] = [];

  constructor(private readonly store: Store) {
    store.listeners.add((change) => {
      this.#dirty ||= INPUTS.includes(change.resource);
      if (!change.after && change.resource !== 'pods') this.#deleted.push(change);
    });
  }

  /** Runs after each write, so a caller always sees a settled cluster. */
  settle(): void {
    for (const change of this.#deleted.splice(0)) this.#collectGarbage(change);
    if (!this.#dirty) return;
    for (const deployment of this.store.list('deployments')) this.#scale(deployment);
    for (const daemonSet of this.store.list('daemonsets')) this.#cover(daemonSet);
    this.#schedule();
    reconcileBudgets(this.store);
    this.#dirty = false;
  }

  #collectGarbage({ resource, before: { metadata } }: Change): void {
    if (resource === 'namespaces') {
      for (const kind of NAMESPACED) {
        for (const object of this.store.list(kind, metadata.name)) this.store.remove(kind, object);
      }
    }
    for (const pod of this.store.list('pods')) {
      if (resource === 'nodes' && pod.spec.nodeName === metadata.name) {
        this.store.remove('pods', pod);
      } else if (ownerUid(pod) === metadata.uid) remove(this.store, 'pods', pod);
    }
  }

  #scale(deployment: Json): void {
    const { replicas = 1 } = deployment.spec;
    const active = this.#podsOf(deployment).filter(
      (pod) => !pod.metadata.deletionTimestamp && !isFinished(pod),
    );
    for (const pod of active.slice(replicas)) remove(this.store, 'pods', pod);
    for (let count = active.length; count < replicas; count++) {
      this.#createPod(deployment, 'ReplicaSet', `${deployment.metadata.name}-6d4b9c`);
    }
  }

  #cover(daemonSet: Json): void {
    const covered = new Set(this.#podsOf(daemonSet).map((pod) => pod.spec.nodeName));
    for (const node of this.store.list('nodes')) {
      if (!covered.has(node.metadata.name) && fits(daemonSet.spec.template, node)) {
        this.#createPod(daemonSet, 'DaemonSet', daemonSet.metadata.name, node.metadata.name);
      }
    }
  }

  /** Spreads each owner's pods evenly over the nodes that take them. */
  #schedule(): void {
    const pods = this.store.list('pods');
    const waiting = pods.filter((pod) => !pod.spec.nodeName);
    if (waiting.length === 0) return;
    const open = this.store.list('nodes').filter((n) => isReady(n) && !n.spec.unschedulable);
    for (const owner of new Set(waiting.map(ownerUid))) {
      const load = new Map<string, number>();
      const add = (node: string) => load.set(node, (load.get(node) ?? 0) + 1);
      for (const pod of pods) if (ownerUid(pod) === owner) add(pod.spec.nodeName);
      for (const pod of waiting.filter((each) => ownerUid(each) === owner)) {
        const nodeName = leastLoaded(open, load, pod);
        if (!nodeName) continue;
        add(nodeName);
        this.store.put('pods', { ...pod, spec: { ...pod.spec, nodeName } });
      }
    }
  }

  #podsOf({ metadata }: Json): Json[] {
    return this.store.list('pods').filter((pod) => ownerUid(pod) === metadata.uid);
  }

  /** A Deployment stands in for its own ReplicaSet. */
  #createPod({ metadata, spec }: Json, kind: string, name: string, nodeName?: string): void {
    const owner = { apiVersion: 'apps/v1', kind, name, uid: metadata.uid, controller: true };
    this.store.create('pods', {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: {
        ...spec.template.metadata,
        generateName: `${name}-`,
        namespace: metadata.namespace,
        ownerReferences: [owner],
      },
      spec: { ...spec.template.spec, ...(nodeName && { nodeName }) },
      status: { phase: 'Pending' },
    });
  }
}

function leastLoaded(nodes: Json[], load: Map<string, number>, pod: Json): string | undefined {
  let best: string | undefined;
  let least = Infinity;
  for (const node of nodes) {
    const count = load.get(node.metadata.name) ?? 0;
    if (count < least && fits(pod, node)) [best, least] = [node.metadata.name, count];
    if (least === 0) break;
  }
  return best;
}

function fits({ spec }: Json, node: Json): boolean {
  return matchesLabels({ matchLabels: spec.nodeSelector }, node);
}

function ownerUid(pod: Json): string {
  return pod.metadata.ownerReferences?.[0]?.uid ?? pod.metadata.uid;
}
