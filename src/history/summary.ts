import type { NoteWriter } from '../kubernetes/types.js';
import { messageOf } from '../support/errors.js';
import { maskPasswordsIn } from '../support/secret.js';
import { shorten } from '../support/shorten.js';
import type { RunSummary } from '../results/types.js';
import type { LockingRun } from '../rollout/context.js';
import { HistoryWriter } from '../state/history.js';

const MAX_DETAIL_LENGTH = 300;

export function newSummary(run: LockingRun, command: string, revision: string | null): RunSummary {
  return {
    id: run.runId,
    command,
    startedAt: run.clock.date().toISOString(),
    endedAt: null,
    by: run.identity,
    reason: run.reason ?? null,
    revision,
    result: 'running',
  };
}

/** Records a command that has made its one change. Returns warnings, and never throws. */
export async function recordCommand(
  run: LockingRun,
  command: string,
  { detail, revision = null }: { detail?: string; revision?: string | null },
  lock: NoteWriter = run.lock,
): Promise<string[]> {
  const summary = newSummary(run, command, revision);
  const writer = new HistoryWriter(run.archive);
  try {
    await writer.store(lock, {
      ...summary,
      endedAt: summary.startedAt,
      result: 'changed',
      ...detailOf(detail),
      changes: [],
      changeCount: 0,
      hosts: [],
      hostCount: 0,
    });
    return writer.warnings;
  } catch (error) {
    return [notRecorded(error)];
  }
}

export function detailOf(text: string | undefined): { detail?: string } {
  return text === undefined ? {} : { detail: shorten(maskPasswordsIn(text), MAX_DETAIL_LENGTH) };
}

export function notRecorded(error: unknown): string {
  return `This run was not fully recorded in the history: ${messageOf(error)}`;
}
