import { expect } from 'chai';
import type { Json } from '../harness/sim/cluster/resources.js';
import { suffering } from './faults.js';
import { expectHolding, expectNothingLeftBehind, expectSafe } from './invariants.js';
import type { Process, ProcessOptions } from './process.js';
import { BAD, GOOD, NEWER, NO_PROXY_AT_ALL } from './settings.js';
import { World } from './world.js';

/** A read, an Event or a renewal of the lock leaves the next run what the call before it left. */
const LEAVES_NO_MARK = /^GET |\/events$| (connect|observe|probe)$/;

/** Kills a run after its first write, then after its second, and so on until it gets through. */
async function killAtEveryCall(
  prepare: (world: World) => Promise<unknown>,
  options: ProcessOptions,
  check: (world: World, restartsBefore: number) => Promise<void>,
) {
  for (let calls = 1; ; calls++) {
    const world = new World(2, { rebootTimeoutMs: 10_000, settleMs: 0 });
    for (const { name } of world.hosts) await world.misbehave(name, { downtimeMs: 0 });
    await prepare(world);
    const restartsBefore = world.hostsThat('shutdown').length;
    const when = (process: Process) => marksOf(process) >= calls;
    const strike = suffering({ fault: 'killed', delivered: true, when });
    await world.attempt({ ...options, ...strike.options });
    if (!strike.struck()) return expect(calls).to.be.above(12);
    try {
      await check(world, restartsBefore);
      expectSafe(world);
      expectNothingLeftBehind(world);
    } catch (error) {
      const last = world.processes.findLast((process) => !process.result)?.calls.at(-1)?.name;
      throw new Error(`Killed after call ${calls}, ${last}: ${error}`, { cause: error });
    }
  }
}

function marksOf({ calls, sent }: Process) {
  const leaseWrites = sent.filter(
    ({ method, path }) => method !== 'GET' && path.includes('/leases'),
  );
  const leaseStates = leaseWrites.map(({ body }) =>
    JSON.stringify((body as Json).metadata.annotations),
  );
  const others = calls.filter(
    ({ name }) => !LEAVES_NO_MARK.test(name) && !name.includes('/leases'),
  );
  return others.length + new Set(leaseStates).size;
}

describe('a run killed after any one of its writes', function () {
  this.timeout(300_000);

  const nothing = async () => undefined;

  it('is finished by the next, with one restart a node', () =>
    killAtEveryCall(nothing, {}, async (world) => {
      await world.run();
      expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-2']);
      await expectHolding(world, GOOD);
    }));

  it('is overtaken by newer settings', () =>
    killAtEveryCall(nothing, {}, async (world) => {
      expect((await world.run({ desired: NEWER })).result).to.equal('changed');
      await expectHolding(world, NEWER);
    }));

  it('is undone when the settings go back to what they were', () =>
    killAtEveryCall(nothing, {}, async (world) => {
      await world.run({ desired: NO_PROXY_AT_ALL });
      await expectHolding(world, NO_PROXY_AT_ALL);
    }));

  it('still lets a bad value cost one node, which is put back', () =>
    killAtEveryCall(nothing, { desired: BAD }, async (world) => {
      expect((await world.run({ desired: BAD })).error?.code).to.equal('halted');
      expect((await world.run({ desired: BAD })).error?.code).to.equal('halted');
      expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-1']);
      await expectHolding(world, NO_PROXY_AT_ALL);
    }));

  it('leaves a rollback that the next rollback completes', () =>
    killAtEveryCall(
      (world) => world.run(),
      { command: 'rollback' },
      async (world, restartsBefore) => {
        await world.run({ command: 'rollback' });
        expect(world.hostsThat('shutdown').slice(restartsBefore)).to.deep.equal(['win-1', 'win-2']);
        expect((await world.run()).error?.code).to.equal('halted');
        await expectHolding(world, NO_PROXY_AT_ALL);
      },
    ));
});
