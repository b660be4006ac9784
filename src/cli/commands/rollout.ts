import type { FleetResult } from '../../rollout/results.js';
import { previewRollback, rollback } from '../../rollout/rollback.js';
import { sync } from '../../rollout/sync.js';
import type { Handler } from '../context.js';
import { stoppably } from '../signals.js';
import { withReadOnlyRun, withRun } from '../wiring.js';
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
    const desired = await workspace.desiredIfReadable();
    if (context.flags.dryRun)
      return withReadOnlyRun(workspace, (run) => previewRollback(run, desired));
    return stoppably(context, (stop) => withRun(workspace, (run) => rollback(run, desired), stop));
  });
