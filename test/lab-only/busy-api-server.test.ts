import { join } from 'node:path';
import { expect } from 'chai';
import { createCluster } from '../../src/kubernetes/cluster.js';
import { openTransport } from '../../src/kubernetes/transport.js';
import type { Cluster } from '../../src/kubernetes/types.js';
import { systemClock } from '../../src/support/clock.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { labExtras } from '../harness/lab/extras.js';
import { editInventory, startWproxy } from '../harness/support/cli.js';
import { admin, hold, NEVER } from '../harness/support/cluster.js';
import { expectExit, wanted } from '../harness/support/scenes.js';

describe('a real API server that is busy or away', () => {
  const fleet = useFleet({ reset: 'once' });
  const opened: Cluster[] = [];
  afterEach(() => opened.splice(0).forEach((cluster) => cluster.close()));

  /** `before` runs ahead of each request that is not a watch. */
  async function connect(before?: (method: string) => unknown) {
    const real = await openTransport({ kubeconfig: join(fleet().dir, 'kubeconfig'), env: {} });
    const transport: typeof real = {
      server: real.server,
      close: () => real.close(),
      stream: (path, signal) => real.stream(path, signal),
      send: async (request, signal) => (await before?.(request.method), real.send(request, signal)),
    };
    opened.unshift(createCluster({ transport, clock: systemClock }));
    return opened[0];
  }

  it('takes a note although the holder writes between each read and write of it', async () => {
    const held = await hold(await connect(), 'run');
    let rival = async () => {};
    const slow = await connect(async (method) => {
      if (method === 'PATCH') await rival();
      await held.updateNotes(() => ({}));
    });
    const lock = slow.lease({ namespace: 'kube-system', name: 'wproxy', durationMs: 30_000 });
    rival = () => ((rival = async () => {}), held.updateNotes(() => ({ test: 'rival' })));
    await lock.updateNotes(({ test = 'nobody' }) => ({ test: `${test}, then us`, other: '1' }));
    expect((await lock.read()).notes).to.include({ test: 'rival, then us', other: '1' });
    await lock.updateNotes(() => ({ test: null, other: null }));
    expect((await lock.read()).notes).not.to.have.any.keys('test', 'other');
    await held.release();
  });

  it('proves a watch of the Nodes current, without a further list', async () => {
    let lists = 0;
    const cluster = await connect(() => lists++);
    await cluster.watchedNodes(NEVER);
    for (const unschedulable of [true, false]) {
      await admin(fleet(), 'PATCH', '/api/v1/nodes/win-3', { spec: { unschedulable } });
      const nodes = await cluster.freshNodes(NEVER);
      expect(nodes.find(({ name }) => name === 'win-3')).to.include({ unschedulable });
    }
    expect(lists).to.equal(1);
  });

  it('is outlasted by a rollout with default settings when it is down for 45 s', async () => {
    await editInventory(fleet(), { rollout: undefined });
    const run = startWproxy(fleet(), ['sync', '--limit', 'win-1,win-2']);
    await run.reached(/win-1.*restart/i);
    await labExtras(fleet()).restartApiServer(45_000);
    expectExit(await run.done, 0);
    for (const name of ['win-1', 'win-2']) {
      expect(await fleet().host(name).serviceEnvironment('kubelet')).to.include(
        await wanted(fleet()),
      );
      expect(
        (await admin(fleet(), 'GET', `/api/v1/nodes/${name}`)).spec.unschedulable,
      ).not.to.equal(true);
    }
  }).timeout(400_000);
});
