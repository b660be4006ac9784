import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { LockingRun } from '../rollout/context.js';
import { archiveOf, lockOf } from './locks.js';
import { notifierOf } from './telling.js';
import type { Workspace } from './workspace.js';

/** Gives a command that changes something its identity, its lock, and the listeners to its events. */
export async function withRunner<T>(
  workspace: Workspace,
  stop: AbortSignal,
  work: (run: LockingRun) => Promise<T>,
): Promise<T> {
  const { env, flags, clock, terminal } = workspace.context;
  const cluster = await workspace.clusters.own();
  const notifier = await notifierOf(workspace.context, workspace);
  // The id tells apart the runs of one user on one machine, in the lock and in each turn's record.
  const runId = randomBytes(6).toString('hex');
  const user = env.USER ?? env.LOGNAME ?? env.USERNAME ?? 'wproxy';
  try {
    return await work({
      cluster,
      lock: await lockOf(workspace),
      machines: workspace.machines,
      archive: await archiveOf(workspace),
      runId,
      identity: `${user}@${hostname()} (run ${runId})`,
      reason: flags.reason,
      stop,
      clock,
      report(event) {
        terminal.report(event);
        notifier.hear(event);
      },
    });
  } finally {
    workspace.warn(await notifier.finish());
  }
}
