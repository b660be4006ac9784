import { resume } from '../../rollout/resume.js';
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
    return stoppably(context, (stop) => resume({ ...run, stop }, context.flags.abandon));
  });
