import { createProgress, type Progress } from '../report/progress.js';
import { type Format, render, renderWarnings } from '../report/render.js';
import type { CommandResult } from '../report/types.js';
import type { Reporter } from '../results/events.js';
import type { Clock } from '../support/clock.js';
import { isAttended, onScreen } from './attended.js';
import type { Flags } from './options.js';
import { writeWhole } from './output.js';

type Stream = NodeJS.WriteStream;

/** Results go to stdout. Progress and bare errors go to stderr, and questions to the screen. */
export class Terminal {
  readonly report: Reporter;

  private constructor(
    private readonly flags: Flags,
    private readonly env: NodeJS.ProcessEnv,
    private readonly progress: Progress,
  ) {
    this.report = progress.report;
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
    return new Terminal(flags, env, progress);
  }

  get canAsk(): boolean {
    return isAttended();
  }

  /** Shows a message from a login, such as a code to type into a browser. */
  interject(text: string): void {
    this.progress.pause();
    process.stderr.write(text);
  }

  print(result: CommandResult): void {
    const { output, quiet } = this.flags;
    this.progress.pause();
    // Other formats are read by programs, which expect a document every time.
    if (output !== 'text' || !quiet || result.result !== 'in-sync') this.#write(result, output);
    else if (result.warnings.length > 0) {
      process.stderr.write(renderWarnings(result, this.#shapeOf(process.stderr)));
    }
  }

  /** Prints one of a series of results. In JSON, each takes one line. */
  append(result: CommandResult): void {
    this.progress.pause();
    this.#write(result, this.flags.output === 'json' ? 'json-line' : this.flags.output);
  }

  /** Anything but a clear yes is a no, Ctrl-C and end of input included. */
  async confirm(question: string, preview: CommandResult, stop: AbortSignal): Promise<boolean> {
    this.progress.pause();
    const answer = await onScreen((screen) => {
      const plan = { ...preview, dryRun: true as const };
      screen.write(`${render(plan, 'text', this.#shapeOf(screen))}\n`);
      return ask(`${question} [y/N] `, screen, stop);
    });
    return /^y(es)?$/i.test(answer?.trim() ?? '');
  }

  close(): void {
    this.progress.stop();
  }

  #write(result: CommandResult, format: Format): void {
    const stream =
      format === 'text' && result.command === 'error' ? process.stderr : process.stdout;
    const shown = format === 'text' && stream.isTTY ? withoutDeclinedPlan(result) : result;
    writeWhole(stream, render(shown, format, this.#shapeOf(stream)));
  }

  #shapeOf(stream: Stream): { color: boolean; columns: number | null } {
    const columns = stream.isTTY && stream.columns > 0 ? stream.columns : null;
    return { color: wantsColor(stream, this.env), columns };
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

/** The plan is still on the screen, above the question. */
function withoutDeclinedPlan(result: CommandResult): CommandResult {
  const declined = result.deferred?.code === 'declined' && 'hosts' in result;
  return declined ? { ...result, hosts: [], warnings: [] } : result;
}

function wantsColor(stream: Stream, { NO_COLOR, FORCE_COLOR, TERM }: NodeJS.ProcessEnv): boolean {
  if (NO_COLOR) return false;
  if (FORCE_COLOR !== undefined) return !['0', 'false'].includes(FORCE_COLOR);
  return stream.isTTY && TERM !== 'dumb';
}
