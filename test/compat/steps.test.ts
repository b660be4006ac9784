import { expect } from 'chai';
import { BAD } from '../faults/settings.js';
import { World } from '../faults/world.js';

describe('the steps that 2fdd91d names', () => {
  it('are announced in order, with the place of the turn', async () => {
    const world = new World(2);
    await world.run();
    const steps = world.processes[0].events.filter((event) => event.type === 'step');
    const second = steps.filter(({ turn }) => turn.host === 'win-2');
    const released = 'cordon drain write restart wait verify settle uncordon'.split(' ');
    const names = second.map(({ step }) => step).filter((step) => released.includes(step));
    expect(names).to.deep.equal(released);
    for (const { turn } of second)
      expect(turn).to.include({ index: 2, total: 2, restoring: false });
  });

  it('are blamed for a failure, and say when a node is being put back', async () => {
    const world = new World(2, { rebootTimeoutMs: 60_000 });
    const { hosts } = await world.run({ desired: BAD });
    expect(hosts[0]).to.containSubset({
      status: 'failed',
      restarted: true,
      restored: true,
      error: { code: 'node-not-ready', step: 'wait' },
    });
    expect(world.processes[0].events).to.containSubset([
      { type: 'step', step: 'restart', turn: { host: 'win-1', restoring: true } },
    ]);
  });
});
