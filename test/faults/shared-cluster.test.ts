import { expect } from 'chai';
import { abandon } from '../../src/commands/resume/resume.js';
import { historyOf, lift, statusOf, uninstallFrom } from './admin.js';
import { killedAt } from './faults.js';
import { expectHolding, expectNothingLeftBehind } from './invariants.js';
import { labels, quickWorld } from './scenes.js';
import { BAD, GOOD, NEWER, NO_PROXY_AT_ALL, WITH_CA } from './settings.js';
import { LEASE, type World } from './world.js';

const EAST = { inventory: { path: 'east.yaml', hosts: ['win-1', 'win-2'] } };
const WEST = { inventory: { path: 'west.yaml', hosts: ['win-3', 'win-4'] } };
const east = (world: World) => world.hosts.slice(0, 2);
const west = (world: World) => world.hosts.slice(2);

describe('two inventories with the same host names for different Nodes', () => {
  const [A, B] = [EAST, WEST].map(({ inventory }) => ({
    inventory: { ...inventory, names: ['first', 'second'] },
  }));

  it('each roll back their own rollout', async () => {
    const world = quickWorld(4);
    await world.run(A);
    await world.run({ ...B, desired: NEWER });
    expect((await world.run({ ...A, command: 'rollback' })).result).to.equal('changed');
    await expectHolding(world, NO_PROXY_AT_ALL, east(world));
    await expectHolding(world, NEWER, west(world));
  });

  it("leave each other's open turn alone, and halt nothing", async () => {
    const world = quickWorld(4);
    await world.attempt({ ...A, ...killedAt('wait', 'first') });
    await world.run(B);
    expect((await statusOf(world, GOOD, B)).halts).to.deep.equal([]);
    expect(world.cordoned()).to.deep.equal(['win-1']);

    for (const each of [A, B]) expect((await world.run(each)).result).to.equal('changed');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-2', 'win-3', 'win-4']);
    expectNothingLeftBehind(world);
  });

  it("do not lift each other's halts", async () => {
    const world = quickWorld(4);
    await world.run({ ...A, desired: BAD });
    await world.run(A);
    await world.run({ ...A, command: 'rollback' });
    expect((await lift(world, B)).lifted).to.deep.equal([]);
    for (const desired of [BAD, GOOD]) {
      expect((await world.run({ ...A, desired })).error?.code).to.equal('halted');
    }
  });

  it("do not abandon each other's turns", async () => {
    const world = quickWorld(4);
    await world.attempt({ ...A, ...killedAt('wait', 'first') });
    const abandonIn = (inventory: typeof A) => {
      const { run } = world.start(inventory);
      return world.clock.run(abandon(run, 'first', run.allHosts).catch(({ code }) => code));
    };
    expect(await abandonIn(B)).to.equal('no-such-turn');
    expect((await abandonIn(A)).abandoned).to.have.length(1);
  });

  it('each see their own Nodes in status', async () => {
    const world = quickWorld(4);
    await world.run(A);
    expect((await statusOf(world, GOOD, B)).hosts).to.containSubset([
      { name: 'first', node: 'win-3', state: 'to-do' },
      { name: 'second', node: 'win-4', state: 'to-do' },
    ]);
  });
});

describe('an inventory that is split in two', () => {
  it('lets one half roll back after the other has synced', async () => {
    const world = quickWorld(4);
    await world.run();
    await world.run({ desired: NEWER });
    await world.run({ ...EAST, desired: WITH_CA });
    const { result } = await world.run({ ...WEST, command: 'rollback', desired: NEWER });
    expect(result).to.equal('changed');
    await expectHolding(world, GOOD, west(world));
    expect((await world.run({ ...EAST, desired: WITH_CA })).result).to.equal('in-sync');
  });
});

describe('uninstall of one of two inventories', () => {
  async function afterUninstallOfWest() {
    const world = quickWorld(4);
    await world.run(EAST);
    await world.run({ ...EAST, desired: NEWER });
    const { run } = await world.run({ ...EAST, command: 'rollback', desired: NEWER });
    await world.run(WEST);
    for (const name of ['win-1', 'win-3']) {
      world.patchNode(name, { metadata: { annotations: { 'wproxy/host-key': 'a key' } } });
    }
    expect((await uninstallFrom(world, WEST)).result).to.equal('changed');
    return { world, rollback: run! };
  }

  it("leaves the other's halt and history", async () => {
    const { world, rollback } = await afterUninstallOfWest();
    expect((await statusOf(world, NEWER, EAST)).halted).to.equal(true);
    expect((await historyOf(world, EAST)).runs.map(({ id }) => id)).to.include(rollback.id);
    expect((await world.run({ ...EAST, desired: NEWER })).error?.code).to.equal('halted');
    await expectHolding(world, GOOD);
  });

  it("leaves the other's halt at a Node that has been deleted", async () => {
    const world = quickWorld(4);
    await world.run({ ...EAST, limit: ['win-2'] });
    await world.run({ ...EAST, desired: BAD });
    world.api('DELETE', '/api/v1/nodes/win-1');
    await world.run(WEST);
    await uninstallFrom(world, WEST);
    expect((await statusOf(world, BAD, EAST)).halted).to.equal(true);
  });

  it('takes its own labels and host keys only', async () => {
    const { world } = await afterUninstallOfWest();
    const keyOf = (name: string) => world.node(name).metadata.annotations?.['wproxy/host-key'];
    expect(['win-1', 'win-3'].map(keyOf)).to.deep.equal(['a key', undefined]);
    expect(labels(world).map(Boolean)).to.deep.equal([true, true, false, false]);
  });

  it('leaves nothing once the other is uninstalled too', async () => {
    const { world } = await afterUninstallOfWest();
    expect((await uninstallFrom(world, EAST)).result).to.equal('changed');
    const notes = Object.keys(world.api('GET', LEASE).metadata.annotations ?? {});
    expect(notes.filter((key) => key.startsWith('wproxy/'))).to.deep.equal([]);
    expect(labels(world).filter(Boolean)).to.deep.equal([]);
    expectNothingLeftBehind(world);
  });
});
