import type { Handler } from '../../cli/context.js';
import { withRunner } from '../../cli/runner.js';
import { stoppably } from '../../cli/signals.js';
import { Workspace } from '../../cli/workspace.js';
import { abandon, resume } from './resume.js';

export const resumeCommand: Handler = (context) =>
  Workspace.use(context, (workspace) =>
    stoppably(context, (stop) =>
      withRunner(workspace, stop, async (run) => {
        const { abandon: host, all } = context.flags;
        if (all && host === undefined) return resume(run, 'all');
        const hosts = (await workspace.hosts()).map(({ summary }) => summary);
        return host === undefined ? resume(run, hosts) : abandon(run, host, hosts);
      }),
    ),
  );
