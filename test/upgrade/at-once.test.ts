import { expect } from 'chai';
import fc from 'fast-check';
import { expectHolding, expectNothingLeftBehind, expectSafe } from '../faults/invariants.js';
import { GOOD, LOCK_MS, NEWER } from '../faults/settings.js';
import type { World } from '../faults/world.js';
import { BOTH_ORDERS, NEW, newWorld, OLD, type Options, type Version } from './versions.js';

async function runAfter(ms: number, version: Version, world: World, options?: Options) {
  await world.clock.sleep(ms);
  return version.start(world, options).ended;
}

describe('2fdd91d and this build at once', function () {
  this.timeout(300_000);

  for (const [first, second] of BOTH_ORDERS) {
    it(`${second.name} leaves the lock to ${first.name}`, async () => {
      const world = await newWorld(3);
      const results = await world.clock.run(
        Promise.all([runAfter(0, first, world), runAfter(2000, second, world)]),
      );
      expect(results[0]?.result).to.equal('changed');
      expect(results[1]?.deferred?.code).to.equal('lock-held');
      expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-2', 'win-3']);
      await expectHolding(world, GOOD);
    });
  }

  it('never have two nodes down, wherever each starts, stalls or is killed', () => {
    const run = fc.record({
      startMs: fc.nat(60).map((seconds) => seconds * 1000),
      desired: fc.constantFrom('GOOD', 'GOOD', 'BAD' as const),
      fault: fc.constantFrom('stall', 'kill', 'none'),
      atCall: fc.nat(80),
    });
    const property = fc.asyncProperty(fc.tuple(run, run, run, run), async (runs) => {
      const world = await newWorld(3);
      const started = runs.map(({ startMs, desired, fault, atCall }, index) =>
        runAfter(startMs, index % 2 === 0 ? OLD : NEW, world, {
          desired,
          onCall(_, process) {
            if (process.calls.length !== atCall) return;
            if (fault === 'kill') process.kill();
            if (fault === 'stall') process.stall(2 * LOCK_MS);
          },
        }),
      );
      await world.clock.run(Promise.all(started));
      await NEW.run(world, { desired: 'NEWER' });
      expectSafe(world);
      expectNothingLeftBehind(world);
      await expectHolding(world, NEWER);
    });
    return fc.assert(property, { seed: 2_020_291, numRuns: 25 });
  });
});
