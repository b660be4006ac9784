import type { Progress, StatusResult } from '../../results/types.js';
import type { ReadOnlyRun } from '../../rollout/context.js';
import { checkNotes } from '../../state/check-notes.js';
import { appliesTo } from '../../rollout/halt-rules.js';
import { haltAt, haltsIn } from '../../state/halts.js';
import { progressOf } from '../../state/progress.js';
import { openTurns, summariseTurn } from '../../state/turn-record.js';
import type { Notes } from '../../kubernetes/types.js';

/**
 * `revision` is the desired revision, or null if the source cannot be read. Connects to no host.
 */
export async function status(
  run: Pick<ReadOnlyRun, 'cluster' | 'lock'>,
  revision: string | null,
  hosts: readonly string[],
): Promise<StatusResult> {
  const [{ holder, renewal, notes }, nodes] = await Promise.all([
    run.lock.read(),
    run.cluster?.windowsNodes() ?? [],
  ]);
  checkNotes(notes);
  const halts = haltsIn(notes);
  const halted = halts.some((halt) => appliesTo(halt, revision));
  const turns = openTurns(nodes, notes).map(summariseTurn);
  const stuck = turns.some(({ phase }) => phase === 'stuck');
  const busy = (holder !== null && !renewal?.lapsed) || turns.length > 0;
  return {
    command: 'status',
    result: halted || stuck ? 'failed' : busy ? 'deferred' : 'in-sync',
    warnings: [],
    lock: holder && { ...holder, ...renewal },
    revision,
    halted,
    halts,
    turns,
    progress: countProgress(notes, hosts),
  };
}

function countProgress(notes: Notes, hosts: readonly string[]): Progress | null {
  const progress = progressOf(notes, hosts);
  if (!progress) return null;
  const { goal, revision, done, toDo, failed, counted } = progress;
  // A run that is killed after its halt has had no time to note the failure.
  const halted = toDo.filter((host) => goal === 'sync' && haltAt(notes, { host, revision })).length;
  return {
    goal,
    revision,
    done: done.length + counted,
    toDo: toDo.length - counted - halted,
    failed: failed.length + halted,
  };
}
