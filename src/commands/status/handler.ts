import type { Handler } from '../../cli/context.js';
import { lockOf } from '../../cli/locks.js';
import { Workspace } from '../../cli/workspace.js';
import { messageOf } from '../../support/errors.js';
import { status } from './status.js';

export const statusCommand: Handler = (context) =>
  Workspace.use(context, async (workspace) => {
    const { inventory, clusters } = workspace;
    const run = {
      inventory,
      clock: context.clock,
      cluster: await clusters.own(),
      lock: await lockOf(workspace),
    };
    const hosts = await workspace.hosts().catch((error: unknown) => {
      workspace.warn([`The hosts cannot be listed: ${messageOf(error)}`]);
      return [];
    });
    return status(
      run,
      await workspace.revisionIfReadable(),
      hosts.map(({ summary }) => summary),
    );
  });
