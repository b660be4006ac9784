import { spawn, type SpawnOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { mkdtemp, open, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { endProcessTrees, recordProcess, statePath } from '../fleet/ledger.js';
import { waitFor } from '../fleet/wait.js';

export interface Outcome {
  readonly code: number | null;
  readonly output: string;
}

export interface Server {
  readonly pid: number;
  /** Waits until `check` holds, and fails with the server's log if it ends first. */
  until(check: () => unknown): Promise<void>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Runs a command to its end. Output goes to a file, because Wine would hold a pipe for ever. */
export async function attempt(
  command: string,
  args: string[],
  options: SpawnOptions = {},
): Promise<Outcome> {
  const folder = await mkdtemp(join(tmpdir(), 'wproxy-lab-'));
  const file = await open(join(folder, 'output'), 'a');
  try {
    const child = spawn(command, args, {
      timeout: 120_000,
      killSignal: 'SIGKILL',
      stdio: ['ignore', file.fd, file.fd],
      ...options,
    });
    const [code] = await once(child, 'exit');
    return { code, output: await readFile(join(folder, 'output'), 'utf8') };
  } finally {
    await file.close();
    await rm(folder, { recursive: true });
  }
}

/** As `attempt`, but throws unless the command succeeds. */
export async function run(command: string, args: string[], options?: SpawnOptions) {
  const { code, output } = await attempt(command, args, options);
  if (code === 0) return output;
  const how = code === null ? 'was killed or timed out' : `exited with ${code}`;
  throw new Error(`${[command, ...args].join(' ').slice(0, 300)} ${how}\n${output.slice(-2000)}`);
}

/** Starts a long-running process of the fleet in `dir`, which logs to `<name>.log`. */
export function startServer(
  dir: string,
  name: string,
  [command, ...args]: string[],
  env: NodeJS.ProcessEnv = {},
): Server {
  const logPath = statePath(dir, `${name}.log`);
  const log = openSync(logPath, 'a');
  const child = spawn(command, args, { env, cwd: statePath(dir), stdio: ['ignore', log, log] });
  closeSync(log);
  const { pid } = child;
  if (pid === undefined) throw new Error(`Cannot start ${command}`);
  child.on('exit', recordProcess(dir, pid));
  const hasEnded = () => child.exitCode !== null || child.signalCode !== null;
  return {
    pid,
    until: (check) =>
      waitFor(name, () => {
        if (!hasEnded()) return check();
        throw new Error(
          `${basename(command)} ended:\n${readFileSync(logPath, 'utf8').slice(-2000)}`,
        );
      }),
    stop: async (signal = 'SIGKILL') => (hasEnded() ? undefined : endProcessTrees([pid], signal)),
  };
}

/** Below the kernel's own range, so that no connection takes the port while its server is down. */
export async function freePort(address = '127.0.0.1'): Promise<number> {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    const probe = createServer().listen(port, address);
    try {
      await once(probe, 'listening');
      await once(probe.close(), 'close');
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
}
