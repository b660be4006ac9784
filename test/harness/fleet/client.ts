import { fork, type ChildProcess } from 'node:child_process';
import { mkdir, open, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { apiClient, readKubeconfig, type ApiAccess } from './api.js';
import { endRecorded, statePath } from './ledger.js';
import type { Fleet, FleetHost, FleetKind, FleetLogEntry } from './types.js';

/** Long enough for a first lab, which downloads and builds its parts. */
export const START_TIMEOUT_MS = 20 * 60_000;

export interface DaemonOptions {
  readonly kind: FleetKind;
  readonly dir: string;
  readonly nodes: number;
  /** The fleet ends, and its folder goes, if this process ends first. */
  readonly temporary?: boolean;
}

export interface Control extends ApiAccess {
  readonly kind: FleetKind;
}

export interface Call {
  readonly host?: string;
  readonly method: string;
  readonly args: readonly unknown[];
}

/** Starts a fleet in a process of its own, and returns once it is ready. */
export async function upFleet(
  kind: FleetKind,
  folder: string,
  nodes: number,
  { temporary }: Pick<DaemonOptions, 'temporary'> = {},
): Promise<Fleet> {
  const dir = resolve(folder);
  if (await isUp(dir)) throw new Error(`A fleet is already up in ${dir}. Bring it down first.`);
  await downFleet(dir);
  await mkdir(statePath(dir), { recursive: true, mode: 0o700 });
  const daemon = await startDaemon({ kind, dir, nodes, temporary });
  const error = await outcome(daemon);
  if (error !== undefined) {
    daemon.kill();
    await endRecorded(dir);
    throw new Error(`The ${kind} fleet did not start: ${error}\nLogs: ${statePath(dir)}`);
  }
  if (temporary) daemon.channel?.unref();
  else daemon.disconnect();
  daemon.unref();
  return connectFleet(dir);
}

export async function connectFleet(folder: string): Promise<Fleet> {
  const dir = resolve(folder);
  if (!(await isUp(dir))) throw new Error(`No fleet is up in ${dir}.`);
  return {
    kind: (await readControl(dir)).kind,
    dir,
    api: apiClient(await readKubeconfig(join(dir, 'kubeconfig'))),
    host: (name) => remoteHost(dir, name),
    log: () => callFleet<FleetLogEntry[]>(dir, 'log'),
    inspectingProxy: (settings) => callFleet<string>(dir, 'inspectingProxy', settings),
    reset: () => callFleet(dir, 'reset'),
    stop: () => downFleet(dir),
  };
}

/** Ends all that the fleet started, whether or not its daemon still runs. */
export async function downFleet(dir: string): Promise<void> {
  await callFleet(dir, 'stop').catch(() => undefined);
  await endRecorded(dir);
  await rm(statePath(dir), { recursive: true, force: true, maxRetries: 3 });
}

/** Calls any method of the running fleet, including those that only one kind has. */
export function callFleet<T = void>(dir: string, method: string, ...args: unknown[]): Promise<T> {
  return call(dir, { method, args });
}

async function startDaemon(options: DaemonOptions): Promise<ChildProcess> {
  const log = await open(statePath(options.dir, 'daemon.log'), 'a');
  try {
    return fork(fileURLToPath(new URL('daemon.ts', import.meta.url)), [JSON.stringify(options)], {
      cwd: fileURLToPath(new URL('../../..', import.meta.url)),
      execArgv: ['--import=tsx'],
      detached: true,
      stdio: ['ignore', log.fd, log.fd, 'ipc'],
    });
  } finally {
    await log.close();
  }
}

/** Resolves to why the daemon failed, or to nothing once it is ready. */
function outcome(daemon: ChildProcess): Promise<string | undefined> {
  return new Promise((settle) => {
    setTimeout(() => settle('it took too long'), START_TIMEOUT_MS).unref();
    daemon.on('message', ({ error }: { error?: string }) => settle(error));
    daemon.on('error', (error) => settle(error.message));
    daemon.on('exit', () => settle('its daemon ended'));
  });
}

function remoteHost(dir: string, host: string): FleetHost {
  return new Proxy({} as FleetHost, {
    // Without the exception for `then`, awaiting a host would take it for a promise.
    get: (_, method) =>
      typeof method === 'string' && method !== 'then'
        ? (...args: unknown[]) => call(dir, { host, method, args })
        : undefined,
  });
}

function isUp(dir: string): Promise<boolean> {
  return callFleet(dir, 'ping').then(
    () => true,
    () => false,
  );
}

async function call<T>(dir: string, request: Call): Promise<T> {
  // JSON would turn an optional argument that was left undefined into null.
  const args = request.args.slice(0, request.args.findLastIndex((arg) => arg !== undefined) + 1);
  const { status, body } = await apiClient(await readControl(dir))('POST', '/', {
    ...request,
    args,
  });
  const { value, error } = body as { value: T; error?: string };
  if (status !== 200) throw new Error(`Fleet call ${request.method} failed: ${error ?? status}`);
  return value;
}

async function readControl(dir: string): Promise<Control> {
  return JSON.parse(await readFile(statePath(dir, 'control.json'), 'utf8'));
}
