import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Notifier } from '../notify/notifier.js';
import { clusterLabel } from '../results/heading.js';
import type { LockingRun } from '../rollout/context.js';
import { archiveOf, lockOf } from './locks.js';
import type { Workspace } from './workspace.js';

/** Gives a command that changes something its identity, its lock, and the listeners to its events. */
export async function withRunner<T>(
  workspace: Workspace,
  stop: AbortSignal,
  work: (run: LockingRun) => Promise<T>,
): Promise<T> {
  const { env, flags, clock, terminal } = workspace.context;
  const cluster = await workspace.clusters.own();
  const notifier = await notifierOf(workspace, clusterLabel(workspace.inventory, cluster?.server));
  // Containers often share a user, a host name and a process id, so the run needs its own id.
  const runId = randomBytes(6).toString('hex');
  const user = env.USER ?? env.LOGNAME ?? env.USERNAME ?? 'wproxy';
  try {
    return await work({
      cluster,
      lock: await lockOf(workspace),
      archive: await archiveOf(workspace),
      runId,
      identity: `${user}@${hostname()} (pid ${process.pid}, run ${runId})`,
      reason: flags.reason,
      stop,
      clock,
      report(event) {
        terminal.report(event);
        notifier?.hear(event);
      },
    });
  } finally {
    workspace.warn((await notifier?.finish()) ?? []);
  }
}

async function notifierOf(
  { inventory, context }: Workspace,
  cluster: string,
): Promise<Notifier | null> {
  const { webhook } = inventory;
  if (!webhook) return null;
  const [{ Notifier }, { postJson }] = await Promise.all([
    import('../notify/notifier.js'),
    import('../notify/webhook.js'),
  ]);
  return new Notifier(cluster, (notification) => postJson(webhook, notification, context));
}
