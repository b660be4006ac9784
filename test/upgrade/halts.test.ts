import { expect } from 'chai';
import { startHalt } from '../faults/admin.js';
import { expectHolding, expectNothingLeftBehind, expectSafe } from '../faults/invariants.js';
import { BAD, GOOD, NO_PROXY_AT_ALL } from '../faults/settings.js';
import type { World } from '../faults/world.js';
import { BOTH_ORDERS, NEW, newWorld, OLD, type Options, type Version } from './versions.js';

async function expectHalted(world: World, version: Version, desired: Options['desired']) {
  const restarts = world.hostsThat('shutdown');
  const result = await version.run(world, { desired });
  expect(result?.error?.code, `the sync of ${version.name}`).to.equal('halted');
  expect(world.hostsThat('shutdown'), `restarts by ${version.name}`).to.deep.equal(restarts);
}

async function haltedBy(version: Version) {
  const world = await newWorld(2);
  expect((await version.run(world, { desired: 'BAD' }))?.error?.code).to.equal('halted');
  return world;
}

describe('the halt of a bad value', () => {
  for (const [first, second] of BOTH_ORDERS) {
    it(`by ${first.name} stops ${second.name}`, async () => {
      await expectHalted(await haltedBy(first), second, 'BAD');
    });

    for (const resumer of [OLD, NEW]) {
      it(`by ${first.name} is lifted for ${second.name} by ${resumer.name}`, async () => {
        const world = await haltedBy(first);
        for (const { name } of world.hosts) {
          await world.misbehave(name, { notReadyWhenHolding: undefined, downtimeMs: 0 });
        }
        await resumer.resume(world);
        expect((await second.run(world, { desired: 'BAD' }))?.result).to.equal('changed');
        expect((await first.run(world, { desired: 'BAD' }))?.result).to.equal('in-sync');
        await expectHolding(world, BAD);
      });
    }

    it(`by ${first.name} still stops both after this build rolls out others`, async () => {
      const world = await haltedBy(first);
      expect((await NEW.run(world))?.result).to.equal('changed');
      for (const version of [OLD, NEW]) await expectHalted(world, version, 'BAD');
    });
  }

  it('by this build still stops it after 2fdd91d rolls out others', async () => {
    const world = await haltedBy(NEW);
    expect((await OLD.run(world))?.result).to.equal('changed');
    await expectHalted(world, NEW, 'BAD');
  });

  it('that 2fdd91d deleted stops it again once this build has rolled out', async () => {
    const world = await haltedBy(NEW);
    await OLD.run(world);
    await NEW.run(world, { desired: 'NEWER' });
    await expectHalted(world, OLD, 'BAD');
  });
});

describe('wproxy halt', () => {
  async function halted() {
    const world = await newWorld(2);
    await world.clock.run(startHalt(world));
    return world;
  }

  // 2fdd91d reads the halts only before its first node, so nothing stops a run that is past that.
  it('outlasts a run of 2fdd91d that holds the Lease, and does not disturb its turn', async () => {
    const world = await newWorld(2);
    const result = await OLD.run(world, {
      limit: ['win-1'],
      onDelivered: ({ name }) => void (name === 'win-1 restart' && startHalt(world)),
    });
    expect(result?.result).to.equal('changed');
    for (const version of [OLD, NEW]) await expectHalted(world, version, 'GOOD');
    expectSafe(world);
    expectNothingLeftBehind(world);
  });

  it('still stops this build after 2fdd91d rolls out settings that it does not name', async () => {
    const world = await halted();
    await OLD.run(world, { desired: 'NEWER' });
    await expectHalted(world, NEW, 'GOOD');
  });

  it('does not keep 2fdd91d from rolling back', async () => {
    const world = await newWorld(2);
    await NEW.run(world);
    await world.clock.run(startHalt(world));
    expect((await OLD.run(world, { command: 'rollback' }))?.result).to.equal('changed');
    await expectHolding(world, NO_PROXY_AT_ALL);
    await expectHalted(world, NEW, 'NEWER');
  });

  for (const resumer of [OLD, NEW]) {
    it(`stops both until the resume of ${resumer.name}`, async () => {
      const world = await halted();
      for (const version of [OLD, NEW]) await expectHalted(world, version, 'GOOD');
      await resumer.resume(world);
      expect((await OLD.run(world, { limit: ['win-1'] }))?.result).to.equal('changed');
      expect((await NEW.run(world))?.result).to.equal('changed');
      await expectHolding(world, GOOD);
    });
  }
});
