import { expect } from 'chai';
import { killedAfter } from './faults.js';
import { expectHolding, expectNothingLeftBehind } from './invariants.js';
import type { ProcessOptions } from './process.js';
import { GOOD, NEWER, NO_PROXY_AT_ALL } from './settings.js';
import { World } from './world.js';

const rollBack = (world: World, options: ProcessOptions = {}) =>
  world.run({ command: 'rollback', desired: NEWER, ...options });

/** All hold GOOD, but for win-1, which NEWER has reached. */
async function partlyRolledOut() {
  const world = new World(3);
  await world.run();
  await world.run({ desired: NEWER, maxRestarts: 1 });
  world.log.length = 0;
  return world;
}

describe('a rollback', () => {
  it('undoes the hosts that the last rollout reached, and only once', async () => {
    const world = await partlyRolledOut();
    expect((await rollBack(world)).result).to.equal('changed');
    expect((await rollBack(world)).result).to.equal('in-sync');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1']);
    await expectHolding(world, GOOD);
    expect((await world.run({ desired: NEWER })).error?.code).to.equal('halted');
  });

  it('leaves the others alone when the host that was reached is down or left out', async () => {
    const world = await partlyRolledOut();
    expect((await rollBack(world, { limit: ['win-3'] })).result).to.equal('in-sync');
    await world.misbehave('win-1', { sshDown: true });
    expect((await rollBack(world)).result).to.equal('failed');
    expect(world.hostsThat('shutdown')).to.deep.equal([]);
  });

  it('tells two rollouts of the same settings apart', async () => {
    const world = await partlyRolledOut();
    await world.run();
    await rollBack(world, { desired: GOOD });
    await expectHolding(world, NEWER, world.hosts.slice(0, 1));
    await expectHolding(world, GOOD, world.hosts.slice(1));
  });

  it('goes back past a later repair', async () => {
    const world = await partlyRolledOut();
    await world.host('win-1').setMachineVariable('HTTP_PROXY', 'http://typo.example:3128');
    await world.run({ desired: NEWER, limit: ['win-1'] });
    await rollBack(world);
    await expectHolding(world, GOOD);
  });

  it('gives back what the registry held, though no boot had seen it', async () => {
    const world = new World(1);
    await world.host('win-1').setMachineVariable('NO_PROXY', '.own.example');
    await world.run();
    await rollBack(world, { desired: GOOD });
    expect(await world.host('win-1').serviceEnvironment('kubelet')).to.include({
      NO_PROXY: '.own.example',
    });
  });

  it('halts a rollout that was killed before any restart', async () => {
    const world = new World(2);
    await world.attempt(killedAfter('win-1 write'));
    await rollBack(world, { desired: GOOD });
    expect((await world.run()).error?.code).to.equal('halted');
    await expectHolding(world, NO_PROXY_AT_ALL);
    expectNothingLeftBehind(world);
  });

  it('is refused where nothing was ever rolled out', async () => {
    expect((await rollBack(new World(1))).error?.code).to.equal('no-previous-values');
  });
});
