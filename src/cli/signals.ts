import type { Context } from './context.js';
import { EXIT_CODES } from './exit-code.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The first Ctrl-C asks `work` to stop at its next safe point. The second ends the process. */
export async function stoppably<T>(
  { terminal }: Context,
  work: (stop: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const notice = (text: string): void => terminal.report({ type: 'notice', text });
  const onSignal = (signal: NodeJS.Signals): void => {
    if (!stop.signal.aborted) {
      notice(
        'Stopping at the next safe point: a drain is called off, and a node that is past its drain ' +
          'is finished first. A second Ctrl-C exits at once.',
      );
      stop.abort();
    } else if (signal !== 'SIGHUP') {
      // A closing terminal sends its hang-up more than once.
      terminal.close();
      notice('Exiting now. wproxy status shows what is left, and the next sync finishes it.');
      process.exit(EXIT_CODES.failed);
    }
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    return await work(stop.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
