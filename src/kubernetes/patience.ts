import type { Clock } from '../support/clock.js';
import { hasCode } from '../support/errors.js';
import { ApiRefusal, LoginLapse, retryAfterMs } from './api-errors.js';

/** Outlasts a minute without the server, plus a request that was sent just before its return. */
const PATIENCE_MS = 120_000;
/** For a server that has never answered, or has been silent for all of `PATIENCE_MS`. */
const BRIEF_PATIENCE_MS = 5000;
/** A server that has just started refuses everyone until it has loaded the roles. */
const WARM_UP_MS = 10_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 4000;
const CONFLICT_PAUSE_MS = 50;

export interface RetryOptions {
  readonly signal?: AbortSignal;
  /** When to give up, by the clock's `now`, in place of the usual two minutes. */
  readonly until?: number;
}

/** The retry policy. All calls to one server share it, so their waits for an outage do not add up. */
export class Patience {
  /** The latest failure that may pass. Null once a request has succeeded. */
  fault: unknown = null;
  /** Null while the server answers. */
  #silentSince: number | null;
  #lastSilentAt = -Infinity;
  #loggedIn = false;

  constructor(
    private readonly clock: Clock,
    awaitsFirstAnswer: boolean,
  ) {
    this.#silentSince = awaitsFirstAnswer ? null : -Infinity;
  }

  succeeded(): void {
    this.fault = this.#silentSince = null;
    this.#loggedIn = true;
  }

  failed(error: unknown): void {
    if (this.mayPass(error)) this.fault = error;
    const answered = error instanceof ApiRefusal && (error.status ?? error.retryAfterMs > 0);
    if (answered && !this.#lostLogin(error)) {
      this.#silentSince = null;
    } else {
      this.#lastSilentAt = this.clock.now();
      this.#silentSince ??= this.#lastSilentAt;
    }
  }

  mayPass(error: unknown): boolean {
    if (hasCode(error, 'api-unavailable', 'api-conflict') || this.#lostLogin(error)) return true;
    return hasCode(error, 'api-forbidden') && this.clock.now() - this.#lastSilentAt < WARM_UP_MS;
  }

  /** A conflict is tried again too, so work that writes must read first. */
  async retrying<T>(work: () => Promise<T>, { signal, until }: RetryOptions): Promise<T> {
    const started = this.clock.now();
    for (let retries = 0; ; retries++) {
      try {
        return await work();
      } catch (error) {
        if (!this.mayPass(error)) throw error;
        const pause = pauseAfter(error, retries);
        const late = this.clock.now() + pause > (until ?? this.#deadline(started));
        // One request that hangs can use up a brief patience.
        if (late && (retries > 0 || retryAfterMs(error) > 0)) throw error;
        await this.clock.sleep(pause, signal);
      }
    }
  }

  /** The server also answers 401 while the service that checks its tokens is down. */
  #lostLogin(error: unknown): boolean {
    return error instanceof LoginLapse || (this.#loggedIn && hasCode(error, 'api-unauthorized'));
  }

  #deadline(started: number): number {
    const since = Math.min(started, this.#silentSince ?? started);
    return Math.max(since + PATIENCE_MS, started + BRIEF_PATIENCE_MS);
  }
}

function pauseAfter(error: unknown, retries: number): number {
  const pause = hasCode(error, 'api-conflict')
    ? CONFLICT_PAUSE_MS * retries
    : FIRST_PAUSE_MS * 2 ** retries;
  return retryAfterMs(error) || Math.min(pause, LONGEST_PAUSE_MS);
}
