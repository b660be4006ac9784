import type { InventoryRun } from '../report/overview.js';
import { createProgress, type Progress } from '../report/progress.js';
import { type Format, render, renderOverview, renderWarnings } from '../report/render.js';
import type { Terminal as Shape } from '../report/text.js';
import type { CommandResult } from '../report/types.js';
import { withoutPlan } from '../report/without-plan.js';
import type { Reporter } from '../results/events.js';
import type { Clock } from '../support/clock.js';
import { isAttended, onScreen } from './attended.js';
import type { Flags } from './options.js';
import { writeWhole } from './output.js';

type Stream = NodeJS.WriteStream;

/** Kept free below a report. */
const QUESTION_ROWS = 1;

/** Results go to stdout. Progress and bare errors go to stderr, and questions to the screen. */
export class Terminal {
  #progressedAt: number;
  /** What stood above the last question. */
  #plan: CommandResult | null = null;

  private constructor(
    private readonly flags: Flags,
    private readonly env: NodeJS.ProcessEnv,
    private readonly clock: Clock,
    private readonly progress: Progress,
  ) {
    this.#progressedAt = clock.now();
  }

  static async open(flags: Flags, env: NodeJS.ProcessEnv, clock: Clock): Promise<Terminal> {
    const stream = process.stderr;
    const animated = stream.isTTY && env.TERM !== 'dumb' && !env.CI;
    const progress = await createProgress({
      stream,
      clock,
      mode: flags.quiet ? 'quiet' : animated ? 'spinner' : 'lines',
      verbose: flags.verbose ?? false,
      color: wantsColor(stream, env),
    });
    return new Terminal(flags, env, clock, progress);
  }

  readonly report: Reporter = (event) => {
    // Watches and the lock's renewals go on in the background, also beside a run that is stuck.
    if (event.type !== 'remote-call') this.#progressedAt = this.clock.now();
    this.progress.report(event);
  };

  /** The time since the last progress, shown or not. */
  get silentMs(): number {
    return this.clock.now() - this.#progressedAt;
  }

  get canAsk(): boolean {
    return isAttended();
  }

  /** Shows a message from a login, such as a code to type into a browser. */
  interject(text: string): void {
    this.progress.pause();
    process.stderr.write(text);
  }

  /** `inventory` is given if the command has several. In JSON, each result then takes one line. */
  print(result: CommandResult, inventory?: string): void {
    const { output } = this.flags;
    this.progress.pause();
    if (this.#hides(result)) {
      process.stderr.write(renderWarnings(result, this.#shapeOf(process.stderr), inventory));
    } else if (inventory === undefined) this.#write(result, output);
    else if (output !== 'junit') this.append(result, inventory);
  }

  /** Prints one of a series of results. In JSON, each takes one line. */
  append(result: CommandResult, inventory?: string): void {
    this.progress.pause();
    this.#write(result, this.flags.output === 'json' ? 'json-line' : this.flags.output, inventory);
  }

  printOverview(runs: readonly InventoryRun[], notStarted: readonly string[]): void {
    if (notStarted.length === 0 && runs.every(({ result }) => this.#hides(result))) return;
    const { stdout } = process;
    writeWhole(stdout, renderOverview(runs, notStarted, this.flags.output, this.#shapeOf(stdout)));
  }

  /** Anything but a clear yes is a no, Ctrl-C and end of input included. */
  async confirm(question: string, preview: CommandResult, stop: AbortSignal): Promise<boolean> {
    this.progress.pause();
    const answer = await onScreen((screen) => {
      const plan = { ...preview, dryRun: true as const };
      screen.write(`${render(plan, 'text', this.#shapeOf(screen))}\n`);
      this.#plan = preview;
      return ask(`${question} [y/N] `, screen, stop);
    });
    return /^y(es)?$/i.test(answer?.trim() ?? '');
  }

  close(): void {
    this.progress.stop();
  }

  /** Other formats are read by programs, which expect a document every time. */
  #hides({ result }: CommandResult): boolean {
    return this.flags.output === 'text' && this.flags.quiet === true && result === 'in-sync';
  }

  #write(result: CommandResult, format: Format, inventory?: string): void {
    const stream =
      format === 'text' && result.command === 'error' ? process.stderr : process.stdout;
    const shown = format === 'text' && stream.isTTY ? withoutPlan(result, this.#plan) : result;
    this.#plan = null;
    writeWhole(stream, render(shown, format, this.#shapeOf(stream), inventory));
  }

  #shapeOf(stream: Stream): Shape {
    const columns = stream.isTTY && stream.columns > 0 ? stream.columns : null;
    const fits = columns !== null && stream.rows > 0 && !this.flags.verbose;
    const rows = fits ? stream.rows - QUESTION_ROWS : undefined;
    return { color: wantsColor(stream, this.env), columns, rows };
  }
}

/** Null when the input ends, or the run is stopped, before an answer. */
async function ask(question: string, output: Stream, stop: AbortSignal): Promise<string | null> {
  const { createInterface } = await import('node:readline');
  const prompt = createInterface({ input: process.stdin, output, signal: stop });
  const answer = await new Promise<string | null>((resolve) => {
    prompt.once('close', () => resolve(null));
    prompt.question(question, resolve);
  });
  prompt.close();
  if (answer === null) output.write('\n');
  return answer;
}

function wantsColor(stream: Stream, { NO_COLOR, FORCE_COLOR, TERM }: NodeJS.ProcessEnv): boolean {
  if (NO_COLOR) return false;
  if (FORCE_COLOR !== undefined) return !['0', 'false'].includes(FORCE_COLOR);
  return stream.isTTY && TERM !== 'dumb';
}
