import { hasCode } from '../support/errors.js';
import type { HaltResult } from './results.js';
import type { LockingRun } from './run.js';
import { addHalt, EVERY_HOST } from './state/halts.js';
import { takeLock } from './state/locking.js';

export interface HaltRequest {
  /** That of today's settings, if they can be read. An older wproxy halts only what is named. */
  readonly revision: string | null;
  readonly reason?: string;
  readonly wait?: boolean;
}

/** Stops every revision until `resume`. It needs no lock, so it also stops the run that holds it. */
export async function halt(
  run: LockingRun,
  { revision, reason, wait }: HaltRequest,
): Promise<HaltResult> {
  const stored = await addHalt(run.lock, {
    revisions: revision === null ? [] : [revision],
    host: EVERY_HOST,
    cause: `Halted by ${run.identity}${reason === undefined ? '' : `: ${reason}`}`,
    since: run.clock.date().toISOString(),
    by: 'halt',
  });
  if (wait) await waitUntilFree(run);
  const { holder, renewal } = await run.lock.read();
  const lock = wait || renewal?.lapsed ? null : holder;
  return { command: 'halt', result: 'changed', warnings: [], halt: stored, lock };
}

/** Taking the lock is the one sure way to tell that its holder has ended, or has died. */
async function waitUntilFree(run: LockingRun): Promise<void> {
  const report: LockingRun['report'] = () =>
    run.report({
      type: 'activity',
      text: 'Halted. Waiting for the run to finish the nodes in hand',
    });
  for (;;) {
    try {
      await (await takeLock({ ...run, report })).release();
      return;
    } catch (error) {
      if (!hasCode(error, 'lock-held')) throw error;
    }
  }
}
