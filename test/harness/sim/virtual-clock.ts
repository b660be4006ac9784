import { setImmediate as nextTick } from 'node:timers/promises';
import type { Clock } from '../../../src/support/clock.js';

interface Timer {
  at: number;
  fire: () => void;
}

const A_VIRTUAL_DAY = 24 * 3600_000;

/** Time that jumps to the next sleeper whenever nothing else can run, so that hours take no time. */
export class VirtualClock implements Clock {
  #now = 0;
  #wallOffset = 0;
  /** Soonest first; those due together in the order they were set. */
  readonly #timers: Timer[] = [];

  constructor(readonly start = new Date('2030-01-07T12:00:00Z')) {}

  now() {
    return this.#now;
  }

  date() {
    return new Date(this.start.getTime() + this.#now + this.#wallOffset);
  }

  /** Sets the wall clock forward or back. Monotonic time and the timers are not affected. */
  jump(ms: number) {
    this.#wallOffset += ms;
  }

  sleep(ms: number, signal?: AbortSignal) {
    return new Promise<void>((resolve, reject) => {
      signal?.throwIfAborted();
      const cancel = () => {
        this.#timers.splice(this.#timers.indexOf(timer), 1);
        reject(signal?.reason);
      };
      const timer = {
        at: this.#now + Math.max(0, ms),
        fire: () => {
          signal?.removeEventListener('abort', cancel);
          resolve();
        },
      };
      signal?.addEventListener('abort', cancel, { once: true });
      this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    });
  }

  /** Advances time until `work` settles. Fails rather than hangs if it never would. */
  async run<T>(work: Promise<T>): Promise<T> {
    let settled = false;
    const done = () => (settled = true);
    work.then(done, done);
    const limit = this.#now + A_VIRTUAL_DAY;
    for (await nextTick(); !settled; await nextTick()) {
      const timer = this.#timers.shift();
      if (!timer) throw new Error('Waiting for ever: no timer is left to fire');
      if (timer.at > limit) throw new Error('Still not done after a day of virtual time');
      this.#now = timer.at;
      timer.fire();
    }
    return work;
  }

  advance(ms: number) {
    return this.run(this.sleep(ms));
  }
}
