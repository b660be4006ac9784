import type { Clock } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import { hasCode, toProblem, WproxyError } from '../support/errors.js';

const ATTEMPTS = 3;
const PAUSE_MS = 2000;

/** The host did not answer, or is busy with an earlier call. That call may still take effect. */
export function isTransient(error: unknown): boolean {
  return hasCode(error, 'ssh-unreachable', 'host-no-reply', 'host-busy');
}

/** Tries a few times. Only for calls that are safe to repeat. */
export async function withRetries<T>(clock: Clock, call: () => Promise<T>): Promise<T> {
  const since = clock.now();
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await call();
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (attempt === ATTEMPTS) {
        const { code, message, hint } = toProblem(error);
        const tries = `${ATTEMPTS} tries in ${formatDuration(clock.now() - since)}`;
        throw new WproxyError(code, `${message} (the last of ${tries})`, hint);
      }
      await clock.sleep(PAUSE_MS);
    }
  }
}
