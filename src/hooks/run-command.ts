import { type ChildProcess, spawn } from 'node:child_process';
import { ended, killGroup, OWN_GROUP } from '../support/child-process.js';
import { type Clock, withDeadline } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';

const TIMEOUT_MS = 10 * 60_000;
/** Between SIGTERM and SIGKILL, so that a script can delete the pod that it made. */
const GRACE_MS = 10_000;
const KEPT_OUTPUT = 16 * 1024;

export interface CommandOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly clock: Clock;
  readonly signal: AbortSignal;
}

export interface CommandFailure {
  /** Completes "The command …". */
  readonly how: string;
  /** The end of its stdout and stderr, unmasked. */
  readonly output: string;
}

/** Runs a program with no shell, and ends all that it started. Null is success. Throws only the signal's reason. */
export async function runCommand(
  [program, ...args]: readonly [string, ...string[]],
  { cwd, env, clock, signal }: CommandOptions,
): Promise<CommandFailure | null> {
  signal.throwIfAborted();
  let child: ChildProcess;
  try {
    // In its own process group, the hook also does not receive the terminal's Ctrl-C.
    child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], ...OWN_GROUP });
  } catch (error) {
    return { how: notStarted(error), output: '' };
  }
  let output = '';
  for (const pipe of [child.stdout, child.stderr]) {
    pipe?.setEncoding('utf8').on('data', (text: string) => (output = tailOf(output + text)));
  }
  const ending = ended(child).then(() => endingOf(child), notStarted);
  const within = (ms: number, stop?: AbortSignal): Promise<string | null> =>
    withDeadline(clock, { ms, expired: () => new Error('Time is up'), signal: stop }, () => ending);
  const killAll = (): void => killGroup(child, 'SIGKILL');

  process.once('exit', killAll);
  try {
    const how = await within(TIMEOUT_MS, signal).catch(async () => {
      killGroup(child, 'SIGTERM');
      await within(GRACE_MS).catch(() => undefined);
      signal.throwIfAborted();
      return `did not end within ${formatDuration(TIMEOUT_MS)}`;
    });
    return how === null ? null : { how, output };
  } finally {
    process.off('exit', killAll);
    killAll();
    for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
  }
}

/** Drops a word that the cut went through: half of a password could not be recognised and masked. */
function tailOf(output: string): string {
  return output.length > KEPT_OUTPUT ? output.slice(-KEPT_OUTPUT).replace(/^\S+/, '') : output;
}

function endingOf({ exitCode, signalCode }: ChildProcess): string | null {
  if (exitCode === 0) return null;
  return exitCode === null ? `was ended by ${String(signalCode)}` : `exited with ${exitCode}`;
}

/** Never the error's own message, which may repeat the arguments. */
function notStarted(error: unknown): string {
  return `cannot be started (${String((error as NodeJS.ErrnoException).code)})`;
}
