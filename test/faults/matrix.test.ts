import { expect } from 'chai';
import { atStep, type FaultName, FAULTS, suffering } from './faults.js';
import {
  expectEachRestartedOnce,
  expectHolding,
  expectNothingLeftBehind,
  expectSafe,
} from './invariants.js';
import { GOOD } from './settings.js';
import { World } from './world.js';

const STEPS = 'observe gate cordon drain write restart wait verify settle uncordon'.split(' ');
const OUTAGE_MS = 300_000;

describe('the fault matrix', () => {
  for (const fault of Object.keys(FAULTS) as FaultName[]) {
    const durations = /^(SSH|API)/.test(fault) ? [0, OUTAGE_MS] : [0];
    for (const step of STEPS) {
      it(`${fault} at ${step}: the next run converges, one node at a time`, async () => {
        for (const forMs of durations) {
          for (const delivered of [false, true]) {
            const world = new World(3);
            const strike = suffering({ fault, delivered, forMs, when: atStep(step, 'win-2') });
            await world.attempt(strike.options);
            expect(strike.struck(), 'the fault struck').to.equal(true);

            const { result, error } = await world.run();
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
