import type { Revision } from '../../plan/revision.js';
import { hasCode } from '../../support/errors.js';
import { recordCommand } from '../../history/summary.js';
import type { HaltResult } from '../../results/types.js';
import type { LockingRun } from '../../rollout/context.js';
import { addHalt, EVERY_HOST } from '../../state/halts.js';
import { withLock } from '../../state/locking.js';

export interface HaltRequest {
  /** The desired revision, for the record. Null if the source cannot be read. */
  readonly revision: Revision | null;
  readonly reason?: string;
  /** How long to wait at most for the run that is under way. Absent for no waiting. */
  readonly waitMs?: number;
}

/** Stops every revision until `resume`. It needs no lock, so it also stops the run that holds it. */
export async function halt(
  run: LockingRun,
  { revision, reason, waitMs }: HaltRequest,
): Promise<HaltResult> {
  const given = {
    host: EVERY_HOST,
    cause: `Halted by ${run.identity}${reason === undefined ? '' : `: ${reason}`}`,
    since: run.clock.date().toISOString(),
    by: 'halt',
  } as const;
  const { halt: stored } = await addHalt(run.lock, revision ? [revision] : [], given);
  run.report({ type: 'halted', halt: stored });
  const warnings = await recordCommand({ ...run, reason }, 'halt', { revision: revision?.name });
  const result = { command: 'halt', result: 'changed', halt: stored, warnings } as const;
  if (waitMs !== undefined) {
    await waitUntilFree(run, run.clock.now() + waitMs);
    return { ...result, lock: null };
  }
  const { holder, renewal } = await run.lock.read();
  return { ...result, lock: renewal?.lapsed ? null : holder };
}

/** Taking the lock is the one sure way to tell that its holder has ended, or has died. */
async function waitUntilFree(run: LockingRun, deadline: number): Promise<void> {
  const report: LockingRun['report'] = () =>
    run.report({
      type: 'activity',
      text: 'Halted. Waiting for the run to finish the nodes in progress',
    });
  for (;;) {
    try {
      await withLock({ ...run, report }, () => Promise.resolve());
      return;
    } catch (error) {
      if (!hasCode(error, 'lock-held') || run.clock.now() > deadline) throw error;
    }
  }
}
