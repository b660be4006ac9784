import { expect } from 'chai';
import { expectHolding, expectNothingLeftBehind, expectSafe } from '../faults/invariants.js';
import { GOOD, NEWER, NO_PROXY_AT_ALL } from '../faults/settings.js';
import { LEASE, type World } from '../faults/world.js';
import { BOTH_ORDERS, newWorld, type Options, type Version } from './versions.js';

interface Scene {
  prepare?: (world: World) => Promise<unknown>;
  options: Options;
  /** Each `goal phase` that the kills must have left open. */
  reaches: string[];
  finish: (world: World) => Promise<void>;
}

const turnOf = (world: World) => world.node('win-1').metadata.annotations?.['wproxy/turn'];

/** Changes whenever a run leaves something new for the next one. */
function marksOn(world: World): string {
  const notes = world.cluster.handle('GET', LEASE).body.metadata?.annotations;
  const { writes, restarting } = world.host('win-1');
  return JSON.stringify([notes, turnOf(world), writes, restarting]);
}

/** Kills a run at its first mark, then at its second, and so on until win-1's turn is over. */
async function killAtEachMark(version: Version, { prepare, options, reaches, finish }: Scene) {
  const reached = new Set<string>();
  for (let fatal = 1, isOver = false; !isOver; fatal++) {
    const world = await newWorld(2);
    await prepare?.(world);
    let [last, marks] = [marksOn(world), 0];
    await version.run(world, {
      ...options,
      onDelivered(_, process) {
        if (marksOn(world) !== last && ++marks === fatal) process.kill();
        last = marksOn(world);
      },
    });
    expect(marks, 'marks before the end of the run').to.equal(fatal);

    const turn = JSON.parse(turnOf(world) ?? 'null');
    if (turn) reached.add(`${turn.goal} ${turn.phase}`);
    isOver = !turn && reached.size > 0;
    try {
      await finish(world);
      expectSafe(world);
      expectNothingLeftBehind(world);
    } catch (error) {
      throw new Error(`Killed with ${last}: ${error}`, { cause: error });
    }
  }
  expect([...reached]).to.include.members(reaches);
}

const phasesOf = (goal: string) =>
  ['draining', 'writing', 'restarting'].map((phase) => `${goal} ${phase}`);

for (const [first, second] of BOTH_ORDERS) {
  describe(`a turn that ${first.name} left open, met by ${second.name}`, function () {
    this.timeout(300_000);

    it('is finished, with one restart a node', () =>
      killAtEachMark(first, {
        options: {},
        reaches: phasesOf('sync'),
        async finish(world) {
          expect((await second.run(world))?.result).to.equal('changed');
          expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-2']);
          await expectHolding(world, GOOD);
        },
      }));

    it('is overtaken by newer settings', () =>
      killAtEachMark(first, {
        options: {},
        reaches: phasesOf('sync'),
        async finish(world) {
          expect((await second.run(world, { desired: 'NEWER' }))?.result).to.equal('changed');
          await expectHolding(world, NEWER);
        },
      }));

    it('lets a bad value cost one node, which is put back, and halts both', () =>
      killAtEachMark(first, {
        options: { desired: 'BAD' },
        reaches: [...phasesOf('sync'), 'restore writing', 'restore restarting'],
        async finish(world) {
          for (const version of [second, first]) {
            const result = await version.run(world, { desired: 'BAD' });
            expect(result?.error?.code, version.name).to.equal('halted');
          }
          expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-1']);
          await expectHolding(world, NO_PROXY_AT_ALL);
        },
      }));

    it('lets a rollback be completed, which halts both', () =>
      killAtEachMark(first, {
        prepare: (world) => first.run(world),
        options: { command: 'rollback' },
        reaches: phasesOf('rollback'),
        async finish(world) {
          await second.run(world, { command: 'rollback' });
          for (const version of [first, second]) {
            expect((await version.run(world))?.error?.code, version.name).to.equal('halted');
          }
          expect(world.hostsThat('shutdown').slice(2)).to.deep.equal(['win-1', 'win-2']);
          await expectHolding(world, NO_PROXY_AT_ALL);
        },
      }));

    it('keeps other nodes up while its node is stuck, and ends once that is back', async () => {
      const world = await newWorld(3);
      await world.misbehave('win-1', { neverReturns: true, downtimeMs: 0 });
      await first.run(world);
      expect(JSON.parse(turnOf(world)).phase).to.equal('stuck');
      expect((await second.run(world, { desired: 'NEWER' }))?.result).to.equal('failed');
      expect(world.hostsThat('shutdown')).to.deep.equal(['win-1']);

      await world.misbehave('win-1', { downtimeMs: 0 });
      await world.clock.advance(5000);
      expect((await second.run(world, { desired: 'NEWER' }))?.result).to.equal('changed');
      await expectHolding(world, NEWER);
      expectSafe(world);
      expectNothingLeftBehind(world);
    });
  });
}
