import { expect } from 'chai';
import { atStep, type FaultName, FAULTS, suffering } from './faults.js';
import {
  expectEachRestartedOnce,
  expectHolding,
  expectNothingLeftBehind,
  expectSafe,
} from './invariants.js';
import { STEPS } from './schedules/schedule.js';
import { POLL_MS, Stage } from './schedules/stage.js';
import { GOOD, NO_PROXY_AT_ALL } from './settings.js';
import { World } from './world.js';

const OUTAGE_MS = 300_000;

describe('the fault matrix', () => {
  for (const fault of Object.keys(FAULTS) as FaultName[]) {
    const durations = /^(SSH|API)/.test(fault) ? [0, OUTAGE_MS] : [0];
    for (const step of STEPS) {
      it(`${fault} at ${step}: the next run converges, one node at a time`, async () => {
        for (const forMs of durations) {
          for (const delivered of [false, true]) {
            const world = new World(2);
            await world.misbehave('win-2', { downtimeMs: 0 });
            const strike = suffering({ fault, delivered, forMs, when: atStep(step, 'win-1') });
            await world.attempt({ ...strike.options, minSleepMs: POLL_MS });
            expect(strike.struck(), 'the fault struck').to.equal(true);

            const { result, error } = await world.run({ minSleepMs: POLL_MS });
            expect(result, `${error?.message} (${forMs} ms, ${delivered})`).to.be.oneOf([
              'changed',
              'in-sync',
            ]);
            expectSafe(world);
            expectEachRestartedOnce(world);
            expectNothingLeftBehind(world);
            await expectHolding(world, GOOD);
          }
        }
      });
    }
  }
});

describe('the fault matrix, with a bad value', () => {
  const moments = [
    ...STEPS.slice(STEPS.indexOf('cordon'), STEPS.indexOf('verify')).map((at) => ({
      at,
      restoring: false,
    })),
    ...STEPS.slice(STEPS.indexOf('drain')).map((at) => ({ at, restoring: true })),
  ];
  for (const fault of Object.keys(FAULTS) as FaultName[]) {
    for (const { at, restoring } of moments) {
      // The last call of a restore is to the API server.
      if (at === 'uncordon' && fault.startsWith('SSH')) continue;
      it(`${fault} at ${at}${restoring ? ' of the restore' : ''}: one node tries it, and is put back`, async () => {
        for (const delivered of at === 'write' || at === 'restart' ? [false, true] : [true]) {
          const stage = new Stage({ acts: [] }, new Map());
          const { world, witness } = stage;
          const blows = [{ at, restoring, fault, delivered }];
          await world.clock.run(stage.perform({ publish: 'bad', command: 'sync', blows }));
          expect([...stage.happened]).to.include(fault);

          const result = await world.clock.run(stage.perform({ command: 'sync' }));
          const story = witness.story.join('\n');
          expect(stage.violations, story).to.deep.equal([]);
          expect(result?.error?.code, story).to.equal('halted');
          const [victim] = world.restartedByWproxy();
          expect(world.restartedByWproxy(), story).to.deep.equal([victim, victim]);
          expectNothingLeftBehind(world);
          await expectHolding(world, NO_PROXY_AT_ALL);
        }
      });
    }
  }
});
