import type { Halt } from '../../rollout/results.js';
import { abandon, resume } from '../../rollout/resume.js';
import { haltsOf } from '../../rollout/state/halts.js';
import { status } from '../../rollout/status.js';
import type { Handler } from '../context.js';
import { lockOf, newIdentity } from '../locks.js';
import { stoppably } from '../signals.js';
import { Workspace } from '../workspace.js';

export const statusCommand: Handler = (context) =>
  Workspace.use(context, async (workspace) =>
    status({ cluster: await workspace.clusters.own(), lock: await lockOf(workspace) }),
  );

export const resumeCommand: Handler = (context) =>
  Workspace.use(context, async (workspace) => {
    const run = {
      cluster: await workspace.clusters.own(),
      lock: await lockOf(workspace),
      identity: newIdentity(context.env),
      clock: context.clock,
      report: context.terminal.report,
    };
    const { abandon: host, all } = context.flags;
    return stoppably(context, async (stop) =>
      host === undefined
        ? resume({ ...run, stop }, all ? () => true : await haltsOfInventory(workspace))
        : abandon({ ...run, stop }, host),
    );
  });

/** By host, or by revision when the host has left the inventory since. */
async function haltsOfInventory(workspace: Workspace): Promise<(halt: Halt) => boolean> {
  const names = new Set((await workspace.hosts()).map(({ summary }) => summary.name));
  const desired = await workspace.desired().catch(() => null);
  return (halt) =>
    names.has(halt.host) || (desired !== null && haltsOf(desired, [halt]).length > 0);
}
