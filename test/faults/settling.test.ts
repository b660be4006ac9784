import { expect } from 'chai';
import { WproxyError } from '../../src/support/errors.js';
import type { FleetLogEntry, Misbehaviour } from '../harness/fleet/types.js';
import { expectSafe } from './invariants.js';
import type { RemoteCall } from './process.js';
import { World } from './world.js';

const SETTLE_MS = 30_000;
const LATE_MS = 70_000;

/** Syncs a host that misbehaves for a while after its restart. Returns when it was observed. */
async function syncLateHost(world: World, how: Misbehaviour) {
  const observedAt: number[] = [];
  const { result } = await world.run({
    limit: ['win-1'],
    onCall: ({ name }) => void (name === 'win-1 observe' && observedAt.push(world.clock.now())),
    onEvent: (event) => {
      if (event.type !== 'step' || event.step !== 'wait') return;
      void world.misbehave('win-1', how);
      void world.clock.sleep(LATE_MS).then(() => world.misbehave('win-1'));
    },
  });
  expect(result).to.equal('changed');
  return observedAt;
}

function between(world: World, from: FleetLogEntry['event'], to: FleetLogEntry['event']) {
  const last = (event: string) => world.log.findLast((entry) => entry.event === event)!.at;
  return last(to) - last(from);
}

describe('a host that refuses logins for 100 seconds after its boot', () => {
  it('is asked twice meanwhile, so that its password has a try left', async () => {
    const world = new World(2);
    const refusedAt: number[] = [];
    const { result } = await world.run({
      limit: ['win-1'],
      onCall: ({ name }) => {
        if (name !== 'win-1 observe' || !world.log.some(({ event }) => event === 'boot')) return;
        if (world.clock.now() - (refusedAt[0] ?? Infinity) > 100_000) return;
        refusedAt.push(world.clock.now());
        throw new WproxyError('ssh-auth-failed', 'Refused', 'Wait.');
      },
    });
    expect([result, refusedAt.length]).to.eql(['changed', 2]);
  });
});

describe('settling', () => {
  it('counts from the Node turning Ready, when the host was back before', async () => {
    const world = new World(2, { settleMs: SETTLE_MS });
    await syncLateHost(world, { notReadyWhenHolding: 'http' });
    expect(between(world, 'boot', 'ready')).to.be.above(20_000);
    expect(between(world, 'ready', 'uncordon')).to.be.within(SETTLE_MS, SETTLE_MS + 1000);
  });

  it('counts from the first look at the host, when its Node was Ready before', async () => {
    const world = new World(2, { settleMs: SETTLE_MS });
    const [first, second] = (await syncLateHost(world, { sshDown: true })).slice(-2);
    expect(between(world, 'ready', 'uncordon')).to.be.above(20_000 + SETTLE_MS);
    expect(second - first).to.be.within(SETTLE_MS - 500, SETTLE_MS);
  });

  it('does not count the time for which a look was stuck', async () => {
    const world = new World(2, { settleMs: SETTLE_MS });
    const answeredAt: number[] = [];
    const isAfterBoot = ({ name }: RemoteCall) =>
      name === 'win-1 observe' && world.hostsThat('boot').length > 0;
    await world.run({
      limit: ['win-1'],
      onCall: (call, process) => {
        if (isAfterBoot(call) && answeredAt.length === 0) process.stall(5000);
      },
      onDelivered: (call) => void (isAfterBoot(call) && answeredAt.push(world.clock.now())),
    });
    expect(answeredAt).to.have.length(2);
    expect(answeredAt[1] - answeredAt[0]).to.be.at.least(SETTLE_MS);
  });

  it('waits out a host that restarts again by itself while it settles', async () => {
    const world = new World(2, { settleMs: SETTLE_MS });
    const { result } = await world.run({
      onEvent: (event) => {
        const settling = event.type === 'step' && event.step === 'settle';
        if (settling && world.hostsThat('shutdown').length === 1)
          void world.host('win-1').restart();
      },
    });
    expect(result).to.equal('changed');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-1', 'win-2']);
    expectSafe(world);
  });
});
