import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const LONGEST_RUN_MS = 15 * 60_000;

export interface Run {
  /** From before the process starts until its streams have closed. */
  readonly ms: number;
  readonly stdout: string;
  /** Each line of stderr, with when it arrived by the clock of the fleet's log. */
  readonly progress: readonly { readonly at: number; readonly line: string }[];
}

export interface RunOptions {
  /** The working folder, which is also the home. */
  readonly dir: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly exitCode?: number;
}

/** Times a process in a clean environment. Any other exit code than the expected one throws. */
export async function timed(command: string[], options: RunOptions): Promise<Run> {
  const { dir, env, exitCode = 0 } = options;
  const started = performance.now();
  const child = spawn(command[0], command.slice(1), {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: dir, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: LONGEST_RUN_MS,
    killSignal: 'SIGKILL',
  });
  const progress: Run['progress'][number][] = [];
  createInterface(child.stderr).on('line', (line) => progress.push({ at: Date.now(), line }));
  const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  const ms = performance.now() - started;
  if (code === exitCode) return { ms, stdout, progress };
  const output = [...progress.map(({ line }) => line), stdout].join('\n').slice(-3000);
  throw new Error(`${command.join(' ')} exited with ${code}, not ${exitCode}:\n${output}`);
}

export interface Comparison {
  readonly subjectMs: number;
  readonly baselineMs: number;
  /** The median of each pair's subject ÷ baseline, with the lowest and the highest. */
  readonly ratio: number;
  readonly range: readonly [number, number];
  readonly pairs: number;
}

type Timing = () => Promise<{ ms: number }>;

/** Runs both in turn, and swaps their order each time, so that drift in the machine hits both. */
export async function compare(pairs: number, subject: Timing, baseline: Timing) {
  const times: [number, number][] = [];
  for (let pair = 0; pair < pairs; pair++) {
    const before = pair % 2 === 0 ? await baseline() : undefined;
    const { ms } = await subject();
    times.push([ms, (before ?? (await baseline())).ms]);
  }
  return summarise(times);
}

export function summarise(times: readonly [subject: number, baseline: number][]): Comparison {
  const ratios = times.map(([subject, baseline]) => subject / baseline);
  return {
    subjectMs: median(times.map(([subject]) => subject)),
    baselineMs: median(times.map(([, baseline]) => baseline)),
    ratio: median(ratios),
    range: [Math.min(...ratios), Math.max(...ratios)],
    pairs: times.length,
  };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}
