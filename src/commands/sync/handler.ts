import type { Desired } from '../../plan/desired.js';
import type { FleetResult } from '../../results/types.js';
import { previewRollback, rollback } from '../rollback/rollback.js';
import type { Run } from '../../rollout/context.js';
import { sync } from './sync.js';
import type { Handler } from '../../cli/context.js';
import { stoppably } from '../../cli/signals.js';
import { withReadOnlyRun, withRun } from '../../cli/wiring.js';
import { Workspace } from '../../cli/workspace.js';
import { diffCommand } from '../inspect/handler.js';

export const syncCommand: Handler = (context) => {
  if (context.flags.dryRun) return diffCommand(context);
  return Workspace.use(context, (workspace) =>
    stoppably(context, (stop) => syncOnce(workspace, stop)),
  );
};

export async function syncOnce(workspace: Workspace, stop: AbortSignal): Promise<FleetResult> {
  const desired = await workspace.desired();
  return withRun(
    workspace,
    async (run) =>
      sync(await withHooks(workspace, run, desired), desired, () => workspace.desired()),
    stop,
  );
}

export const rollbackCommand: Handler = (context) =>
  Workspace.use(context, async (workspace) => {
    const desired = await workspace.desiredIfReadable();
    if (context.flags.dryRun) {
      return withReadOnlyRun(workspace, (run) => previewRollback(run, desired, context.flags));
    }
    // A rollback runs no hooks itself, but it may first have to finish a turn that a sync began.
    const rollBack = async (run: Run): Promise<FleetResult> =>
      rollback(await withHooks(workspace, run, desired), desired);
    return stoppably(context, (stop) => withRun(workspace, rollBack, stop));
  });

async function withHooks(
  { inventory, context }: Workspace,
  run: Run,
  desired: Desired | null,
): Promise<Run> {
  if (!inventory.hooks) return run;
  const { localHooks } = await import('../../hooks/hooks.js');
  const { path: inventoryPath, secrets } = inventory;
  const options = { ...context, inventoryPath, secrets, desired, runId: run.runId };
  return { ...run, hooks: localHooks(inventory.hooks, options) };
}
