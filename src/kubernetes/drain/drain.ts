import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { withDeadline } from '../../support/clock.js';
import { formatDuration } from '../../support/duration.js';
import type { ErrorCode } from '../../support/error-codes.js';
import { hasCode, toProblem, WproxyError } from '../../support/errors.js';
import { retryAfterMs } from '../api-errors.js';
import type { Api } from '../api.js';
import { evict, type Eviction, type Obstacle } from './eviction.js';
import { DaemonSets, listPods, type Pod } from '../pods.js';
import { Replacements } from './replacements.js';
import type { DrainOptions } from '../types.js';
import { judgePod, PASS_OVER_STUCK_PODS } from './verdicts.js';

/**
 * The pause between listings starts short, for pods that stop quickly, and doubles to `POLL_MS`.
 */
const FIRST_POLL_MS = 125;
const POLL_MS = 500;
const EVICTION_RETRY_MS = 2000;
const CONCURRENT_EVICTIONS = 16;

export function drainNode(api: Api, node: string, options: DrainOptions): Promise<void> {
  const drain = new Drain(api, node, options);
  const expired = (): Error => drain.timedOut();
  return withDeadline(api.clock, { ms: options.timeoutMs, expired, signal: options.signal }, (s) =>
    drain.run(s),
  );
}

/**
 * Works in rounds: list the node's pods, judge them all, then evict those that are due. One listing
 * serves every pod, shows those that arrive late, and is the proof that the drain is complete.
 */
class Drain {
  readonly #daemonSets: DaemonSets;
  readonly #replacements = new Replacements();
  /** By pod UID, since a StatefulSet reuses names. */
  readonly #attempts = new Map<string, { retryAt: number; eviction: Eviction }>();
  #remaining: readonly Pod[] = [];
  #outage: Obstacle | null = null;
  #pause = FIRST_POLL_MS / 2;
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
    while (!(await this.#round(signal))) await this.api.clock.sleep(this.#pause, signal);
  }

  timedOut(): WproxyError {
    const obstacles = this.#remaining.map((pod) => this.#obstacle(pod));
    if (this.#outage) obstacles.push(this.#outage);
    if (obstacles.length === 0) {
      obstacles.push({
        message: 'Its pods could not be listed in that time',
        hint: 'Raise rollout.drainTimeout.',
      });
    }
    const summary = `Node ${this.node} was not drained within ${formatDuration(this.options.timeoutMs)}`;
    return failure('drain-timeout', summary, obstacles);
  }

  /** Whether nothing was left to evict. */
  async #round(signal: AbortSignal): Promise<boolean> {
    try {
      this.#remaining = await this.#survey(signal);
      this.#outage = null;
      this.#pause = Math.min(this.#pause * 2, POLL_MS);
      if (this.#remaining.length === 0) return true;
      await this.#evictDue(signal);
      this.#reportProgress();
    } catch (error) {
      if (!hasCode(error, 'api-unavailable')) throw error;
      this.#outage = toProblem(error);
      this.#pause = Math.max(POLL_MS, retryAfterMs(error));
    }
    return false;
  }

  async #survey(signal: AbortSignal): Promise<Pod[]> {
    const pods = this.#replacements.leaveOut(await listPods(this.api, this.node, signal));
    await this.#daemonSets.lookUp(pods, signal);
    const now = this.api.clock.date();
    const verdicts = pods.map((pod) =>
      judgePod(pod, this.options, { daemonSetExists: this.#daemonSets.owns(pod), now }),
    );
    const blockers = verdicts.filter((verdict) => typeof verdict === 'object');
    if (blockers.length > 0) {
      throw failure('drain-blocked', `Node ${this.node} cannot be drained`, blockers);
    }
    return pods.filter(
      (pod, index) =>
        verdicts[index] === 'evict' && (this.options.nodeReady || !this.#isLeaving(pod)),
    );
  }

  async #evictDue(signal: AbortSignal): Promise<void> {
    const { clock } = this.api;
    const due = this.#remaining.filter((pod) => {
      const retryAt = this.#attempts.get(pod.uid)?.retryAt ?? -Infinity;
      return !this.#isLeaving(pod) && clock.now() >= retryAt;
    });
    const evictions = await pLimit(CONCURRENT_EVICTIONS).map(due, async (pod) => {
      // `signal` aborts a few microtasks after the caller's signal, so check the caller's too.
      this.options.signal.throwIfAborted();
      const eviction = await evict(this.api, pod, signal);
      const asked = eviction.outcome === 'accepted' ? 0 : (eviction.retryAfterMs ?? 0);
      const retryAt = clock.now() + Math.max(EVICTION_RETRY_MS, asked);
      this.#attempts.set(pod.uid, { retryAt, eviction });
      return eviction;
    });
    const failed = evictions.flatMap((each) => (each.outcome === 'failed' ? [each] : []));
    if (failed.length > 0) {
      throw failure('drain-failed', `Node ${this.node} could not be drained`, failed);
    }
  }

  #isLeaving(pod: Pod): boolean {
    return pod.terminating || this.#attempts.get(pod.uid)?.eviction.outcome === 'accepted';
  }

  #obstacle(pod: Pod): Obstacle {
    if (this.#isLeaving(pod)) {
      return {
        message: `Pod ${pod.id} is still terminating`,
        hint: `Check the pod's grace period and finalizers, or raise rollout.drainTimeout. ${PASS_OVER_STUCK_PODS}`,
      };
    }
    const eviction = this.#attempts.get(pod.uid)?.eviction;
    return eviction && eviction.outcome !== 'accepted'
      ? eviction
      : { message: `Pod ${pod.id} is not evicted yet`, hint: 'Raise rollout.drainTimeout.' };
  }

  #reportProgress(): void {
    const pod = this.#remaining.find((each) => !this.#isLeaving(each)) ?? this.#remaining[0];
    if (!pod) return;
    const others = this.#remaining.length - 1;
    const progress = this.#obstacle(pod).message + (others > 0 ? ` (and ${others} more)` : '');
    if (progress !== this.#progress) this.options.onProgress(progress);
    this.#progress = progress;
  }
}

function failure(code: ErrorCode, summary: string, obstacles: readonly Obstacle[]): WproxyError {
  const message = [summary, ...obstacles.map((obstacle) => obstacle.message)].join('. ');
  return new WproxyError(code, message, [...new Set(obstacles.map(({ hint }) => hint))].join(' '));
}
