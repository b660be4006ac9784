import type { Clock } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import { span, type Span } from './document.js';
import { paint } from './paint.js';
import { printable } from '../support/printable.js';

export type ProgressStream = NodeJS.WritableStream & {
  readonly columns?: number;
  readonly rows?: number;
};

/** One thing that is under way. The same `work` again only updates its `tally` or `detail`. */
export interface Row {
  readonly work: string;
  readonly tally?: string;
  readonly detail?: string;
  /** Left out of logs, where it would repeat what the other lines say. */
  readonly isSummary?: boolean;
}

/** Where progress is shown. */
export interface Display {
  /** Replaces the rows on display. An empty map clears it. */
  show(rows: ReadonlyMap<string, Row>): void;
  /** Prints a permanent line. */
  print(spans: readonly Span[]): void;
}

/** For logs: a timestamped line for each piece of work and each new detail, but none for a tally. */
export function lineDisplay(stream: ProgressStream, clock: Clock, color: boolean): Display {
  let last = new Map<string, string>();
  const print = (spans: readonly Span[]): void => {
    const time = `${clock.date().toISOString().slice(0, 19)}Z`;
    stream.write(`${time} ${painted(spans, color)}\n`);
  };
  return {
    print,
    show(rows) {
      const texts = new Map<string, string>();
      for (const [key, { work, detail, isSummary }] of rows) {
        const text = detail === undefined ? work : `${work}: ${detail}`;
        if (text !== last.get(key) && !isSummary) print([span(text)]);
        texts.set(key, text);
      }
      last = texts;
    },
  };
}

export async function spinnerDisplay(
  stream: ProgressStream,
  clock: Clock,
  color: boolean,
): Promise<Display> {
  const { default: ora } = await import('ora');
  let shown = new Map<string, Row & { since: number }>();
  const titleOf = ({ work, tally }: Row): string =>
    printable(tally === undefined ? work : `${work} ${tally}`);
  const timeOf = ({ since, detail = '' }: Row & { since: number }): string => {
    const seconds = Math.floor((clock.now() - since) / 1000);
    const time = seconds === 0 ? '0s' : formatDuration(seconds * 1000);
    return painted([span(`(${time}) ${detail}`.trimEnd(), 'dim')], color);
  };
  const spinner = ora({
    stream,
    isEnabled: true,
    color: color && 'cyan',
    // Either option would make ora intercept Ctrl-C: one by raw mode, the other by a signal
    // handler.
    discardStdin: false,
    hideCursor: false,
    // The first row's title is the spinner's text. All that follows it is drawn afresh for each frame.
    suffixText: () =>
      [...shown.values()]
        // What has scrolled off cannot be redrawn. A row with a detail may take two lines.
        .slice(0, Math.ceil((stream.rows || Infinity) / 2))
        .map((row, index) => (index === 0 ? timeOf(row) : `  ${titleOf(row)} ${timeOf(row)}`))
        .join('\n'),
  });
  return {
    show(rows) {
      const sinceOf = (key: string, { work }: Row): number => {
        const earlier = shown.get(key);
        return earlier?.work === work ? earlier.since : clock.now();
      };
      shown = new Map([...rows].map(([key, row]) => [key, { ...row, since: sinceOf(key, row) }]));
      const [first] = rows.values();
      if (first) spinner.start(titleOf(first));
      else if (spinner.isSpinning) spinner.stop();
    },
    // While it spins, ora clears itself around every write to its stream.
    print: (spans) => void stream.write(`${painted(spans, color)}\n`),
  };
}

function painted(spans: readonly Span[], color: boolean): string {
  return spans.map(({ text, tone }) => paint(span(printable(text), tone), color)).join('');
}
