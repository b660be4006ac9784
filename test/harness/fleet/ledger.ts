/** What a fleet has started, kept on disk so that it can be ended after its daemon has died. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { eventually } from './wait.js';

const GRACE_MS = 10_000;

/** The start time tells a process from a later one with the same id. */
interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly started: string;
  /** `T` is stopped. `D` waits in the kernel, as for a child that has yet to start its program. */
  readonly state: string;
}

/** Where a fleet keeps what tests have no use for: logs, server state and this ledger. */
export function statePath(dir: string, ...names: string[]): string {
  return join(dir, '.fleet', ...names);
}

/** Returns the call that strikes the process off again. */
export function recordProcess(dir: string, pid: number): () => void {
  const entry = record(dir, 'processes', String(pid), inspect(pid)?.started ?? '');
  return () => rmSync(entry, { force: true });
}

/** Notes a scratch folder that lies outside the fleet's own. */
export function recordFolder(dir: string, folder: string): void {
  record(dir, 'folders', basename(folder), folder);
}

/** Ends every recorded process but the caller, and removes the recorded folders. */
export async function endRecorded(dir: string): Promise<void> {
  const running = recorded(dir, 'processes')
    .filter(([pid, started]) => Number(pid) !== process.pid && isRunning(Number(pid), started))
    .map(([pid]) => Number(pid));
  // An interrupt first: it makes a Wine server end its processes, which are not its children.
  await endProcessTrees(running, 'SIGINT');
  for (const [, folder] of recorded(dir, 'folders')) {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Signals these processes and their descendants, and kills those that linger. */
export async function endProcessTrees(pids: number[], first: NodeJS.Signals): Promise<void> {
  const doomed = await freeze(pids);
  const survivors = () => doomed.filter(({ pid, started }) => isRunning(pid, started));
  for (const signal of [first, 'SIGKILL'] as const) {
    send(signal, survivors());
    send('SIGCONT', survivors());
    await eventually(() => survivors().length === 0, GRACE_MS);
  }
}

/** Stops whole trees, since a child that is born after the count would outlive its family. */
async function freeze(pids: number[]): Promise<Process[]> {
  let family: Process[] = [];
  let frozen = new Set<number>();
  await eventually(() => {
    family = withDescendants(pids);
    // Only those that were already stopped before this count can have had no child during it.
    const isComplete = family.every(({ pid }) => frozen.has(pid));
    frozen = new Set(family.filter(({ state }) => /[TD]/.test(state)).map(({ pid }) => pid));
    send('SIGSTOP', family);
    return isComplete;
  }, GRACE_MS);
  return family;
}

function send(signal: NodeJS.Signals, processes: Process[]): void {
  for (const { pid } of processes) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}

function record(dir: string, kind: string, name: string, content: string): string {
  mkdirSync(statePath(dir, kind), { recursive: true });
  writeFileSync(statePath(dir, kind, name), content);
  return statePath(dir, kind, name);
}

function recorded(dir: string, kind: string): [string, string][] {
  if (!existsSync(statePath(dir, kind))) return [];
  return readdirSync(statePath(dir, kind)).flatMap((name): [string, string][] => {
    const content = readIfPresent(statePath(dir, kind, name));
    return content ? [[name, content]] : [];
  });
}

function withDescendants(pids: number[]): Process[] {
  if (pids.length === 0) return [];
  const all = readdirSync('/proc').flatMap((name) => inspect(Number(name)) ?? []);
  const family = new Set(all.filter(({ pid }) => pids.includes(pid)));
  for (const { pid } of family) {
    for (const child of all) if (child.parent === pid) family.add(child);
  }
  return [...family];
}

function isRunning(pid: number, started: string): boolean {
  return inspect(pid)?.started === started;
}

/** Finds nothing without /proc. Only the simulated fleet runs there, and it is one process. */
function inspect(pid: number): Process | undefined {
  const stat = readIfPresent(`/proc/${pid}/stat`);
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields || fields[0] === 'Z') return undefined;
  return { pid, parent: Number(fields[1]), started: fields[19], state: fields[0] };
}

function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}
