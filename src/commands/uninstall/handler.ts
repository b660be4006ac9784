import { uninstall, type UninstallRun } from './uninstall.js';
import type { Handler } from '../../cli/context.js';
import { withRunner } from '../../cli/runner.js';
import { stoppably } from '../../cli/signals.js';
import { withHosts } from '../../cli/wiring.js';
import { Workspace } from '../../cli/workspace.js';

export const uninstallCommand: Handler = (context) =>
  Workspace.use(context, (workspace) =>
    stoppably(context, (stop) => {
      const { flags, terminal } = context;
      // Uninstalling cannot be undone and is never scheduled, so without a terminal it needs --yes.
      const confirm: UninstallRun['confirm'] = async (question, plan) =>
        flags.yes === true ||
        (terminal.canAsk && terminal.confirm(question, workspace.withWarnings(plan), stop));
      const common = { inventory: workspace.inventory, parallel: flags.parallel, confirm };
      // `read`, so that uninstalling records no new host key.
      return withHosts(workspace, 'read', (members) =>
        withRunner(workspace, stop, (runner) => uninstall({ ...members, ...runner, ...common })),
      );
    }),
  );
