import type { RolloutSettings } from '../../inventory/types.js';
import { revisionOf } from '../../plan/revision.js';
import { halt } from '../halt/halt.js';
import type { HostSummary } from '../../results/types.js';
import { abandon, resume } from '../resume/resume.js';
import type { LockingRun } from '../../rollout/context.js';
import { status } from './status.js';
import { messageOf } from '../../support/errors.js';
import type { Handler } from '../../cli/context.js';
import { lockOf } from '../../cli/locks.js';
import { withRunner } from '../../cli/runner.js';
import { stoppably } from '../../cli/signals.js';
import { Workspace } from '../../cli/workspace.js';

export const statusCommand: Handler = (context) =>
  Workspace.use(context, async (workspace) => {
    const run = { cluster: await workspace.clusters.own(), lock: await lockOf(workspace) };
    const hosts = await hostsOf(workspace).catch((error: unknown) => {
      workspace.warn([`The hosts cannot be listed: ${messageOf(error)}`]);
      return [];
    });
    return status(
      run,
      await revisionNow(workspace),
      hosts.map(({ name }) => name),
    );
  });

export const haltCommand: Handler = (context) =>
  Workspace.use(context, (workspace) =>
    withLockingRun(workspace, async (run) =>
      halt(run, {
        reason: context.flags.reason,
        revision: await revisionNow(workspace),
        ...(context.flags.wait && { waitMs: longestTurnMs(workspace.inventory.rollout) }),
      }),
    ),
  );

export const resumeCommand: Handler = (context) =>
  Workspace.use(context, (workspace) =>
    withLockingRun(workspace, async (run) => {
      const { abandon: host, all } = context.flags;
      if (host !== undefined) return abandon(run, host);
      return resume(run, all ? 'all' : await hostsOf(workspace));
    }),
  );

function withLockingRun<T>(
  workspace: Workspace,
  work: (run: LockingRun) => Promise<T>,
): Promise<T> {
  return stoppably(workspace.context, (stop) => withRunner(workspace, stop, work));
}

/** Restoring a node takes two drains and two restarts. That time is doubled for a margin. */
function longestTurnMs({ drainTimeoutMs, rebootTimeoutMs, settleMs }: RolloutSettings): number {
  return 4 * (drainTimeoutMs + rebootTimeoutMs + settleMs);
}

async function hostsOf(workspace: Workspace): Promise<HostSummary[]> {
  return (await workspace.hosts()).map(({ summary }) => summary);
}

async function revisionNow(workspace: Workspace): Promise<string | null> {
  const desired = await workspace.desiredIfReadable();
  return desired && revisionOf(desired);
}
