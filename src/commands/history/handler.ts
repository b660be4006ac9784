import { history } from './history.js';
import type { Handler } from '../../cli/context.js';
import { archiveOf, lockOf } from '../../cli/locks.js';
import { Workspace } from '../../cli/workspace.js';

export const historyCommand: Handler = (context) =>
  Workspace.use(context, async (workspace) =>
    history({ lock: await lockOf(workspace), archive: await archiveOf(workspace) }),
  );
