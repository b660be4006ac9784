import { setTimeout as delay } from 'node:timers/promises';

export interface Clock {
  /** Monotonic milliseconds: the only time that deadlines and the lock rely on. */
  now(): number;
  /** Wall-clock time, for maintenance windows and for people to read. */
  date(): Date;
  /** Rejects with the signal's reason once it aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: () => performance.now(),
  date: () => new Date(),
  async sleep(ms, signal) {
    try {
      await delay(ms, undefined, { signal });
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    }
  },
};

export interface Deadline {
  readonly ms: number;
  /** Makes the error to throw when time runs out. */
  readonly expired: () => Error;
  readonly signal?: AbortSignal;
}

/** Runs `work`. Rejects at the deadline or when the signal aborts, even if `work` goes on. */
export async function withDeadline<T>(
  clock: Pick<Clock, 'sleep'>,
  { ms, expired, signal }: Deadline,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const timer = new AbortController();
  const worker = new AbortController();
  const forward = (): void => timer.abort(signal?.reason);
  signal?.addEventListener('abort', forward);
  let finished = false;
  const cutShort = clock
    .sleep(ms, timer.signal)
    .then(expired, (reason: unknown) => reason)
    .then((reason): never => {
      // Deferred, so that our reason wins the race against whatever the aborted work throws.
      if (!finished) queueMicrotask(() => worker.abort(reason));
      throw reason;
    });
  cutShort.catch(() => undefined);
  try {
    return await Promise.race([cutShort, work(worker.signal)]);
  } finally {
    finished = true;
    signal?.removeEventListener('abort', forward);
    timer.abort(null);
  }
}
