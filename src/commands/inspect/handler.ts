import { inspect } from './inspect.js';
import type { Handler } from '../../cli/context.js';
import { withReadOnlyRun } from '../../cli/wiring.js';
import { Workspace } from '../../cli/workspace.js';

export const diffCommand = inspectCommand('diff');
export const verifyCommand = inspectCommand('verify');

function inspectCommand(command: 'diff' | 'verify'): Handler {
  return (context) =>
    Workspace.use(context, async (workspace) => {
      const desired = await workspace.desired();
      return withReadOnlyRun(workspace, (run) => inspect(command, run, desired, context.flags));
    });
}
