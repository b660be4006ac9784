import type { Handler } from '../../cli/context.js';
import { stoppably } from '../../cli/signals.js';
import { withHooks, withReadOnlyRun, withRun } from '../../cli/wiring.js';
import { Workspace } from '../../cli/workspace.js';
import type { FleetResult } from '../../results/types.js';
import type { Run } from '../../rollout/context.js';
import { previewRollback, rollback } from './rollback.js';

export const rollbackCommand: Handler = (context) =>
  Workspace.use(context, async (workspace) => {
    const desired = await workspace.desiredIfReadable();
    if (context.flags.dryRun) {
      return withReadOnlyRun(workspace, (run) => previewRollback(run, desired, context.flags));
    }
    // A rollback may first have to finish a turn that a sync began. A missing hook must not stop it.
    const rollBack = async (run: Run): Promise<FleetResult> => {
      const hooked = await withHooks(workspace, run, desired);
      const isUsable = await hooked.hooks?.check().then(
        () => true,
        () => false,
      );
      return rollback(isUsable ? hooked : run, desired);
    };
    return stoppably(context, (stop) => withRun(workspace, rollBack, stop));
  });
