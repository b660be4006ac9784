import { WproxyError } from '../support/errors.js';
import type { Context } from './context.js';
import { failedResult } from './execute.js';
import { EXIT_CODES } from './exit-code.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const CUT_SHORT = new WproxyError(
  'interrupted',
  'Exiting now, because of a second signal',
  'wproxy status shows what is left, and the next sync finishes it.',
);

/** The first Ctrl-C asks `work` to stop at its next safe point. The second ends the process. */
export async function stoppably<T>(
  { terminal, flags, stop }: Context,
  work: (stop: AbortSignal) => Promise<T>,
): Promise<T> {
  const notice = (text: string): void => terminal.report({ type: 'notice', text });
  const onSignal = (signal: NodeJS.Signals): void => {
    if (!stop.signal.aborted) {
      notice(
        'Stopping at the next safe point: a running drain is cancelled, and a node that is already drained ' +
          'is finished first. A second Ctrl-C exits at once.',
      );
      stop.abort();
    } else if (signal !== 'SIGHUP') {
      // SIGHUP does not count as a second signal: a closing terminal sends it more than once.
      terminal.close();
      notice(`${CUT_SHORT.message}. ${CUT_SHORT.hint}`);
      // Programs expect a document however the run ends.
      if (flags.output !== 'text') terminal.append(failedResult(CUT_SHORT));
      process.stdout.write('', () => process.exit(EXIT_CODES.failed));
    }
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    return await work(stop.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
