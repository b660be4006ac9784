import type { Change } from '../plan/types.js';
import type { BaseResult, RunSummary } from './types.js';

export const HOST_OUTCOMES = [
  'changed',
  /** Only its shutdown script was changed. */
  'script-changed',
  'unchanged',
  'put-back',
  'deferred',
  'failed',
  'unfinished',
] as const;

/** What one run did to one host. Times are kept to the second. */
export interface HostRecord {
  readonly name: string;
  readonly startedAt: string;
  readonly endedAt: string | null;
  readonly outcome: (typeof HOST_OUTCOMES)[number];
  readonly restarts: number;
  /** The code of the error or the deferral. */
  readonly code: string | null;
}

export interface RunRecord extends RunSummary {
  /** The `name` of the inventory, since several may share a cluster. */
  readonly name?: string;
  /** What stopped the run, or what a command such as `resume` did. */
  readonly detail?: string;
  readonly ignoredWindow?: true;
  /** Each change once, however many hosts got it. A long list is cut: `changeCount` is its length. */
  readonly changes: readonly Change[];
  readonly changeCount: number;
  /** Shorter than `hostCount` if hosts were dropped to make room for newer runs. */
  readonly hosts: readonly HostRecord[];
  readonly hostCount: number;
}

export interface HistoryResult extends BaseResult {
  readonly command: 'history';
  /** Newest first. */
  readonly runs: readonly RunRecord[];
}
