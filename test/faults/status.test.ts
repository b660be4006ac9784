import { expect } from 'chai';
import type { StatusResult } from '../../src/results/types.js';
import { doctorOf, statusOf } from './admin.js';
import { killedAt } from './faults.js';
import { largeWorld, quickly, quickWorld, textOf } from './scenes.js';
import { BAD, GOOD, LOCK_MS, NEWER } from './settings.js';

const statesOf = ({ hosts }: StatusResult) => hosts.map(({ name, state }) => `${name} ${state}`);

describe('the hosts in wproxy status', () => {
  it('are named, each with its Node, its revision and its state', async () => {
    const world = quickWorld(3);
    const before = await world.run();
    await quickly(world, 'win-2', { notReadyWhenHolding: 'newer.example' });
    const { revision } = await world.run({ desired: NEWER });

    const status = await statusOf(world, NEWER);
    expect(textOf(status)).to.include('1 done, 1 to do, 1 failed');
    for (const { name } of world.hosts) expect(textOf(status)).to.include(name);
    expect(status.hosts).to.containSubset([
      { name: 'win-1', node: 'win-1', revision, state: 'done' },
      { name: 'win-2', node: 'win-2', revision: before.revision, state: 'failed' },
      { name: 'win-3', node: 'win-3', revision: before.revision, state: 'to-do' },
    ]);
    expect(world.processes.at(-1)?.dialled).to.deep.equal([]);
  });

  it('have no revision, and are to do, before the first sync', async () => {
    const { hosts } = await statusOf(quickWorld(1));
    expect(hosts).to.containSubset([{ name: 'win-1', revision: null, state: 'to-do' }]);
  });

  it('include those that a killed sync has finished', async () => {
    const world = quickWorld(3);
    await world.attempt(killedAt('gate', 'win-3'));
    expect(statesOf(await statusOf(world))).to.eql(['win-1 done', 'win-2 done', 'win-3 to-do']);
  });

  it('are the four that a rollback of 20 leaves, after a sync was killed at the 25th', async () => {
    const world = largeWorld(25);
    await world.attempt(killedAt('gate', 'win-25'));
    await world.clock.advance(2 * LOCK_MS);
    const names = world.hosts.map(({ name }) => name);
    await world.run({ command: 'rollback', limit: names.slice(0, 20) });

    const status = await statusOf(world);
    const left = names.slice(20, 24);
    expect(textOf(status)).to.include('4 to do');
    for (const name of left) expect(textOf(status)).to.include(name);
    expect(statesOf(status).filter((each) => !each.endsWith('done'))).to.deep.equal(
      left.map((name) => `${name} to-do`),
    );
  });
});

describe('a halt in wproxy doctor', () => {
  it('is listed with no warning once other settings are rolled out', async () => {
    const world = quickWorld(2);
    const outcomesFor = async (desired: typeof GOOD) =>
      (await doctorOf(world, desired)).checks
        .filter(({ message }) => /halted/i.test(message))
        .map(({ outcome }) => outcome);
    await world.run({ desired: BAD });
    await world.run();
    expect(await outcomesFor(GOOD)).to.deep.equal(['pass']);
    expect(await outcomesFor(BAD)).to.deep.equal(['fail']);
  });
});
