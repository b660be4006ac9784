/** Holds one fleet, and answers calls to it on a loopback port. Started by client.ts. */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { messageOf } from '../../../src/support/errors.js';
import type { Call, Control, DaemonOptions } from './client.js';
import { FLEET_FILES } from './files.js';
import { endRecorded, recordProcess, statePath } from './ledger.js';
import type { RunningFleet } from './types.js';

const { kind, dir, nodes, temporary }: DaemonOptions = JSON.parse(process.argv[2]);
const originals = new Map<string, Buffer>();
let fleet: RunningFleet | undefined = undefined;
let stopping: Promise<void> | undefined;

recordProcess(dir, process.pid);
process.on('SIGINT', quit).on('SIGTERM', quit);
// The channel closes however the starter ends, Ctrl-C and SIGKILL included.
process.on('disconnect', () => (temporary || !fleet) && quit());
process.on('uncaughtException', (error) => {
  console.error(error);
  if (process.connected) process.send?.({ error: messageOf(error) });
  void quit();
});

const started = await start();
for (const name of FLEET_FILES) originals.set(name, await readFile(join(dir, name)));
await writeFile(statePath(dir, 'control.json'), JSON.stringify(await serve(started)), {
  mode: 0o600,
});
fleet = started;
process.send?.({});

async function start(): Promise<RunningFleet> {
  return kind === 'lab'
    ? (await import('../lab/fleet.js')).startLabFleet(dir, nodes)
    : (await import('../sim/fleet.js')).startSimFleet(dir, nodes);
}

async function serve(running: RunningFleet): Promise<Control> {
  const token = randomUUID();
  const server = createServer(async (request, response) => {
    const reply = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.headers.authorization !== `Bearer ${token}`) return reply(401, {});
    try {
      const call = (await json(request)) as Call;
      if (call.method === 'stop') response.on('close', () => process.exit());
      reply(200, { value: await answer(running, call) });
    } catch (error) {
      console.error(error);
      reply(500, { error: messageOf(error) });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { kind, token, server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

async function answer(running: RunningFleet, { host, method, args }: Call): Promise<unknown> {
  if (method === 'ping') return undefined;
  if (method === 'stop') return stop();
  if (method === 'reset') await restoreFiles();
  const target = host === undefined ? running : running.host(host);
  const member: unknown = Reflect.get(target, method);
  if (typeof member !== 'function') throw new Error(`The ${kind} fleet has no call ${method}`);
  return member.apply(target, args);
}

async function restoreFiles(): Promise<void> {
  for (const [name, content] of originals) {
    await rm(join(dir, name), { force: true });
    await writeFile(join(dir, name), content, { mode: 0o600 });
  }
}

function stop(): Promise<void> {
  return (stopping ??= (async () => {
    await fleet?.stop().catch(console.error);
    await endRecorded(dir);
  })());
}

async function quit(): Promise<void> {
  await stop().catch(console.error);
  if (temporary && !process.connected) await rm(dir, { recursive: true, force: true });
  process.exit();
}
