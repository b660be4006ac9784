/** What a run's result means for the next run, and for whoever reads the log. */
import type { CommandResult } from '../../report/types.js';
import type { HostResult } from '../../results/types.js';

export interface Retry {
  readonly firstMs: number;
  readonly longestMs: number;
}

/**
 * No host was contacted, so a retry is cheap. There may also be no watch that would report the fix.
 */
const UNREADABLE: Retry = { firstMs: 2000, longestMs: 30_000 };
/** Each further try may drain a node again, or count against an account's lockout. */
const FAILED: Retry = { firstMs: 60_000, longestMs: Infinity };
/** Often enough to meet a maintenance window, however long the interval. */
const WAITING: Retry = { firstMs: 30_000, longestMs: 600_000 };
const AT_ONCE: Retry = { firstMs: 0, longestMs: 0 };

/** Deferrals that end by themselves. The others wait for an admin, or set the pace on purpose. */
const PASSING = [
  'lock-held',
  'outside-window',
  'operator-busy',
  'min-available',
  'max-unavailable',
  'workloads-not-back',
  'restarting',
  'before-node-failed',
] as const;

/** Null when the interval is soon enough. */
export function retryAfter(result: CommandResult): Retry | null {
  if (result.deferred?.code === 'superseded') return AT_ONCE;
  if (result.command === 'error') return UNREADABLE;
  // An approval is an edit of the inventory, which no watch reports.
  if (result.error?.code === 'revision-not-approved') return WAITING;
  const deferrals = [result, ...hostsOf(result)].map(({ deferred }) => deferred?.code);
  if (result.result === 'failed') return FAILED;
  return PASSING.some((code) => deferrals.includes(code)) ? WAITING : null;
}

/** Tells which of a series of results are news: a change, a new warning, or trouble that came or went. */
export function newsFilter(): (result: CommandResult) => boolean {
  let known = '';
  let warned: readonly string[] = [];
  return (result) => {
    const before = known;
    known = troubleIn(result);
    const warns = result.warnings.some((warning) => !warned.includes(warning));
    warned = result.warnings;
    const acted = hostsOf(result).some(
      ({ status, restarted }) => restarted || status === 'changed',
    );
    return acted || warns || known !== before;
  };
}

/** Hosts go by their codes, since their messages hold details that differ from run to run. */
function troubleIn(result: CommandResult): string {
  const hosts = hostsOf(result)
    .filter(({ status }) => status !== 'in-sync' && status !== 'changed')
    .map(({ name, status, error, deferred }) => [name, status, error?.code, deferred?.code].join());
  return [result.error?.message, result.deferred?.code, ...hosts].filter(Boolean).join('\n');
}

function hostsOf(result: CommandResult): readonly HostResult[] {
  return result.command === 'sync' ? result.hosts : [];
}
