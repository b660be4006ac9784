/** `npm run demo`: the real CLI finds drift on a throwaway fleet, repairs it and verifies it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import chalk from 'chalk';
import { Command } from 'commander';
import { messageOf } from '../../src/support/errors.js';
import { upFleet } from '../../test/harness/fleet/client.js';
import type { FleetKind } from '../../test/harness/fleet/types.js';
import { BIN } from '../../test/harness/support/cli.js';

const NODES = 3;
const STEP_TIMEOUT_MS = 10 * 60_000;

const FLEETS = {
  sim: `a simulated fleet: ${NODES} hosts and a cluster, played by a Node.js process on loopback`,
  lab: `the lab: ${NODES} hosts under Wine and a real API server. Its first start installs its parts`,
};

const STEPS = [
  { args: ['diff'], exit: 2, why: 'The cluster has a proxy, and no node knows of it' },
  { args: ['sync', '--yes'], exit: 0, why: 'Drain, change and restart one node at a time' },
  { args: ['verify'], exit: 0, why: "Ask each service's running process what it holds" },
  { args: ['diff'], exit: 0, why: 'Nothing is left to do' },
];

const program = new Command('npm run demo --').option('--lab', 'use the lab').parse();
await demo(program.opts().lab ? 'lab' : 'sim').catch((error) => program.error(messageOf(error)));

async function demo(kind: FleetKind): Promise<void> {
  console.log(`This is the real wproxy, on ${FLEETS[kind]}.\nNo real Windows is involved.`);
  const dir = await mkdtemp(join(tmpdir(), 'wproxy-demo-'));
  // A temporary fleet clears up after itself, should Ctrl-C end this process while it starts.
  const fleet = await upFleet(kind, dir, NODES, { temporary: true });
  const interrupted = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => interrupted.abort(new Error('The demo was interrupted.')));
  }
  try {
    for (const step of STEPS) await show(step, dir, interrupted.signal);
  } finally {
    await fleet.stop();
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  }
  console.log('\nThe fleet has been removed. README.md shows how to start on your own cluster.');
}

async function show({ args, exit, why }: (typeof STEPS)[number], dir: string, stop: AbortSignal) {
  const command = `wproxy ${args.join(' ')}`;
  console.log(`\n${chalk.dim(`# ${why}`)}\n${chalk.bold(`$ ${command}`)}`);
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd: dir,
    // The user's own inventory and agent must not get a look in.
    env: { ...process.env, WPROXY_INVENTORY: undefined, SSH_AUTH_SOCK: undefined },
    stdio: ['ignore', 'inherit', 'inherit'],
    timeout: STEP_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  stop.onabort = () => child.kill();
  const [code] = await once(child, 'close');
  stop.throwIfAborted();
  if (code !== exit) throw new Error(`${command} exited with ${code}, and should with ${exit}.`);
}
