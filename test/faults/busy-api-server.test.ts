import { expect } from 'chai';
import { halt } from '../../src/commands/halt/halt.js';
import { BUDGETS } from '../harness/support/workloads.js';
import { atStep, suffering } from './faults.js';
import { expectNothingLeftBehind } from './invariants.js';
import { World } from './world.js';

const DEFAULTS = { drainTimeoutMs: 600_000, settleMs: 30_000 };
const lockMs = 120_000;

describe('a sync with default settings', () => {
  for (const fault of ['API gateway', 'API time-out', 'API throttling'] as const) {
    it(`finishes by itself across 60 s of ${fault}, at any step`, async () => {
      for (const step of 'observe gate cordon drain write restart wait settle uncordon'.split(
        ' ',
      )) {
        const world = new World(2, DEFAULTS);
        const when = atStep(step, 'win-1');
        const { options, struck } = suffering({ fault, delivered: false, forMs: 60_000, when });
        const { result, error } = await world.run({ ...options, lockMs });
        expect([struck(), result], `${step}: ${error?.message}`).to.deep.equal([true, 'changed']);
        expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-2']);
        expectNothingLeftBehind(world);
      }
    });
  }

  it('keeps to minAvailable although its watch of the Nodes has stalled', async () => {
    const world = new World(3, { minAvailable: { count: 2 } });
    const { hosts } = await world.run({
      limit: ['win-1', 'win-2'],
      onEvent(event, process) {
        if (event.type !== 'step' || event.step !== 'observe' || event.turn.host !== 'win-2')
          return;
        process.stallWatches(Infinity);
        world.patchNode('win-3', { spec: { unschedulable: true } });
      },
    });
    expect(hosts[1].deferred?.code).to.equal('min-available');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1']);
  });

  it('sees at its end that a changed node has died, although its watch has stalled', async () => {
    const world = new World(2);
    const { error } = await world.run({
      onEvent(event, process) {
        if (event.type !== 'step' || event.step !== 'uncordon' || event.turn.host !== 'win-2')
          return;
        process.stallWatches(Infinity);
        void world.misbehave('win-1', { notReadyWhenHolding: 'good.example' });
      },
    });
    expect(error?.code).to.equal('halted');
  });

  it('is stopped in its waves by a halt that is throttled and far away', async () => {
    const world = new World(61, { maxUnavailable: { count: 20 } });
    world.api('PATCH', `${BUDGETS}/web`, { spec: { maxUnavailable: 20 } });
    const syncing = world.start({ lockMs }).ended;
    while (world.hostsThat('cordon').length < 3) await world.clock.advance(500);
    const admin = world.start({
      onCall(_, { calls }) {
        admin.stall(1000);
        const answer = { status: 429, body: 'Too many requests', retryAfterMs: 1000 };
        return calls.length <= 12 ? { answer, delivered: false } : undefined;
      },
    });
    await world.clock.run(halt(admin.run, { revision: null }));
    await world.clock.run(syncing);
    expect(world.hostsThat('shutdown').length).to.be.within(3, 21);
  });
});
