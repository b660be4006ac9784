import { expect } from 'chai';
import { killedAfter } from './faults.js';
import { CLOSED_WINDOW, quickWorld, setRollout, statuses, textOf } from './scenes.js';
import { WITH_CA, WITH_OTHER_CA } from './settings.js';
import type { World } from './world.js';

describe('the removal of a CA that needs no restart', () => {
  const [{ thumbprint }] = WITH_CA.certificates;
  async function trusting() {
    const world = quickWorld(3, { restartOnCaChange: false, settleMs: 2000 });
    await world.run({ desired: WITH_CA });
    return world;
  }
  const holders = (world: World) =>
    world.hosts
      .filter(({ machine }) => machine.certificates.has(thumbprint))
      .map(({ name }) => name);

  it('waits for the window', async () => {
    const world = await trusting();
    setRollout(world, { window: CLOSED_WINDOW });
    const { deferred } = await world.run({ desired: WITH_OTHER_CA, maxRestarts: 1 });
    expect(deferred?.code).to.equal('outside-window');
    expect(holders(world)).to.have.length(3);
  });

  it('goes to one host first, which is put back if it suffers', async () => {
    const world = await trusting();
    const result = await world.run({
      desired: WITH_OTHER_CA,
      onDelivered: ({ name }) =>
        void (name === 'win-1 write' && world.misbehave('win-1', { notReadyWhenHolding: '=' })),
    });
    expect(result.error?.code).to.equal('halted');
    expect(statuses(result)).to.deep.equal(['failed', 'drift', 'drift']);
    expect(holders(world)).to.have.length(3);
  });

  it('is undone and tried again if the run was killed before the check', async () => {
    const world = await trusting();
    await world.attempt({ desired: WITH_OTHER_CA, ...killedAfter('win-1 write') });
    expect(holders(world)).to.deep.equal(['win-2', 'win-3']);
    setRollout(world, { window: CLOSED_WINDOW });
    await world.run({ desired: WITH_OTHER_CA });
    expect(holders(world)).to.have.length(3);
    expect((await world.run({ desired: WITH_OTHER_CA, ignoreWindow: true })).result).to.equal(
      'changed',
    );
  });

  it('says what it wrote beyond --max-restarts, and claims no proof from processes', async () => {
    const world = await trusting();
    const text = textOf(await world.run({ desired: WITH_OTHER_CA, maxRestarts: 1 }));
    expect(text).to.include('Not tested: https://registry.example/v2/');
    expect(text).to.include('were written to 3 hosts').and.not.include('Verified');
    expect(holders(world)).to.deep.equal([]);
  });
});
