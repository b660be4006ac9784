import { expect } from 'chai';
import { doctorOf, lift, statusOf } from './admin.js';
import { atStep, suffering } from './faults.js';
import { expectHolding } from './invariants.js';
import type { ProcessOptions } from './process.js';
import { quickWorld } from './scenes.js';
import { BAD, desiredFor, GOOD, NEWER } from './settings.js';
import { LEASE, type World } from './world.js';

/** Each gets the Lease's annotations as a backup has them. */
const LOSSES: Record<string, (world: World, backup: object) => void> = {
  pruned: (world) => world.api('DELETE', LEASE),
  replaced: (world) => world.replaceLease(),
  'restored from a backup': (world, backup) => world.replaceLease(backup),
};

for (const [how, lose] of Object.entries(LOSSES)) {
  describe(`a Lease that is ${how}`, () => {
    const backUp = (world: World) => world.api('GET', LEASE).metadata.annotations;

    async function expectHalted(world: World, desired: typeof GOOD, limit?: string[]) {
      world.log.length = 0;
      expect((await world.run({ desired, limit })).error?.code).to.equal('halted');
      expect(world.hostsThat('cordon')).to.deep.equal([]);
      await expectHolding(world, GOOD);
    }

    it('leaves what was rolled back halted on every host, until resume', async () => {
      const world = quickWorld(3);
      await world.run();
      await world.run({ desired: NEWER, limit: ['win-2', 'win-3'] });
      const backup = backUp(world);
      await world.run({ command: 'rollback', desired: NEWER });
      lose(world, backup);
      await expectHalted(world, NEWER);

      await lift(world);
      await world.run({ desired: NEWER, maxRestarts: 1 });
      expect((await world.run({ desired: NEWER })).result).to.equal('changed');
      await expectHolding(world, NEWER);
    });

    it('lets no resume from before a halt lift it', async () => {
      const world = quickWorld(2);
      await world.run();
      await lift(world);
      const backup = backUp(world);
      world.replaceLease();
      await world.run({ desired: BAD });
      lose(world, backup);
      await expectHalted(world, BAD);
    });

    it('leaves a value halted that failed and was put back', async () => {
      const world = quickWorld(2);
      await world.run();
      const backup = backUp(world);
      await world.run({ desired: BAD });
      lose(world, backup);
      await expectHalted(world, BAD, ['win-2']);
      lose(world, backup);
      await expectHalted(world, BAD);
    });

    it('leaves a value halted whose node was still to be put back', async () => {
      const world = quickWorld(2);
      await world.run();
      const backup = backUp(world);
      const when = atStep('write', 'win-1', true);
      await world.attempt({
        desired: BAD,
        ...suffering({ fault: 'killed', delivered: false, when }).options,
      });
      lose(world, backup);
      await expectHalted(world, BAD);
    });

    async function partlyRolledBack(rollback: ProcessOptions) {
      const world = quickWorld(2);
      await world.run();
      await world.run({ ...rollback, limit: undefined, desired: NEWER });
      const backup = backUp(world);
      await world.run({ ...rollback, command: 'rollback', desired: NEWER });
      return { world, backup };
    }

    it('leaves the halt in status and doctor, until resume', async () => {
      const { world, backup } = await partlyRolledBack({ limit: ['win-1'] });
      lose(world, backup);
      const seen = async () => [
        (await statusOf(world, NEWER)).halted,
        (await doctorOf(world, NEWER)).halted,
      ];
      expect(await seen()).to.deep.equal([true, true]);
      await lift(world);
      expect(await seen()).to.deep.equal([false, false]);
    });

    it('leaves it halted for another inventory, until the first resumes', async () => {
      const [east, west] = ['win-1', 'win-2'].map((host) => ({
        inventory: { path: `${host}.yaml`, hosts: [host] },
      }));
      const { world, backup } = await partlyRolledBack(east);
      lose(world, backup);
      expect((await world.run({ ...west, desired: NEWER })).error?.code).to.equal('halted');
      await lift(world, east);
      expect((await world.run({ ...west, desired: NEWER })).result).to.equal('changed');
    });

    it('lets no later rollback lead back to it', async () => {
      const { world, backup } = await partlyRolledBack({ limit: ['win-1'] });
      const desired = desiredFor('third.example');
      await world.run({ desired });
      lose(world, backup);
      const { hosts } = await world.run({ command: 'rollback', desired });
      expect(hosts[1].deferred?.code).to.equal('halted');
    });

    it('keeps no rollout from being rolled back', async () => {
      const world = quickWorld(2);
      await world.run();
      const backup = backUp(world);
      await world.run({ desired: NEWER });
      lose(world, backup);
      expect((await world.run({ command: 'rollback', desired: NEWER })).result).to.equal('changed');
      await expectHolding(world, GOOD);
    });
  });
}
