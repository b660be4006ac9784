import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { withDeadline } from '../../support/clock.js';
import { formatDuration } from '../../support/duration.js';
import type { ErrorCode } from '../../support/error-codes.js';
import { toProblem, WproxyError } from '../../support/errors.js';
import type { Api } from '../api.js';
import { DaemonSets, listPods, readAgain, type Pod } from '../pods.js';
import type { DrainOptions } from '../types.js';
import { budgetsOver, listBudgets } from './budgets.js';
import { evict, type Eviction, type Obstacle } from './eviction.js';
import { DELETION_PAUSES, EVICTION_PAUSES, pauses } from './pauses.js';
import { Replacements } from './replacements.js';
import { judgePod, PASS_OVER_STUCK_PODS, type Verdict } from './verdicts.js';

const CONCURRENT_EVICTIONS = 16;

type Refused = Exclude<Eviction, { outcome: 'accepted' }>;

export function drainNode(api: Api, node: string, options: DrainOptions): Promise<void> {
  const drain = new Drain(api, node, options);
  const expired = (): Error => drain.timedOut();
  return withDeadline(api.clock, { ms: options.timeoutMs, expired, signal: options.signal }, (s) =>
    drain.run(s),
  );
}

/**
 * Lists the node's pods, judges them all, and removes first those that a budget may refuse, so that
 * a drain which fails has disturbed no other. A last listing proves that the node is empty.
 */
class Drain {
  readonly #daemonSets: DaemonSets;
  readonly #replacements = new Replacements();
  /** Pod UIDs, since a StatefulSet reuses names. */
  readonly #evicted = new Set<string>();
  #obstacles: readonly Obstacle[] = [];
  #progress = '';

  constructor(
    private readonly api: Api,
    private readonly node: string,
    private readonly options: DrainOptions,
  ) {
    this.#daemonSets = new DaemonSets(api);
  }

  async run(signal: AbortSignal): Promise<void> {
    setMaxListeners(0, signal);
    for (;;) {
      const pods = await this.#survey(signal);
      if (pods.length === 0) return;
      const budgets = await listBudgets(this.api, signal);
      const guarded = pods.filter((pod) => budgetsOver(pod, budgets).length > 0);
      for (const group of [guarded, pods.filter((pod) => !guarded.includes(pod))]) {
        await this.#evictAll(group, signal);
        if (this.options.nodeReady) await this.#waitUntilGone(group, signal);
      }
    }
  }

  timedOut(): WproxyError {
    const { fault } = this.api.patience;
    const obstacles = [...this.#obstacles];
    if (obstacles.length === 0) {
      obstacles.push({
        message: 'Its pods could not be listed and evicted in that time',
        hint: 'Raise rollout.drainTimeout.',
      });
    }
    if (fault) obstacles.push(toProblem(fault));
    const summary = `Node ${this.node} was not drained within ${formatDuration(this.options.timeoutMs)}`;
    return failure('drain-timeout', summary, obstacles);
  }

  async #survey(signal: AbortSignal): Promise<Pod[]> {
    const pods = this.#replacements.leaveOut(await listPods(this.api, this.node, signal));
    await this.#daemonSets.lookUp(pods, signal);
    const verdicts = pods.map((pod) => this.#judge(pod));
    const blockers = verdicts.filter((verdict) => typeof verdict === 'object');
    if (blockers.length > 0) {
      throw failure('drain-blocked', `Node ${this.node} cannot be drained`, blockers);
    }
    return pods.filter(
      (pod, index) =>
        verdicts[index] === 'evict' && (this.options.nodeReady || !this.#isLeaving(pod)),
    );
  }

  async #evictAll(pods: readonly Pod[], signal: AbortSignal): Promise<void> {
    const refusals = new Map<Pod, Refused>();
    let pause = (): number => EVICTION_PAUSES.longestMs;
    for (let due = pods.filter((pod) => !this.#isLeaving(pod)); ; due = [...refusals.keys()]) {
      const answers = await pLimit(CONCURRENT_EVICTIONS).map(
        due,
        async (pod) => [pod, await this.#evict(pod, refusals.get(pod), signal)] as const,
      );
      refusals.clear();
      for (const [pod, refusal] of answers) if (refusal) refusals.set(pod, refusal);
      const refused = [...refusals.values()];
      const failed = refused.filter(({ outcome }) => outcome === 'failed');
      if (failed.length > 0) {
        throw failure('drain-failed', `Node ${this.node} could not be drained`, failed);
      }
      this.#waitingFor(refused);
      if (refused.length === 0) return;
      // An eviction has used up a budget, which has room again as soon as the new pod is ready.
      if (refused.length < due.length) pause = pauses(EVICTION_PAUSES);
      const asked = refused.map(({ retryAfterMs = 0 }) => retryAfterMs);
      await this.api.clock.sleep(Math.max(pause(), ...asked), signal);
    }
  }

  /** Null once the pod is leaving. */
  async #evict(pod: Pod, last: Refused | undefined, signal: AbortSignal): Promise<Refused | null> {
    if (last?.outcome === 'delayed') {
      const now = await readAgain(this.api, pod, signal);
      if (!now || now.terminating) return null;
    }
    // `signal` aborts a few microtasks after the caller's signal, so check the caller's too.
    this.options.signal.throwIfAborted();
    const eviction = await evict(this.api, pod, signal);
    if (eviction.outcome !== 'accepted') return eviction;
    this.#evicted.add(pod.uid);
    return null;
  }

  /** All have to go, so one read after each pause is enough. The pods take turns. */
  async #waitUntilGone(pods: readonly Pod[], signal: AbortSignal): Promise<void> {
    const queue = [...pods];
    const pause = pauses(DELETION_PAUSES);
    for (let pod = queue.shift(); pod; pod = queue.shift()) {
      const now = await readAgain(this.api, pod, signal);
      if (!now || this.#judge(now) === 'stay') continue;
      queue.push(pod);
      this.#waitingFor(pods.filter((each) => queue.includes(each)).map(stillTerminating));
      await this.api.clock.sleep(pause(), signal);
    }
    this.#waitingFor([]);
  }

  #judge(pod: Pod): Verdict {
    const facts = { daemonSetExists: this.#daemonSets.owns(pod), now: this.api.clock.date() };
    return judgePod(pod, this.options, facts);
  }

  #isLeaving(pod: Pod): boolean {
    return pod.terminating || this.#evicted.has(pod.uid);
  }

  #waitingFor(obstacles: readonly Obstacle[]): void {
    this.#obstacles = obstacles;
    const [first, ...others] = obstacles;
    if (!first) return;
    const progress = first.message + (others.length > 0 ? ` (and ${others.length} more)` : '');
    if (progress !== this.#progress) this.options.onProgress(progress);
    this.#progress = progress;
  }
}

function stillTerminating({ id }: Pod): Obstacle {
  return {
    message: `Pod ${id} is still terminating`,
    hint: `Check the pod's grace period and finalizers, or raise rollout.drainTimeout. ${PASS_OVER_STUCK_PODS}`,
  };
}

function failure(code: ErrorCode, summary: string, obstacles: readonly Obstacle[]): WproxyError {
  const message = [summary, ...obstacles.map((obstacle) => obstacle.message)].join('. ');
  return new WproxyError(code, message, [...new Set(obstacles.map(({ hint }) => hint))].join(' '));
}
