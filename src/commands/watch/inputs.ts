import { setMaxListeners } from 'node:events';
import type { ClusterReader, ObjectRef } from '../../kubernetes/types.js';
import type { Clock } from '../../support/clock.js';
import { hasCode, messageOf } from '../../support/errors.js';
import { getOrCreate } from '../../support/maps.js';

type Target = ObjectRef | 'windows-nodes';

/** A burst is over after this long without a change. One that never ends is cut off. */
const QUIET_MS = 750;
const LONGEST_BURST_MS = 3000;

/** Watches what one run reads, from before it is read until the next run begins. */
export class Inputs {
  readonly #ended = new AbortController();
  readonly #following = new Map<string, Promise<void>>();
  #changedAt: number | null = null;
  #wake = new AbortController();

  constructor(
    private readonly clock: Clock,
    private readonly onFault: (message: string) => void,
  ) {
    setMaxListeners(0, this.#ended.signal);
  }

  /** Aborts on `close`. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** Resolves once the watch is in place, or has failed to start. */
  follow(cluster: Pick<ClusterReader, 'server' | 'watch'>, target: Target): Promise<void> {
    const key = JSON.stringify([cluster.server, target]);
    return getOrCreate(this.#following, key, () => this.#start(cluster, target));
  }

  /** Waits up to `ms` for a change, and then for the rest of its burst. */
  async changeOrTimeout(ms: number): Promise<void> {
    if (this.#changedAt === null) await this.#sleep(ms);
    const cutOff = this.clock.now() + LONGEST_BURST_MS;
    while (this.#changedAt !== null && !this.ended.aborted) {
      const left = Math.min(this.#changedAt + QUIET_MS, cutOff) - this.clock.now();
      if (left <= 0) return;
      await this.#sleep(left);
    }
  }

  close(): void {
    this.#ended.abort();
    this.#wake.abort();
  }

  #start(cluster: Pick<ClusterReader, 'watch'>, target: Target): Promise<void> {
    return new Promise((resolve) => {
      let state: 'starting' | 'working' | 'failing' = 'starting';
      const onChange = (): void => {
        // The first call only says that the watch is in place, unless a fault came before it.
        if (state !== 'starting') this.#changed();
        state = 'working';
        resolve();
      };
      const onError = (error: unknown): void => {
        // The next run reads the kubeconfig again, and so finds a rotated token.
        if (state === 'working' && hasCode(error, 'api-unauthorized')) this.#changed();
        // If the cluster lacks this kind of object, the run itself reports that.
        else if (!hasCode(error, 'api-not-found')) this.onFault(messageOf(error));
        if (state === 'starting') state = 'failing';
        resolve();
      };
      void cluster.watch(target, { signal: this.ended, onChange, onError }).then(resolve, onError);
    });
  }

  #changed(): void {
    this.#changedAt = this.clock.now();
    this.#wake.abort();
  }

  async #sleep(ms: number): Promise<void> {
    if (this.ended.aborted) return;
    this.#wake = new AbortController();
    await this.clock.sleep(ms, this.#wake.signal).catch(() => undefined);
  }
}
