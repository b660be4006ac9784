import { isInconclusive } from '../../notify/causes.js';
import { hashAhead } from '../../plan/revision.js';
import type { FleetResult } from '../../results/types.js';
import type { Run } from '../../rollout/context.js';
import { type Rota, withHeldTest } from './held-test.js';
import { sync } from './sync.js';
import type { Handler } from '../../cli/context.js';
import { stoppably } from '../../cli/signals.js';
import { changeStanding } from '../../cli/standing.js';
import { telling } from '../../cli/telling.js';
import { withHooks, withRun } from '../../cli/wiring.js';
import type { Workspace } from '../../cli/workspace.js';
import { diffCommand } from '../inspect/handler.js';

export const syncCommand: Handler = (context) => {
  if (context.flags.dryRun) return diffCommand(context);
  return telling(context, (workspace) => stoppably(context, (stop) => syncOnce(workspace, stop)));
};

export async function syncOnce(
  workspace: Workspace,
  stop: AbortSignal,
  rota?: Rota,
): Promise<FleetResult> {
  const desired = hashAhead(await workspace.desired());
  const work = async (run: Run): Promise<FleetResult> => {
    const hooked = await withHooks(workspace, run, desired);
    const result = await sync(hooked, desired, () => workspace.desired());
    if (isInconclusive(result) || stop.aborted) return result;
    const { problem } = await changeStanding(workspace.context, workspace, (standing) => standing);
    return withHeldTest(run, result, { desired, causes: problem?.causes ?? [], rota });
  };
  return withRun(workspace, work, stop);
}
