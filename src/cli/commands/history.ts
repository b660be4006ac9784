import { history } from '../../rollout/history/history.js';
import type { Handler } from '../context.js';
import { archiveOf, lockOf } from '../locks.js';
import { Workspace } from '../workspace.js';

export const historyCommand: Handler = (context) =>
  Workspace.use(context, async (workspace) =>
    history({ lock: await lockOf(workspace), archive: await archiveOf(workspace) }),
  );
