import { expect } from 'chai';
import { BUDGETS, budgetFor, ownedBy, podObject, PODS } from '../harness/support/workloads.js';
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
