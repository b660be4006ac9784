import type { FleetResult } from '../../rollout/results.js';
import { rollback } from '../../rollout/rollback.js';
import { sync } from '../../rollout/sync.js';
import { messageOf } from '../../support/errors.js';
import type { Handler } from '../context.js';
import { stoppably } from '../signals.js';
import { withRun } from '../wiring.js';
import { Workspace } from '../workspace.js';
import { diffCommand } from './inspect.js';

export const syncCommand: Handler = (context) => {
  if (context.flags.dryRun) return diffCommand(context);
  return Workspace.use(context, (workspace) =>
    stoppably(context, (stop) => syncOnce(workspace, stop)),
  );
};

export async function syncOnce(workspace: Workspace, stop: AbortSignal): Promise<FleetResult> {
  const desired = await workspace.desired();
  return withRun(workspace, (run) => sync(run, desired, () => workspace.desired()), stop);
}

export const rollbackCommand: Handler = (context) =>
  Workspace.use(context, async (workspace) => {
    // A broken source may be the very reason for rolling back.
    const desired = await workspace.desired().catch((error: unknown) => {
      workspace.warn([`The desired settings cannot be read: ${messageOf(error)}`]);
      return null;
    });
    return stoppably(context, (stop) => withRun(workspace, (run) => rollback(run, desired), stop));
  });
