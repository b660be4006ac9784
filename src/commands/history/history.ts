import type { LockingRun } from '../../rollout/context.js';
import { readHistory } from '../../state/history.js';
import type { HistoryResult, RunRecord } from '../../results/history.js';

/** `wproxy history`. A run that recorded no end and no longer holds the lock shows as cut short. */
export async function history({
  lock,
  archive,
}: Pick<LockingRun, 'lock' | 'archive'>): Promise<HistoryResult> {
  const state = await lock.read();
  const { runs, warnings } = await readHistory(state.notes, archive);
  const living = state.renewal?.lapsed ? undefined : state.holder?.identity;
  const judged = (run: RunRecord): RunRecord =>
    run.result === 'running' && run.by !== living ? { ...run, result: 'cut-short' } : run;
  return { command: 'history', result: 'in-sync', warnings, runs: runs.map(judged).reverse() };
}
