import type { Handler } from '../../cli/context.js';
import { withRunner } from '../../cli/runner.js';
import { stoppably } from '../../cli/signals.js';
import { Workspace } from '../../cli/workspace.js';
import type { RolloutSettings } from '../../inventory/types.js';
import { halt } from './halt.js';

export const haltCommand: Handler = (context) =>
  Workspace.use(context, (workspace) =>
    stoppably(context, (stop) =>
      withRunner(workspace, stop, async (run) =>
        halt(run, {
          reason: context.flags.reason,
          revision: await workspace.revisionIfReadable(),
          ...(context.flags.wait && { waitMs: longestTurnMs(workspace.inventory.rollout) }),
        }),
      ),
    ),
  );

/** Restoring a node takes two drains and two restarts. That time is doubled for a margin. */
function longestTurnMs({ drainTimeoutMs, rebootTimeoutMs, settleMs }: RolloutSettings): number {
  return 4 * (drainTimeoutMs + rebootTimeoutMs + settleMs);
}
