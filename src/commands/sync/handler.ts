import type { FleetResult } from '../../results/types.js';
import { sync } from './sync.js';
import type { Handler } from '../../cli/context.js';
import { stoppably } from '../../cli/signals.js';
import { withHooks, withRun } from '../../cli/wiring.js';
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
