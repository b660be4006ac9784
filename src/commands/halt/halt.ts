import type { LockHolder } from '../../kubernetes/types.js';
import { hasCode } from '../../support/errors.js';
import { ignoresHalts } from '../../rollout/halt-rules.js';
import { recordCommand } from '../../history/summary.js';
import type { HaltResult } from '../../results/types.js';
import type { LockingRun } from '../../rollout/context.js';
import { addHalt, EVERY_HOST } from '../../state/halts.js';
import { takeLock } from '../../state/locking.js';

export interface HaltRequest {
  /**
   * The desired revision, or null if the source cannot be read. An older wproxy obeys a halt only
   * for the revisions that it lists.
   */
  readonly revision: string | null;
  readonly reason?: string;
  /** How long to wait at most for the run that is under way. Absent for no waiting. */
  readonly waitMs?: number;
}

/** Stops every revision until `resume`. It needs no lock, so it also stops the run that holds it. */
export async function halt(
  run: LockingRun,
  { revision, reason, waitMs }: HaltRequest,
): Promise<HaltResult> {
  const stored = await addHalt(run.lock, {
    revisions: revision === null ? [] : [revision],
    host: EVERY_HOST,
    cause: `Halted by ${run.identity}${reason === undefined ? '' : `: ${reason}`}`,
    since: run.clock.date().toISOString(),
    by: 'halt',
  });
  run.report({ type: 'halted', halt: stored });
  const warnings = await recordCommand({ ...run, reason }, 'halt', { revision });
  const result = { command: 'halt', result: 'changed', halt: stored } as const;
  const { holder, renewal } = await run.lock.read();
  const lock = renewal?.lapsed ? null : holder;
  const warning = lock && ignoresHalts(lock.identity) ? olderRunWarning(lock) : null;
  if (waitMs === undefined) return { ...result, warnings: warnings.concat(warning ?? []), lock };

  if (warning !== null) run.report({ type: 'notice', text: warning });
  await waitUntilFree(run, run.clock.now() + waitMs);
  // Outside Kubernetes, an older run overwrites the notes with those that it began with.
  if (warning !== null) await addHalt(run.lock, stored);
  return { ...result, warnings, lock: null };
}

function olderRunWarning({ identity }: LockHolder): string {
  return (
    `The run of ${identity} is an older wproxy, which ignores this halt and may erase ` +
    'it. Stop that run with Ctrl-C or SIGTERM, and then run wproxy halt again.'
  );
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
      await (await takeLock({ ...run, report })).release();
      return;
    } catch (error) {
      if (!hasCode(error, 'lock-held') || run.clock.now() > deadline) throw error;
    }
  }
}
