import pLimit from 'p-limit';
import type { Api, ApiAccess } from '../fleet/api.js';
import { cannotPull, nodeStatus } from '../fleet/objects.js';
import type { Machine } from './machine.js';
import { list, must, pathOf, watch, type Resource } from './resources.js';

const PODS = '/api/v1/pods';
const NODES = '/api/v1/nodes';

// As the real kubelet: it compares often, and posts when something differs or after a long quiet.
const COMPARE_EVERY_MS = 10_000;
const POST_EVERY_MS = 5 * 60_000;

/** Does for each machine what its kubelet would, and records what happens to its Node. */
export class Kubelets {
  readonly #stopped = new AbortController();
  readonly #inTurn = pLimit(1);
  readonly #cordoned = new Set<string>();
  readonly #lastPost = new Map<Machine, number>();
  /** The last boot that each Node showed as Ready. */
  readonly #readyAt = new Map<Machine, number>();
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly api: Api,
    private readonly machines: ReadonlyMap<string, Machine>,
  ) {}

  start(access: ApiAccess): void {
    const { signal } = this.#stopped;
    void watch(access, PODS, signal, (pod) => void this.#tend(pod).catch(console.error));
    void watch(access, NODES, signal, (node) => this.#noteCordon(node));
    this.#timer = setInterval(() => void this.sync(), COMPARE_EVERY_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#stopped.abort();
  }

  /** Takes every machine's present boot as reported, as it is in a new fleet. */
  reset(): void {
    for (const machine of this.machines.values()) {
      this.#readyAt.set(machine, machine.bootId);
      this.#lastPost.set(machine, performance.now());
    }
  }

  /** Brings every Node and pod up to date. A failure is made good by the next round. */
  async sync(): Promise<void> {
    await this.#inTurn(async () => {
      for (const node of await list(this.api, NODES)) await this.#post(node);
      for (const pod of await list(this.api, PODS)) await this.#tend(pod);
    }).catch(console.error);
  }

  async #post(node: Resource): Promise<void> {
    const machine = this.machines.get(node.metadata.name);
    const health = machine && healthOf(machine);
    if (!machine || !health) return;
    const { bootId } = machine;
    const ready = health === 'ready';
    const shown = node.status?.conditions?.find(({ type }) => type === 'Ready')?.status;
    const isCurrent =
      node.status?.nodeInfo?.bootID === String(bootId) && (shown === 'True') === ready;
    const quietFor = performance.now() - (this.#lastPost.get(machine) ?? 0);
    if (isCurrent && quietFor < POST_EVERY_MS) return;

    // Recorded first, so that nothing that reacts to the post can appear before it in the log.
    if (ready && this.#readyAt.get(machine) !== bootId) {
      this.#readyAt.set(machine, bootId);
      machine.record('ready');
    }
    const own = nodeStatus(machine.host, String(bootId), ready);
    // Other conditions are a test's. The version keeps one that was set meanwhile from being lost.
    const others = node.status?.conditions?.filter(({ type }) => type !== 'Ready') ?? [];
    const status = { ...own, conditions: [...own.conditions, ...others] };
    const metadata = { resourceVersion: node.metadata.resourceVersion };
    await must(this.api('PATCH', `${pathOf(NODES, node)}/status`, { metadata, status }), 404, 409);
    this.#lastPost.set(machine, performance.now());
  }

  async #tend(pod: Resource): Promise<void> {
    const machine = this.machines.get(pod.spec?.nodeName ?? '');
    const health = machine && healthOf(machine);
    const path = pathOf(PODS, pod);
    const { uid, deletionTimestamp } = pod.metadata;
    if (health && deletionTimestamp) {
      const now = { gracePeriodSeconds: 0, preconditions: { uid } };
      await must(this.api('DELETE', path, now), 404, 409);
    } else if (health === 'ready' && pod.status?.phase === 'Pending') {
      // With the version that we saw, so that a status set by a test meanwhile is not overwritten.
      const { resourceVersion } = pod.metadata;
      const pullsFail = machine && kubeletHolds(machine, machine.misbehaviour.pullsFailWhenHolding);
      const status = pullsFail ? cannotPull(pod.spec?.containers) : runningStatus(pod);
      const patch = { metadata: { resourceVersion }, status };
      await must(this.api('PATCH', `${path}/status`, patch), 404, 409);
    }
  }

  #noteCordon({ metadata: { name, uid }, spec }: Resource): void {
    const cordoned = spec?.unschedulable === true;
    if (cordoned === this.#cordoned.has(uid)) return;
    if (cordoned) this.#cordoned.add(uid);
    else this.#cordoned.delete(uid);
    this.machines.get(name)?.record(cordoned ? 'cordon' : 'uncordon');
  }
}

/** Nothing while no kubelet runs: then the Node keeps what it last showed. */
function healthOf(machine: Machine): 'ready' | 'not-ready' | undefined {
  if (!machine.isUp || !machine.environmentOf('kubelet')) return undefined;
  return kubeletHolds(machine, machine.misbehaviour.notReadyWhenHolding) ? 'not-ready' : 'ready';
}

function kubeletHolds(machine: Machine, text: string | undefined) {
  const values = Object.values(machine.environmentOf('kubelet') ?? {});
  return !!text && values.some((value) => value.includes(text));
}

function runningStatus(pod: Resource) {
  const startedAt = new Date().toISOString();
  const conditions = ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready'];
  return {
    phase: 'Running',
    startTime: startedAt,
    conditions: conditions.map((type) => ({ type, status: 'True', lastTransitionTime: startedAt })),
    containerStatuses: pod.spec?.containers?.map(({ name, image }) => ({
      name,
      image,
      ready: true,
      state: { running: { startedAt } },
    })),
  };
}
