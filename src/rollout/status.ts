import type { StatusResult } from './results.js';
import type { ReadOnlyRun } from './run.js';
import { haltsIn } from './state/halts.js';
import { openTurns, summariseTurn } from './state/turn-record.js';

export async function status(run: Pick<ReadOnlyRun, 'cluster' | 'lock'>): Promise<StatusResult> {
  const [{ holder, notes }, nodes] = await Promise.all([
    run.lock.read(),
    run.cluster?.windowsNodes() ?? [],
  ]);
  const halts = haltsIn(notes);
  const turns = openTurns(nodes, notes).map(summariseTurn);
  const stuck = halts.length > 0 || turns.some(({ phase }) => phase === 'stuck');
  const busy = holder !== null || turns.length > 0;
  return {
    command: 'status',
    result: stuck ? 'failed' : busy ? 'deferred' : 'in-sync',
    warnings: [],
    lock: holder,
    halts,
    turns,
  };
}
