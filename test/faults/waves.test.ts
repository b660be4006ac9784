import { expect } from 'chai';
import type { RolloutSettings } from '../../src/inventory/types.js';
import type { Json } from '../harness/sim/cluster/resources.js';
import { lift, startHalt, statusOf } from './admin.js';
import { killedAt } from './faults.js';
import { expectEachRestartedOnce, expectHolding, expectNothingLeftBehind } from './invariants.js';
import { during, quickly, quickWorld, setRollout, statuses, textOf } from './scenes.js';
import { BAD, GOOD, NO_PROXY_AT_ALL } from './settings.js';
import { LEASE, type World } from './world.js';

const CORDON = { spec: { unschedulable: true } };

function inWaves(nodes: number, count: number, more: Partial<RolloutSettings> = {}) {
  return quickWorld(nodes, { maxUnavailable: { count }, settleMs: 5000, ...more });
}

/** Who else was cordoned at each cordon. */
function company({ log }: World) {
  const cordoned = new Set<string>();
  return log.flatMap(({ host, event }) => {
    if (event === 'uncordon') cordoned.delete(host);
    return event === 'cordon' ? [[...cordoned.add(host)]] : [];
  });
}

const sizes = (world: World) => company(world).map(({ length }) => length);
const restartingNote = (world: World) =>
  world.api('GET', LEASE).metadata.annotations['wproxy/restarting'];

describe('waves', () => {
  it('follow the canaries, and start a turn as soon as one ends', async () => {
    const world = inWaves(8, 3, { canary: 2 });
    await quickly(world, 'win-3', { downtimeMs: 8000 });
    expect((await world.run()).result).to.equal('changed');
    expect(sizes(world).slice(0, 5)).to.deep.equal([1, 1, 1, 2, 3]);
    expect(Math.max(...sizes(world))).to.equal(3);
    expect(company(world)[5], 'beside the slow one').to.include('win-3');
    expectEachRestartedOnce(world);
    expectNothingLeftBehind(world);
    expect(restartingNote(world)).to.equal(undefined);
  });

  for (const [percent, atOnce] of [
    [10, 1],
    [49, 2],
    [50, 3],
  ]) {
    it(`take ${percent}% of 6 to be ${atOnce}`, async () => {
      const world = quickWorld(6, { maxUnavailable: { percent } });
      expect((await world.run({ command: 'diff' })).forecast?.atOnce).to.equal(atOnce);
    });
  }

  it('take no node that was NotReady for the canary of those that are Ready', async () => {
    const world = inWaves(4, 3);
    await quickly(world, 'win-4', { notReadyWhenHolding: '=' });
    world.host('win-4').onPower((up) => up || void quickly(world, 'win-4'));
    await world.clock.advance(1000);
    await world.run();
    expect(company(world).slice(0, 2)).to.deep.equal([['win-4'], ['win-1']]);
    expect(sizes(world)).to.deep.equal([1, 1, 1, 2]);
  });

  it('keep to one zone at a time', async () => {
    const world = inWaves(7, 3);
    const zoneOf = (name: string) => `zone-${Number(name.at(-1)) % 2}`;
    for (const { name } of world.hosts) {
      world.patchNode(name, {
        metadata: { labels: { 'topology.kubernetes.io/zone': zoneOf(name) } },
      });
    }
    await world.run();
    expect(company(world).map((names) => new Set(names.map(zoneOf)).size)).to.deep.equal(
      Array(7).fill(1),
    );
    expect(sizes(world)).to.deep.equal([1, 1, 2, 3, 1, 2, 3]);
  });

  it('count a node that someone else has taken out', async () => {
    const world = inWaves(6, 3);
    world.patchNode('win-6', CORDON);
    const limit = world.hosts.slice(0, 5).map(({ name }) => name);
    await world.run({ limit });
    expect(Math.max(...sizes(world))).to.equal(3);
    expect(world.hostsThat('shutdown')).to.have.length(5);
  });

  it('restart nothing while others have used up the budget', async () => {
    const world = inWaves(4, 2);
    for (const name of ['win-3', 'win-4']) world.patchNode(name, CORDON);
    const { hosts } = await world.run({ limit: ['win-1'] });
    expect(hosts[0].deferred?.code).to.equal('max-unavailable');
  });

  it('wait for minAvailable, and pass nobody over for it', async () => {
    const world = inWaves(5, 4, { minAvailable: { count: 3 } });
    expect((await world.run()).result).to.equal('changed');
    expect(Math.max(...sizes(world))).to.equal(2);
  });

  it('do not overrun --max-restarts', async () => {
    const world = inWaves(6, 4);
    expect((await world.run({ maxRestarts: 3 })).deferred?.code).to.equal('restart-limit');
    expect(world.hostsThat('cordon')).to.have.length(3);
  });

  it('finish the turns in progress after wproxy halt, and start no other', async () => {
    const world = inWaves(6, 2);
    const result = await world.run(during('win-3 write', () => startHalt(world)));
    expect(statuses(result).join(' ')).to.equal('changed changed changed drift drift drift');
    expectNothingLeftBehind(world);
  });

  it('let a bad value cost one node', async () => {
    const world = inWaves(5, 4);
    expect((await world.run({ desired: BAD })).error?.code).to.equal('halted');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-1']);
  });

  it('let a fault that the canary missed cost one wave, which is put back', async () => {
    const world = inWaves(7, 3);
    await quickly(world, 'win-1', { notReadyWhenHolding: undefined });
    const result = await world.run({ desired: BAD });
    expect(result.error?.code).to.equal('halted');
    expect(statuses(result).join(' ')).to.equal('changed failed failed failed drift drift drift');
    await expectHolding(world, NO_PROXY_AT_ALL, world.hosts.slice(1));
    expectNothingLeftBehind(world);
  });

  it('do not let two drains wait for the same disruption budget', async () => {
    const world = inWaves(4, 3);
    const draining = new Set<string>();
    let most = 0;
    // The budget allows nothing while a replacement is starting, and here each takes a while.
    const { items } = world.api('GET', '/apis/policy/v1/poddisruptionbudgets');
    const path = `/apis/policy/v1/namespaces/default/poddisruptionbudgets/${(items[0] as Json).metadata.name}`;
    world.api('PATCH', path, { spec: { maxUnavailable: 0 } });
    setRollout(world, { waitForBudgets: true });
    const { result } = await world.run({
      onEvent: (event) => {
        if (event.type !== 'step') return;
        if (event.step === 'write') {
          draining.delete(event.turn.host);
          world.api('PATCH', path, { spec: { maxUnavailable: 0 } });
        } else if (event.step === 'drain') {
          most = Math.max(most, draining.add(event.turn.host).size);
          void world.clock
            .sleep(2500)
            .then(() => world.api('PATCH', path, { spec: { maxUnavailable: 1 } }));
        }
      },
    });
    expect([result, most]).to.deep.equal(['changed', 1]);
    expect(Math.max(...sizes(world))).to.be.above(1);
  });

  for (const count of [3, 1]) {
    it(`are recovered after a kill by a run with a budget of ${count}`, async () => {
      const world = inWaves(5, 3);
      await world.attempt(killedAt('wait', 'win-4'));
      expect(world.cordoned()).to.have.length(3);
      expect(JSON.parse(restartingNote(world))).to.include({ version: 2 });
      expect((await statusOf(world)).turns).to.have.length(3);

      setRollout(world, { maxUnavailable: { count } });
      expect((await world.run()).result).to.equal('changed');
      expectEachRestartedOnce(world);
      expectNothingLeftBehind(world);
      expect(restartingNote(world)).to.equal(undefined);
    });
  }

  it('go on beside a stuck node after resume, with a budget that is smaller by it', async () => {
    const world = inWaves(6, 3);
    await quickly(world, 'win-1', { neverReturns: true });
    await world.run();
    await lift(world);
    const result = await world.run();
    expect(statuses(result)).to.deep.equal(['failed', ...Array(5).fill('changed')]);
    expect(result.hosts[0].error?.code).to.equal('node-stuck');
    expect(Math.max(...sizes(world))).to.equal(3);
  });

  it('serve a rollback too', async () => {
    const world = inWaves(4, 3);
    await world.run();
    world.log.length = 0;
    await world.run({ command: 'rollback' });
    expect(sizes(world)).to.deep.equal([1, 1, 2, 3]);
    await expectHolding(world, NO_PROXY_AT_ALL);
  });

  it('are foretold by diff, with their time once there are past turns', async () => {
    const world = inWaves(8, 3);
    const forecast = async () => textOf(await world.run({ command: 'diff' }));
    expect(await forecast())
      .to.include('restart 8: 1 canary, then up to 3 at a time.')
      .and.not.include('takes');
    await world.run({ maxRestarts: 1 });
    expect(await forecast()).to.include('Based on past turns, that takes about');

    const { forecast: { seconds = 0 } = {} } = await world.run({ command: 'diff' });
    const began = world.clock.now();
    await world.run();
    expect((world.clock.now() - began) / 1000).to.be.within(seconds!, seconds! * 1.5);
    await expectHolding(world, GOOD);
  });
});

describe('changes that need no restart', () => {
  it('go to the canaries one by one, and then to many hosts at once', async () => {
    const world = quickWorld(6, { canary: 2 });
    const at: number[] = [];
    await world.run({
      maxRestarts: 0,
      onCall: ({ name }) => void (name.endsWith('shutdown-script') && at.push(world.clock.now())),
    });
    const together = at.slice(1).map((time, index) => time - at[index] < 100);
    expect(together).to.deep.equal([false, false, true, true, true]);
  });
});

describe('the Nodes', () => {
  async function listings(nodes: number, mayWatch: boolean) {
    const world = quickWorld(nodes);
    world.cluster.authorize = ({ verb }) => mayWatch || verb !== 'watch';
    const process = world.start();
    expect((await world.clock.run(process.ended))?.result).to.equal('changed');
    return process.sent.filter(({ path }) => path.startsWith('/api/v1/nodes?')).length;
  }

  it('are listed as often for many turns as for few', async () => {
    // To observe, twice for the preflight (the Linux Nodes, and the images), and to start the watch.
    expect([await listings(2, true), await listings(5, true)]).to.deep.equal([4, 4]);
  });

  it('are listed for each turn where they may not be watched', async () => {
    expect(await listings(3, false)).to.be.above(4 + 3);
  });

  it('are seen to change between two turns', async () => {
    const world = quickWorld(3, { minAvailable: { count: 2 } });
    const { hosts } = await world.run({
      limit: ['win-1', 'win-2'],
      ...during('win-1 restart', () => world.patchNode('win-3', CORDON)),
    });
    expect(hosts[1].deferred?.code).to.equal('min-available');
  });
});
