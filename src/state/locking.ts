import type { HeldLock } from '../kubernetes/types.js';
import type { LockingRun } from '../rollout/context.js';
import { Deferral, throwIfStopped } from '../support/verdicts.js';

/** Runs `work` under the lock. Waits for a dead holder's lock to expire, and defers if it is alive. */
export async function withLock<T>(
  run: LockingRun,
  work: (lock: HeldLock) => Promise<T>,
): Promise<T> {
  const outcome = await run.lock
    .acquire(run.identity, {
      signal: run.stop,
      onWait: ({ identity }) =>
        run.report({ type: 'activity', text: `Checking whether ${identity} still holds the lock` }),
    })
    .catch((error: unknown) => {
      throwIfStopped(run);
      throw error;
    });
  if ('heldBy' in outcome) {
    const { identity, since } = outcome.heldBy;
    throw new Deferral(
      'lock-held',
      `Another run holds the lock: ${identity}, since ${since}`,
      'Let it finish. wproxy status shows how far it is.',
    );
  }
  try {
    return await work(outcome.held);
  } finally {
    await outcome.held.release();
  }
}
