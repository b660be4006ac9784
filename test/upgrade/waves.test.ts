import { expect } from 'chai';
import { killedAt } from '../faults/faults.js';
import { expectEachRestartedOnce, expectNothingLeftBehind } from '../faults/invariants.js';
import { setRollout } from '../faults/scenes.js';
import { newWorld, OLD } from './versions.js';

describe('several open turns', () => {
  for (const step of ['drain', 'wait']) {
    it(`left at a ${step} make 2fdd91d stop and ask for an upgrade, until this build has finished them`, async () => {
      const world = await newWorld(3);
      setRollout(world, { maxUnavailable: { count: 2 }, settleMs: 5000 });
      await world.attempt(killedAt(step, 'win-3'));
      expect(world.cordoned()).to.deep.equal(['win-2', 'win-3']);

      const marks = () => [world.cordoned(), world.hosts.map(({ writes }) => writes)];
      const before = marks();
      expect((await OLD.run(world))?.error?.code).to.equal('newer-format');
      expect(marks()).to.deep.equal(before);

      expect((await world.run()).result).to.equal('changed');
      expect(await OLD.run(world)).not.to.have.property('error');
      expectEachRestartedOnce(world);
      expectNothingLeftBehind(world);
    });
  }
});
