import { expect } from 'chai';
import { createCluster } from '../../../src/kubernetes/cluster.js';
import { ARCHIVE_NAME, requiredPermissions } from '../../../src/kubernetes/permissions.js';
import type { Permission } from '../../../src/kubernetes/types.js';
import { findDirectAddresses } from '../../../src/proxy/direct-addresses.js';
import { drainOptions, hold, PROXY, watching } from '../../harness/support/cluster.js';
import { STRICT } from '../../harness/support/workloads.js';
import { World } from './world.js';

describe('API calls', () => {
  let world: World;
  beforeEach(() => (world = new World()));

  for (const fault of [500, 503, 429, 'hang', 'lost'] as const) {
    it(`gets past a passing ${fault}`, async () => {
      await world.run(world.cluster.identity());
      world.failNext('GET', fault, fault);
      expect(await world.run(world.cluster.node('win-1'))).to.include({ name: 'win-1' });
    });
  }

  for (const [fault, attempts, cause] of [
    [500, 34, 'HTTP 500'],
    ['hang', 2, 'no answer within 20s'],
  ] as const) {
    it(`gives up on a lasting ${fault}`, async () => {
      world.intercept = () => fault;
      const error = await world.refusal(world.cluster.node('win-1'), 'api-unavailable');
      expect(error.message).to.equal(
        `Cannot get nodes "win-1" at https://api.cluster.example:6443: ${cause}`,
      );
      expect(world.sent).to.have.length(attempts);
    });
  }

  for (const [status, code] of [
    [400, 'api-error'],
    [401, 'api-unauthorized'],
    [403, 'api-forbidden'],
    [404, 'api-not-found'],
  ] as const) {
    it(`does not repeat a call that the server refuses with ${status}`, async () => {
      world.intercept = () => status;
      await world.refusal(world.cluster.getObject(PROXY), code);
      expect(world.sent).to.have.length(1);
    });
  }

  const throttled = (retryAfterMs: number) => ({ status: 429, body: 'Slow down', retryAfterMs });

  it('waits as long as Retry-After says', async () => {
    const inStatus = { kind: 'Status', details: { retryAfterSeconds: 4 } };
    const faults = [
      ...Array(7).fill(throttled(8000)),
      { status: 503, body: JSON.stringify(inStatus) },
    ];
    world.failNext('GET', ...faults);
    const started = world.clock.now();
    expect(await world.run(world.cluster.node('win-1'))).to.include({ name: 'win-1' });
    expect(world.clock.now() - started).to.equal(60_000);
  });

  for (const [ms, attempts, shown] of [
    [1000, 121, '1s'],
    [50_000, 3, '50s'],
    [3_600_000, 1, '1h'],
  ] as const) {
    it(`gives up on a lasting Retry-After of ${shown}`, async () => {
      world.intercept = () => throttled(ms);
      const { message } = await world.refusal(world.cluster.node('win-1'), 'api-unavailable');
      expect(message).to.include(`HTTP 429, retry after ${shown}`);
      expect(world.sent).to.have.length(attempts);
    });
  }

  it('cordons and drains although a silent webhook holds each write for 30 s', async () => {
    const direct = world.sim.transport();
    const send: typeof direct.send = async (request, signal) => {
      if (request.method !== 'GET') await world.clock.sleep(30_000, signal);
      return direct.send(request, signal);
    };
    const cluster = createCluster({ transport: { ...direct, send }, clock: world.clock });
    const node = await world.run(cluster.updateNode('win-1', () => ({ unschedulable: true })));
    expect(node.unschedulable).to.equal(true);
    await world.run(cluster.drain('win-1', drainOptions()));
  });

  it('repeats a write that got no answer', async () => {
    world.failNext('PATCH', 'hang');
    const node = await world.run(
      world.cluster.updateNode('win-1', () => ({ unschedulable: true })),
    );
    expect(node.unschedulable).to.equal(true);
  });

  it('names the missing permission', async () => {
    world.sim.authorize = () => false;
    const { hint } = await world.refusal(world.cluster.getObject(PROXY), 'api-forbidden');
    expect(hint).to.include('get proxies.config.openshift.io "cluster"');
  });

  it('keeps a name from reaching another path', async () => {
    await world.refusal(world.cluster.getObject({ ...PROXY, name: 'cluster?x' }), 'api-not-found');
  });

  it('reports each request with its time and outcome', async () => {
    const calls: unknown[] = [];
    world = new World(1, (...call) => calls.push(call));
    world.failNext('GET', 'hang');
    await world.run(world.cluster.node('win-1'));
    expect(calls).to.deep.equal([
      ['GET /api/v1/nodes/win-1', 20_000, 'no answer within 20s'],
      ['GET /api/v1/nodes/win-1', 0, '200'],
    ]);
  });

  it('ends calls, watches and renewals when closed', async () => {
    const held = await world.run(hold(world.cluster, 'run'));
    watching(world.cluster, PROXY);
    world.intercept = () => 'hang';
    const pending = world.cluster.node('win-1');
    world.cluster.close();
    await world.refusal(pending, 'api-error');
    world.sim.stop();
    const idle = await world.run(new Promise(() => {})).catch((error) => error.message);
    expect(idle).to.include('no timer is left');
    expect(held.lost.aborted).to.equal(true);
  });

  it('tries an Event once, and masks passwords in it', async () => {
    const node = { name: 'win-1', uid: 'u' };
    const event = { type: 'Normal', reason: 'Set', message: 'to http://a:pw@p.example' } as const;
    world.failNext('POST', 500);
    await world.refusal(world.cluster.recordEvent(node, event), 'api-unavailable');
    await world.run(world.cluster.recordEvent(node, event));
    const { items } = world.admin('GET', '/api/v1/events');
    expect(items).to.have.length(1);
    expect(items[0].message).to.equal('to http://a:***@p.example');
  });

  it('uses each permission that it asks for, and no other', async () => {
    const { cluster } = world;
    const wanted = requiredPermissions('kube-system');
    const used = new Set<Permission | undefined>();
    world.sim.authorize = (asked) => {
      const grant = wanted.find(
        ({ verb, group, resource, subresource, namespace = asked.namespace, name = asked.name }) =>
          JSON.stringify({ verb, group, resource, subresource, namespace, name }) ===
          JSON.stringify(asked),
      );
      used.add(grant);
      return grant !== undefined;
    };
    const watch = watching(cluster, 'windows-nodes');
    await world.run(Promise.all([cluster.identity(), cluster.drainBlockers(['win-1'], STRICT)]));
    await world.run(findDirectAddresses(cluster, [], true));
    const held = await world.run(hold(cluster, 'run'));
    const node = await world.run(cluster.updateNode('win-1', () => ({ unschedulable: true })));
    await world.run(cluster.drain('win-1', drainOptions()));
    await world.run(cluster.recordEvent(node, { type: 'Normal', reason: 'Done', message: 'done' }));
    const archive = cluster.lease({ namespace: 'kube-system', name: ARCHIVE_NAME, durationMs: 0 });
    for (const history of ['made', 'changed'])
      await world.run(archive.updateNotes(() => ({ history })));
    world.failNext('PUT', 409);
    const lock = cluster.lease({ namespace: 'kube-system', name: 'wproxy', durationMs: 0 });
    await world.run(lock.updateNotes(() => ({ halts: 'stop' })));
    await world.run(Promise.all([held.release(), watch.stop()]));
    expect([...used]).to.have.members(wanted);
  });
});
