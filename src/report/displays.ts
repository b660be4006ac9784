import type { Clock } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import { span, type Span } from './document.js';
import { paint } from './paint.js';
import { printable } from './printable.js';

export type ProgressStream = NodeJS.WritableStream & { readonly columns?: number };

/** Where progress is shown. */
export interface Display {
  /** Says what is under way. The same `work` again only updates its `tally` or `detail`. */
  show(work: string, more?: { readonly tally?: string; readonly detail?: string }): void;
  /** Leaves a line behind. */
  print(spans: readonly Span[]): void;
  /** Nothing is under way. */
  clear(): void;
}

/** For logs: a timestamped line for each piece of work and each new detail, but none for a tally. */
export function lineDisplay(stream: ProgressStream, clock: Clock, color: boolean): Display {
  let last: string | null = null;
  const print = (spans: readonly Span[]): void => {
    const time = `${clock.date().toISOString().slice(0, 19)}Z`;
    stream.write(`${time} ${painted(spans, color)}\n`);
  };
  return {
    print,
    show(work, { detail } = {}) {
      const text = detail === undefined ? work : `${work}: ${detail}`;
      if (text !== last) print([span(text)]);
      last = text;
    },
    clear() {
      last = null;
    },
  };
}

export async function spinnerDisplay(
  stream: ProgressStream,
  clock: Clock,
  color: boolean,
): Promise<Display> {
  const { default: ora } = await import('ora');
  let current = { work: '', since: 0, detail: '' };
  const spinner = ora({
    stream,
    isEnabled: true,
    color: color && 'cyan',
    // Both would put ora between the admin and Ctrl-C: by raw mode, and by a signal handler.
    discardStdin: false,
    hideCursor: false,
    suffixText: () => {
      const seconds = Math.floor((clock.now() - current.since) / 1000);
      const time = seconds === 0 ? '0s' : formatDuration(seconds * 1000);
      return painted([span(`(${time}) ${current.detail}`.trimEnd(), 'dim')], color);
    },
  });
  return {
    show(work, { tally, detail = '' } = {}) {
      const continues = spinner.isSpinning && work === current.work;
      current = { work, detail, since: continues ? current.since : clock.now() };
      spinner.start(printable(tally === undefined ? work : `${work} ${tally}`));
    },
    // While it spins, ora clears itself around every write to its stream.
    print: (spans) => void stream.write(`${painted(spans, color)}\n`),
    clear() {
      if (spinner.isSpinning) spinner.stop();
    },
  };
}

function painted(spans: readonly Span[], color: boolean): string {
  return spans.map(({ text, tone }) => paint(span(printable(text), tone), color)).join('');
}
