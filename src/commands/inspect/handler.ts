import { inspect } from './inspect.js';
import type { Handler } from '../../cli/context.js';
import { surroundingsOf, withHosts } from '../../cli/wiring.js';
import { Workspace } from '../../cli/workspace.js';
import { askHosts } from '../../fleet/observe.js';
import type { Desired } from '../../plan/desired.js';
import { hashAhead } from '../../plan/revision.js';
import type { Reporter } from '../../results/events.js';
import type { FleetResult } from '../../results/types.js';

export const diffCommand = inspectCommand('diff');
export const verifyCommand = inspectCommand('verify');

function inspectCommand(command: 'diff' | 'verify'): Handler {
  return (context) =>
    Workspace.use(context, async (workspace) => {
      const reading = workspace.desired().then(hashAhead);
      const inspecting = inspectEarly(command, workspace, reading);
      inspecting.catch(ignore);
      // If both fail, the source's error is the one to report.
      await reading;
      return inspecting;
    });
}

/** The hosts take longest, so they are asked first. The source and the cluster answer meanwhile. */
function inspectEarly(
  command: 'diff' | 'verify',
  workspace: Workspace,
  reading: Promise<Desired>,
): Promise<FleetResult> {
  const { inventory, context } = workspace;
  const { flags, clock, terminal } = context;
  return withHosts(workspace, 'read', async (members) => {
    const ready = reading.then(() => surroundingsOf(workspace));
    // Until then, a login to the cluster may need the screen.
    const report: Reporter = (event) => void ready.then(() => terminal.report(event), ignore);
    const ended = new AbortController();
    const early = { inventory, parallel: flags.parallel, clock, report, stop: ended.signal };
    const asked = askHosts(early, members.hosts);
    asked.catch(ignore);
    try {
      const run = { ...members, ...(await ready) };
      return await inspect(command, run, await reading, { ...flags, asked });
    } finally {
      ended.abort();
    }
  });
}

function ignore(): void {
  // Whoever awaits the promise sees the error, unless the run has ended with another.
}
