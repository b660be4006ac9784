import type { CommandResult } from '../../report/types.js';
import type { Reporter } from '../../results/events.js';
import type { Clock } from '../../support/clock.js';
import { formatDuration } from '../../support/duration.js';
import { Inputs } from './inputs.js';
import { type Retry, retryAfter } from './outcome.js';

export interface Watcher {
  readonly intervalMs: number;
  readonly clock: Clock;
  readonly report: Reporter;
  readonly stop: AbortSignal;
  /**
   * Runs one sync, which watches each object before reading it. It stops early if `inputs` is
   * closed.
   */
  readonly run: (inputs: Inputs) => Promise<CommandResult>;
}

/**
 * Runs until stopped. Each round has its own watches and signal, so nothing piles up. Each round
 * also reads the inventory and the credentials again.
 */
export async function watch({ intervalMs, clock, report, stop, run }: Watcher): Promise<void> {
  const pauseAfter = pacer(intervalMs);
  let knownFaults = new Set<string>();
  while (!stop.aborted) {
    const [earlier, faults] = [knownFaults, new Set<string>()];
    knownFaults = faults;
    const inputs = new Inputs(clock, (fault) => {
      if (!earlier.has(fault) && !faults.has(fault)) {
        report({ type: 'notice', text: `${fault}. Changes may be noticed late.` });
      }
      faults.add(fault);
    });
    const close = (): void => inputs.close();
    stop.addEventListener('abort', close);
    try {
      const pause = pauseAfter(await run(inputs));
      if (pause === 0 || inputs.ended.aborted) continue;
      report({ type: 'activity', text: `Waiting for a change, at most ${formatDuration(pause)}` });
      await inputs.changeOrTimeout(pause);
    } finally {
      stop.removeEventListener('abort', close);
      close();
    }
  }
}

/** Doubles the pause for as long as runs end the same way, up to the interval. */
function pacer(intervalMs: number): (result: CommandResult) => number {
  let last: Retry | null = null;
  let pause = 0;
  return (result) => {
    const retry = retryAfter(result);
    const wanted = retry && Math.min(retry === last ? pause * 2 : retry.firstMs, retry.longestMs);
    last = retry;
    pause = Math.min(wanted ?? intervalMs, intervalMs);
    return pause;
  };
}
