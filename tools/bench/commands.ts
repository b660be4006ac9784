/** What is timed. Each checks its own outcome, so that a failure cannot pass for speed. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { FleetResult, HostResult } from '../../src/results/types.js';
import { messageOf } from '../../src/support/errors.js';
import { timed, type RunOptions } from './measure.js';

export const WPROXY = [
  process.execPath,
  process.env.WPROXY_BIN ?? fileURLToPath(new URL('../../bin/wproxy.js', import.meta.url)),
];

export interface BenchFleet {
  readonly dir: string;
  readonly hosts: readonly string[];
}

/** Runs wproxy with `-o json`, inside `wrapper` if there is one. */
export async function wproxy(args: string[], options: RunOptions, wrapper: string[] = []) {
  const run = await timed([...wrapper, ...WPROXY, ...args, '-o', 'json'], options);
  return { ...run, result: JSON.parse(run.stdout) as FleetResult };
}

export async function diffInSync(
  { dir, hosts }: BenchFleet,
  { flags = [], wrapper }: { flags?: string[]; wrapper?: string[] } = {},
) {
  const run = await wproxy(['diff', ...flags], { dir }, wrapper);
  assert.deepEqual(namesOf(run.result, isVerified), hosts, 'hosts in sync and verified');
  return run;
}

export function namesOf(result: FleetResult, matches: (host: HostResult) => boolean): string[] {
  return result.hosts.filter(matches).map(({ name }) => name);
}

export function isVerified({ status, services }: HostResult): boolean {
  const current = services.filter(({ state }) => state === 'current').map(({ name }) => name);
  return status === 'in-sync' && current.includes('kubelet') && current.includes('containerd');
}

/** The least that any tool must do: log in to every host at once, and start PowerShell. */
export function floor(fleet: BenchFleet): Promise<{ ms: number }> {
  // Now and then Wine crashes as it exits, which wproxy does not mind and ssh does.
  return greetAll(fleet).catch((error: unknown) => {
    console.error(`Taking the floor again: ${messageOf(error)}`);
    return greetAll(fleet);
  });
}

async function greetAll({ dir, hosts }: BenchFleet): Promise<{ ms: number }> {
  // A bare string, since any cmdlet would load a module.
  const script = Buffer.from("'hello'", 'utf16le').toString('base64');
  const command = `powershell.exe -NoProfile -NonInteractive -EncodedCommand ${script}`;
  const ssh = ['ssh', '-F', join(dir, 'ssh_config')];
  const started = performance.now();
  const runs = hosts.map((host) => timed([...ssh, host, command], { dir }));
  await Promise.allSettled(runs);
  const ms = performance.now() - started;
  for (const { stdout } of await Promise.all(runs)) assert.equal(stdout.trim(), 'hello');
  return { ms };
}
