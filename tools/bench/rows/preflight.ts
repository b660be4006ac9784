/** The preflight on a lab node, with registries that accept a connection and say nothing. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { editInventory } from '../../../test/harness/support/cli.js';
import { admin } from '../../../test/harness/support/cluster.js';
import { wproxy } from '../commands.js';
import type { Fleets, SizedFleet } from '../fleets.js';
import { compare } from '../measure.js';
import { describeComparison, type Row } from '../table.js';

export async function silentRegistries(fleets: Fleets): Promise<Row[]> {
  const lab = await fleets.lab();
  const sockets: Socket[] = [];
  const servers = Array.from({ length: 10 }, () =>
    createServer((socket) => sockets.push(socket.on('error', () => undefined))),
  );
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const images = servers.map((it) => `127.0.0.1:${(it.address() as AddressInfo).port}/app:1`);
  // Only a host that has something to change is tested.
  await editInventory(lab, { env: { SITE: 'north' } });
  try {
    const times = await compare(
      3,
      () => preflightWith(lab, images),
      () => preflightWith(lab, images.slice(0, 1)),
    );
    return [
      {
        work: 'A preflight with ten registries that never answer, against one',
        figure: describeComparison(times),
        target: 'at most 1.5×',
        met: times.ratio <= 1.5,
      },
    ];
  } finally {
    await editInventory(lab, { env: undefined });
    await listImages(lab, []);
    for (const socket of sockets) socket.destroy();
    for (const server of servers) server.close();
  }
}

async function preflightWith(lab: SizedFleet, images: readonly string[]) {
  await listImages(lab, images);
  const args = ['diff', '--preflight', '--limit', lab.hosts[0]];
  const run = await wproxy(args, { dir: lab.dir, exitCode: 2 });
  const silent = run.result.hosts[0].preflight?.notTested.filter(({ reason }) =>
    reason.includes('no answer in time'),
  );
  assert.equal(silent?.length, images.length, 'registries that were waited for');
  return run;
}

function listImages(lab: SizedFleet, images: readonly string[]) {
  const status = { images: images.map((name) => ({ names: [name] })) };
  return admin(lab, 'PATCH', `/api/v1/nodes/${lab.hosts[0]}/status`, { status });
}
