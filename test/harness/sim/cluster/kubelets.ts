import { isDeepStrictEqual } from 'node:util';
import { cannotPull, nodeStatus } from '../../fleet/objects.js';
import { isReady, type Json } from './resources.js';
import { remove } from './rest.js';
import type { Store } from './store.js';

const REGISTER_MS = 200;
const POD_START_MS = 100;
const POD_STOP_MS = 100;
/** How long the node controller lets Ready stand without a heartbeat. */
const MONITOR_GRACE_MS = 50_000;

/** What the cluster sees of a machine. Every field is read anew each time. */
export interface ClusterHost {
  readonly name: string;
  readonly address: string;
  readonly up: boolean;
  readonly bootId: string | number;
  readonly kubeletHealthy: boolean;
  readonly pullsFail?: boolean;
  readonly podStartMs?: number;
  /** Calls the listener after `up` or `kubeletHealthy` has changed. */
  onPower(listener: () => void): unknown;
}

/** Each host's kubelet, and the node controller that notices a silent one. */
export class Kubelets {
  readonly #hosts: ReadonlyMap<string, ClusterHost>;
  /** Counts a host's power changes, so that a later one cancels what an earlier one set off. */
  readonly #epochs = new Map<string, number>();

  constructor(
    private readonly store: Store,
    hosts: readonly ClusterHost[],
    private readonly later: (ms: number, action: () => void) => void,
  ) {
    this.#hosts = new Map(hosts.map((host) => [host.name, host]));
    for (const host of hosts) host.onPower(() => this.#onPower(host));
    store.listeners.add(({ resource, after }) => {
      if (resource === 'pods' && after) this.#tend(after);
    });
  }

  /** Starts every waiting pod at once, for a cluster that is new. */
  startPods(): void {
    for (const pod of this.store.list('pods')) this.#sync(pod);
  }

  #onPower(host: ClusterHost): void {
    const epoch = (this.#epochs.get(host.name) ?? 0) + 1;
    this.#epochs.set(host.name, epoch);
    this.later(host.up ? REGISTER_MS : MONITOR_GRACE_MS, () => {
      const node = this.store.get('nodes', undefined, host.name);
      if (!node || this.#epochs.get(host.name) !== epoch) return;
      this.store.put('nodes', { ...node, status: this.#status(host, node) });
      for (const pod of this.store.list('pods')) {
        if (pod.spec.nodeName === host.name) this.#tend(pod);
      }
    });
  }

  #status(host: ClusterHost, node: Json): Json {
    const conditions: Json[] = node.status?.conditions ?? [];
    const last = conditions.find(({ type }) => type === 'Ready');
    const others = conditions.filter((condition) => condition !== last);
    if (!host.up) {
      const since = isReady(node) && { lastTransitionTime: this.store.timestamp() };
      const unknown = {
        ...last,
        ...since,
        type: 'Ready',
        status: 'Unknown',
        reason: 'NodeStatusUnknown',
      };
      return { ...node.status, conditions: [unknown, ...others] };
    }
    const status = nodeStatus(host, String(host.bootId), host.kubeletHealthy);
    const now = this.store.timestamp();
    const lastTransitionTime =
      isReady(node) === host.kubeletHealthy ? last?.lastTransitionTime : now;
    const ready = { ...status.conditions[0], lastHeartbeatTime: now, lastTransitionTime };
    return { ...node.status, ...status, conditions: [ready, ...others] };
  }

  #tend(pod: Json): void {
    const { deletionGracePeriodSeconds: grace } = pod.metadata;
    const host = this.#hosts.get(pod.spec.nodeName);
    if (!host) return;
    if (grace > 0) this.later(POD_STOP_MS, () => this.#sync(pod));
    else if (pod.status.phase === 'Pending')
      this.later(host.podStartMs ?? POD_START_MS, () => this.#sync(pod));
  }

  #sync({ metadata }: Json): void {
    const pod = this.store.get('pods', metadata.namespace, metadata.name);
    const host = this.#hosts.get(pod?.spec.nodeName);
    if (!host?.up || pod.metadata.uid !== metadata.uid) return;
    if (pod.metadata.deletionTimestamp) remove(this.store, 'pods', pod, 0);
    else if (pod.status.phase === 'Pending' && host.kubeletHealthy) {
      const running = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
      const status = host.pullsFail ? cannotPull(pod.spec.containers) : running;
      if (!isDeepStrictEqual(status, pod.status)) this.store.put('pods', { ...pod, status });
    }
  }
}
