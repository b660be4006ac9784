import { expect } from 'chai';
import fc from 'fast-check';
import { type FaultName, FAULTS, suffering } from './faults.js';
import {
  expectEachRestartedOnce,
  expectHolding,
  expectNothingLeftBehind,
  expectSafe,
} from './invariants.js';
import { BAD, GOOD, NO_PROXY_AT_ALL } from './settings.js';
import { World } from './world.js';

const SEED = Number(process.env.WPROXY_SEED ?? 20_260_301);

const run = fc.record({
  startMs: fc.nat(120_000),
  fault: fc.constantFrom(...(Object.keys(FAULTS) as FaultName[])),
  atCall: fc.nat(220),
  delivered: fc.boolean(),
  forMs: fc.constantFrom(0, 3000, 25_000, 45_000),
});

const schedule = fc.record({
  runs: fc.array(run, { minLength: 2, maxLength: 5 }),
  downtimeMs: fc.constantFrom(0, 10_000, 55_000),
  cordonedByAdmin: fc.subarray(['win-2']),
});

type Schedule = typeof schedule extends fc.Arbitrary<infer T> ? T : never;

async function play({ runs, downtimeMs, cordonedByAdmin }: Schedule, desired = GOOD) {
  // An outage longer than this would rightly halt the rollout, and that has tests of its own.
  const world = new World(3, { rebootTimeoutMs: 150_000 });
  for (const { name } of world.hosts) await world.misbehave(name, { downtimeMs });
  for (const name of cordonedByAdmin) world.patchNode(name, { spec: { unschedulable: true } });
  const started = runs.map(async ({ startMs, atCall, ...strike }) => {
    await world.clock.sleep(startMs);
    const { options } = suffering({ ...strike, when: ({ calls }) => calls.length > atCall });
    return world.start({ desired, ...options }).ended;
  });
  await world.clock.run(Promise.all(started));
  return world;
}

describe('random schedules of faults and concurrent runs', function () {
  this.timeout(300_000);

  it('keep every invariant, and one more run converges', () =>
    fc.assert(
      fc.asyncProperty(schedule, async (chosen) => {
        const world = await play(chosen);
        const last = await world.run();
        expect(last.result, JSON.stringify(last.error)).to.be.oneOf(['changed', 'in-sync']);
        expectSafe(world, chosen);
        expectEachRestartedOnce(world);
        expectNothingLeftBehind(world, chosen);
        await expectHolding(world, GOOD);
      }),
      { seed: SEED, numRuns: 250 },
    ));

  it('let a bad value reach one node only, and that node is put back', () =>
    fc.assert(
      fc.asyncProperty(schedule, async (chosen) => {
        const world = await play(chosen, BAD);
        expect((await world.run({ desired: BAD })).error?.code).to.equal('halted');
        expectSafe(world, chosen);
        const [victim] = world.hostsThat('shutdown');
        expect(world.hostsThat('shutdown')).to.deep.equal([victim, victim]);
        expectNothingLeftBehind(world, chosen);
        await expectHolding(world, NO_PROXY_AT_ALL);
      }),
      { seed: SEED, numRuns: 100 },
    ));
});
