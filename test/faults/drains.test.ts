import { expect } from 'chai';
import {
  BUDGETS,
  budgetFor,
  ownedBy,
  podObject,
  PODS,
  podStatus,
} from '../harness/support/workloads.js';
import { expectNothingLeftBehind } from './invariants.js';
import { World } from './world.js';

const BLOCKED = { step: 'gate', code: 'drain-blocked' };

describe('a sync that meets a pod which does not simply leave', () => {
  /** Its operator removes the budget once it sees the cordon. */
  async function withDatabase(world: World) {
    world.api('POST', PODS, podObject('db'));
    world.api('POST', BUDGETS, budgetFor('db'));
    await world.clock.advance(1000);
    const operate = async () => {
      await world.clock.sleep(20_000);
      if (world.cordoned().includes('win-1')) world.api('DELETE', `${BUDGETS}/db`);
    };
    void operate();
    return world;
  }

  async function withStuckPod(world: World) {
    world.api(
      'POST',
      PODS,
      podObject('stuck', { ...ownedBy(), finalizers: ['tests.example/hold'] }),
    );
    world.api('DELETE', `${PODS}/stuck`);
    await world.clock.advance(3 * 3_600_000);
    return world;
  }

  for (const [what, arrange, key, optIn] of [
    [
      'a budget that waits for the cordon',
      withDatabase,
      'waitForBudgets',
      { waitForBudgets: true },
    ],
    [
      'a stuck pod',
      withStuckPod,
      'skipWaitForDeleteTimeout',
      { skipWaitForDeleteTimeoutMs: 300_000 },
    ],
  ] as const) {
    it(`refuses ${what} before the cordon, and names ${key}`, async () => {
      const world = await arrange(new World(2));
      const [{ error }] = (await world.run()).hosts;
      expect(error).to.include(BLOCKED);
      expect(error?.hint).to.include(`rollout.${key}`);
      expect(world.hostsThat('cordon')).to.deep.equal(['win-2']);
    });

    it(`gets past ${what} with ${key}`, async () => {
      const world = await arrange(new World(2, optIn));
      expect((await world.run()).result).to.equal('changed');
      expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-2']);
      expect(world.crushedPods).to.deep.equal([]);
      expectNothingLeftBehind(world);
    });
  }
});

describe('a sync that meets a budget with no room', () => {
  /** A replica on a Linux node is not ready, and each Windows node also runs a pod with no budget. */
  async function withAilingReplica(world: World) {
    for (const nodeName of ['win-1', 'win-2', 'linux-1']) {
      const metadata = { ...ownedBy(), labels: { app: 'db' } };
      world.api('POST', PODS, podObject(`db-${nodeName}`, metadata, { nodeName }));
      world.api('POST', PODS, podObject(`free-${nodeName}`, ownedBy(), { nodeName }));
    }
    world.api('POST', BUDGETS, budgetFor('db', { minAvailable: 2 }));
    await world.clock.advance(1000);
    return world;
  }

  it('waits once, cordons no node behind it and evicts nothing there, run after run', async () => {
    const world = await withAilingReplica(new World(3, { drainTimeoutMs: 600_000 }));
    for (let run = 1; run <= 2; run++) {
      const started = world.clock.now();
      const { hosts } = await world.run();
      for (const { error } of hosts.slice(0, 2)) {
        expect(error).to.include(BLOCKED);
        expect(error?.message).to.include('budget default/db');
      }
      expect(world.clock.now() - started).to.be.within(600_000, 700_000);
    }
    expect(world.hostsThat('cordon')).to.deep.equal(['win-3']);
    expect(world.workloadsOn('win-1')).to.include('free-win-1');
  });

  it('cordons once there is room, if the other gates are still open', async () => {
    for (const others of ['up', 'cordoned']) {
      const world = await withAilingReplica(new World(2));
      void world.clock.sleep(30_000).then(() => {
        expect(world.cordoned()).to.deep.equal([]);
        world.api('PATCH', `${PODS}/db-linux-1/status`, podStatus('Running', true));
        if (others === 'cordoned') world.patchNode('win-2', { spec: { unschedulable: true } });
      });
      await world.run({ limit: ['win-1'] });
      expect(world.hostsThat('shutdown')).to.deep.equal(others === 'up' ? ['win-1'] : []);
    }
  });

  it('stops waiting when it is interrupted', async () => {
    const world = await withAilingReplica(new World(2));
    const process = world.start();
    void world.clock.sleep(20_000).then(() => process.interrupt());
    expect((await world.clock.run(process.ended))?.deferred?.code).to.equal('interrupted');
    expect(world.clock.now()).to.be.below(25_000);
  });
});
