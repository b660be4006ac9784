import type { HeldLock } from '../kubernetes/types.js';
import { Deferral, type LockingRun, throwIfStopped } from '../rollout/context.js';

/** Takes the lock. Waits for a dead holder's lock to expire, and defers if the holder is alive. */
export async function takeLock(run: LockingRun): Promise<HeldLock> {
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
  if ('held' in outcome) return outcome.held;
  const { identity, since } = outcome.heldBy;
  throw new Deferral(
    'lock-held',
    `Another run holds the lock: ${identity}, since ${since}`,
    'Let it finish. wproxy status shows how far it is.',
  );
}
