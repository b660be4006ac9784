import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { admin, podsOn, startPod } from '../harness/support/cluster.js';
import {
  eventsOf,
  expectDisruptions,
  expectHeld,
  expectNothingLeft,
  turnOf,
} from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1, wanted } from '../harness/support/scenes.js';
import { budgetFor, BUDGETS, podObject } from '../harness/support/workloads.js';

describe('a budget that never yields', () => {
  const fleet = useFleet({ reset: 'once' });
  const budget = `${BUDGETS}/ledger-db`;

  function budgetExpects(pods: number) {
    return waitFor('the budget', async () => {
      const { status } = await admin(fleet(), 'GET', budget);
      return status.expectedPods === pods && status.currentHealthy === 1;
    });
  }

  before(async () => {
    await editInventory(fleet(), { 'antrea.cleanup': 'off' });
    await startPod(fleet(), podObject('db'));
    await admin(fleet(), 'POST', BUDGETS, budgetFor('db', { minAvailable: 1 }, 'ledger-db'));
    await budgetExpects(1);
  });

  it('is listed by diff, with its pod', async () => {
    const diff = await wproxy(fleet(), ['diff', ...ONLY_WIN_1]);
    expectExit(diff, 2);
    expect(diff.stdout).to.match(/win-1: Pod default\/db .* default\/ledger-db/);
    expect(diff.stdout).not.to.include('will restart');
  });

  it('is found before the cordon: its node is passed over, and the next goes on', async () => {
    const sync = await wproxyJson(fleet(), ['sync', '--limit', 'win-1,win-2']);
    expectExit(sync, 1);
    expect(sync.json.hosts).to.containSubset([
      { name: 'win-1', status: 'failed', error: { step: 'gate', code: 'drain-blocked' } },
      { name: 'win-2', status: 'changed' },
    ]);
    await expectDisruptions(fleet(), turnOf('win-2'));
    await expectHeld(fleet(), 'win-1', {});
    await expectHeld(fleet(), 'win-2', await wanted(fleet()));
  });

  it('that looks as if it might is waited for, under a cordon only with waitForBudgets', async () => {
    // A second pod, which no node fits, is one that could turn healthy at any moment.
    const nowhere = { nodeName: undefined, nodeSelector: { zone: 'none' } };
    const pending = podObject('db-2', { labels: { app: 'db' } }, nowhere);
    await admin(fleet(), 'POST', '/api/v1/namespaces/default/pods', pending);
    await budgetExpects(2);
    await editInventory(fleet(), { 'rollout.drainTimeout': '4s' });
    const uncordoned = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(uncordoned, 1);
    expect(uncordoned.json.hosts[0]?.error).to.include({ step: 'gate', code: 'drain-blocked' });
    await expectDisruptions(fleet(), turnOf('win-2'));

    await editInventory(fleet(), { 'rollout.waitForBudgets': true });
    const sync = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(sync, 1);
    const error = sync.json.hosts[0]?.error;
    expect(error).to.include({ step: 'drain', code: 'drain-timeout' });
    expect(error?.message).to.match(/Pod default\/db .*ledger-db/);

    await expectDisruptions(fleet(), [...turnOf('win-2'), 'win-1 cordon', 'win-1 uncordon']);
    await expectNothingLeft(fleet());
    await expectHeld(fleet(), 'win-1', {});
    expect(await podsOn(fleet(), 'win-1')).to.include('db');
    expect(await eventsOf(fleet())).to.containSubset([
      { type: 'Warning', reason: 'ProxyFailed', involvedObject: { name: 'win-1' } },
    ]);
  });
});
