import { createProgress, type Progress } from '../report/progress.js';
import { render } from '../report/render.js';
import type { CommandResult } from '../report/types.js';
import type { Reporter } from '../rollout/events.js';
import type { FleetResult } from '../rollout/results.js';
import type { Clock } from '../support/clock.js';
import type { Flags } from './options.js';

type Stream = NodeJS.WriteStream;

/** Results go to stdout. Progress, questions and bare errors go to stderr. */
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
    return process.stdin.isTTY && process.stderr.isTTY;
  }

  print(result: CommandResult): void {
    const { output, quiet } = this.flags;
    this.progress.pause();
    // Other formats are read by programs, which expect a document every time.
    if (output === 'text' && quiet && result.result === 'in-sync') return;
    const stream =
      output === 'text' && result.command === 'error' ? process.stderr : process.stdout;
    stream.write(render(result, output, this.#shapeOf(stream)));
  }

  /** Anything but a clear yes is a no, Ctrl-C and end of input included. */
  async confirm(question: string, preview: FleetResult): Promise<boolean> {
    const { stdin: input, stderr: output } = process;
    this.progress.pause();
    output.write(`${render({ ...preview, command: 'diff' }, 'text', this.#shapeOf(output))}\n`);
    const prompt = (await import('node:readline')).createInterface({ input, output });
    const answer = await new Promise<string | null>((resolve) => {
      prompt.once('close', () => resolve(null));
      prompt.question(`${question} [y/N] `, resolve);
    });
    prompt.close();
    if (answer === null) output.write('\n');
    return /^y(es)?$/i.test(answer?.trim() ?? '');
  }

  close(): void {
    this.progress.stop();
  }

  #shapeOf(stream: Stream): { color: boolean; columns: number | null } {
    const columns = stream.isTTY && stream.columns > 0 ? stream.columns : null;
    return { color: wantsColor(stream, this.env), columns };
  }
}

function wantsColor(stream: Stream, { NO_COLOR, FORCE_COLOR, TERM }: NodeJS.ProcessEnv): boolean {
  if (NO_COLOR) return false;
  if (FORCE_COLOR !== undefined) return !['0', 'false'].includes(FORCE_COLOR);
  return stream.isTTY && TERM !== 'dumb';
}
