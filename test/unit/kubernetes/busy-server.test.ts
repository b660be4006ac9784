import { expect } from 'chai';
import { createCluster } from '../../../src/kubernetes/cluster.js';
import type { ApiRequest } from '../../../src/kubernetes/types.js';
import { hold, LEASE, PROXY } from '../../harness/support/cluster.js';
import { World, type Fault } from './world.js';

const LOCK = { namespace: 'kube-system', name: 'wproxy', durationMs: 120_000 };
const REFUSED = { status: 502, body: 'Bad Gateway' };
const THROTTLED = { status: 429, body: 'Too many requests, please try again later.\n' };

describe('a busy API server', () => {
  let world: World;
  beforeEach(async () => {
    world = new World();
    await world.run(world.cluster.identity());
  });

  const failFor = (ms: number, fault: Fault) => {
    const end = world.clock.now() + ms;
    world.intercept = () => (world.clock.now() < end ? fault : undefined);
  };

  /** A client whose requests wait this long on their way to the server. */
  const slowClient = (delay: (request: ApiRequest) => number) => {
    const direct = world.sim.transport();
    const send: typeof direct.send = async (request, signal) => {
      await world.clock.sleep(delay(request), signal);
      return direct.send(request, signal);
    };
    return createCluster({ transport: { ...direct, send }, clock: world.clock });
  };

  for (const [what, fault] of Object.entries<Fault>({
    'its own 503': 503,
    'a 401': 401,
    "a gateway's page": REFUSED,
    silence: 'hang',
    'plain-text 429s': { ...THROTTLED, retryAfterMs: 1000 },
    'a Retry-After of 16 s': { ...THROTTLED, retryAfterMs: 16_000 },
  })) {
    it(`is ridden out by reads, writes and the lock through 60 s of ${what}`, async () => {
      for (const phase of [0, 2500, 4900]) {
        world = new World();
        const held = await world.run(hold(world.cluster, 'run', LOCK.durationMs));
        await world.clock.advance(phase);
        failFor(60_000, fault);
        const [nodes, node] = await world.run(
          Promise.all([
            world.cluster.windowsNodes(),
            world.cluster.updateNode('win-1', () => ({ unschedulable: true })),
            world.cluster.lease(LOCK).updateNotes(() => ({ halts: 'stop' })),
            world.clock.sleep(59_900).then(() => held.updateNotes(() => ({ a: '1' }))),
          ]),
        );
        await world.run(held.confirm());
        expect([nodes.length, node.unschedulable]).to.deep.equal([3, true]);
        expect(held.notes()).to.deep.equal({ halts: 'stop', a: '1' });
      }
    });
  }

  it('may queue every request for 15 s', async () => {
    const cluster = slowClient(() => 15_000);
    const held = await world.run(hold(cluster, 'run', LOCK.durationMs));
    expect(await world.run(cluster.node('win-1'))).to.include({ name: 'win-1' });
    await world.clock.advance(600_000);
    await world.run(Promise.all(Array.from({ length: 30 }, () => held.confirm())));
    expect(world.clock.now()).to.be.below(700_000);
  });

  it('is given two minutes once, and not by each call in turn', async () => {
    world.intercept = () => REFUSED;
    await world.refusal(world.cluster.node('win-1'), 'api-unavailable');
    expect(world.clock.now()).to.be.within(115_000, 120_000);
    await world.refusal(world.cluster.node('win-2'), 'api-unavailable');
    expect(world.clock.now()).to.be.below(126_000);
  });

  it('is given 5 s if it has never answered, unless the caller awaits it', async () => {
    let down = true;
    const direct = world.sim.transport();
    const send: typeof direct.send = async (...call) => (down ? REFUSED : direct.send(...call));
    const options = { transport: { ...direct, send }, clock: world.clock };
    await world.refusal(createCluster(options).identity(), 'api-unavailable');
    expect(world.clock.now()).to.be.at.most(5000);
    void world.clock.sleep(60_000).then(() => (down = false));
    await world.run(createCluster({ ...options, awaitsFirstAnswer: true }).identity());
  });

  it('may refuse everyone just after its restart', async () => {
    world.failNext('GET', REFUSED, 403, 403);
    expect(await world.run(world.cluster.node('win-1'))).to.include({ name: 'win-1' });
    await world.clock.advance(10_000);
    world.failNext('GET', 403);
    await world.refusal(world.cluster.node('win-1'), 'api-forbidden');
  });

  it('is said to throttle when it answers 429 in plain text', async () => {
    world.intercept = () => THROTTLED;
    const { message } = await world.refusal(world.cluster.node('win-1'), 'api-unavailable');
    expect(message).to.include('the server is throttling requests (HTTP 429)');
  });

  for (const user of ['system:unauthenticated', 'system:anonymous']) {
    it(`has the token blamed for a 403 about ${user}`, async () => {
      world = new World();
      const message = `clusters.management.cattle.io "c-1" is forbidden: User "${user}" cannot get resource "clusters"`;
      world.intercept = () => ({ status: 403, body: JSON.stringify({ kind: 'Status', message }) });
      const { hint } = await world.refusal(world.cluster.getObject(PROXY), 'api-unauthorized');
      expect(hint).to.include('token').and.not.include('role');
    });
  }

  for (const [what, delayMs, pages] of [
    ['quick', 0, 400],
    ['slow', 10_000, 31],
  ] as const) {
    it(`is not followed through ${what} pages that never end`, async () => {
      let sent = 0;
      const send = async () => {
        await world.clock.sleep(delayMs);
        const metadata = { continue: `page-${++sent}` };
        const page = { apiVersion: 'v1', kind: 'NodeList', metadata, items: [] };
        return { status: 200, body: JSON.stringify(page) };
      };
      const transport = { ...world.sim.transport(), send };
      const listing = createCluster({ transport, clock: world.clock }).windowsNodes();
      const { message } = await world.refusal(listing, 'api-error');
      expect(message).to.include('did not end within 400 pages or 5m');
      expect(sent).to.equal(pages);
    });
  }

  describe('with a run that writes its lock without a pause', () => {
    async function busyRun(forMs: number) {
      const held = await world.run(hold(world.cluster, 'run', LOCK.durationMs));
      const write = async () => {
        while (world.clock.now() < forMs) {
          await held.updateNotes(() => ({ at: String(world.clock.now()) }));
          await world.clock.sleep(100);
        }
      };
      void write();
      return held;
    }
    const farAway = () => slowClient(() => 2000).lease(LOCK);

    it('takes a note from far away at once, and loses none of either side', async () => {
      const held = await busyRun(60_000);
      await world.run(farAway().updateNotes(() => ({ halts: 'first' })));
      expect(world.clock.now()).to.equal(6000);
      const add = (halt: string) => farAway().updateNotes(({ halts }) => ({ halts: halts + halt }));
      await world.run(Promise.all([add(' second'), add(' third')]));
      await world.clock.advance(1000);
      expect(held.notes().halts).to.equal('first second third');
      await world.run(farAway().updateNotes(() => ({ halts: null })));
      expect(world.admin('GET', LEASE).metadata.annotations).not.to.have.property('wproxy/halts');
    });

    it('takes it at the first pause where the role may not patch', async () => {
      world.sim.authorize = ({ verb }) => verb !== 'patch';
      const held = await busyRun(60_000);
      await world.run(farAway().updateNotes(() => ({ halts: 'stop' })));
      await world.run(held.confirm());
      expect(held.notes()).to.include({ halts: 'stop' });
    });
  });
});
