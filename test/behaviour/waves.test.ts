import { expect } from 'chai';
import type { HaltResult, StatusResult } from '../../src/results/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, startWproxy, wproxy, wproxyJson } from '../harness/support/cli.js';
import { expectHeld, expectNothingLeft, HOSTS, waitForLog } from '../harness/support/evidence.js';
import { expectExit, wanted } from '../harness/support/scenes.js';

describe('a rollout in waves', () => {
  const fleet = useFleet({ reset: 'once' });
  const happened = async (...events: string[]) =>
    (await fleet().log())
      .filter(({ event }) => events.includes(event))
      .map(({ host, event }) => `${host} ${event}`);

  before(() => editInventory(fleet(), { 'antrea.cleanup': 'off', 'rollout.maxUnavailable': 2 }));

  it('restarts the canary alone, then two nodes at once under a disruption budget', async () => {
    expect((await wproxy(fleet(), ['diff'])).stdout).to.include('1 canary, then up to 2 at a time');
    // Held down, so that the overlap does not depend on this machine's speed.
    await fleet().host('win-2').misbehave({ neverReturns: true });
    const run = startWproxy(fleet(), ['sync']);
    await run.reached(/win-3: waiting for it to return/);
    await waitForLog(fleet(), 'win-3', 'shutdown');
    await fleet().host('win-2').misbehave({});
    expectExit(await run.done, 0);

    const log = await happened('cordon', 'shutdown', 'ready', 'uncordon');
    expect(log.slice(0, 4)).to.deep.equal(
      ['cordon', 'shutdown', 'ready', 'uncordon'].map((each) => `win-1 ${each}`),
    );
    expect(log.indexOf('win-3 shutdown')).to.be.below(log.indexOf('win-2 ready'));
    for (const name of HOSTS) await expectHeld(fleet(), name, await wanted(fleet()));
    await expectNothingLeft(fleet());
  });

  it('leaves nothing for a second sync, as status and a dry run of the rollback show', async () => {
    expect((await wproxyJson(fleet(), ['sync'])).json.result).to.equal('in-sync');
    expect((await wproxy(fleet(), ['status'])).stdout).to.include('3 done, 0 to do, 0 failed');
    const preview = await wproxy(fleet(), ['rollback', '--dry-run']);
    expectExit(preview, 2);
    expect(preview.stdout).to.match(/A rollback will restart 3.*Based on past turns/);
  });

  it('is rolled back outside the window, until wproxy halt stops that after the node in progress', async () => {
    const day = (new Date().getUTCDay() + 3) % 7;
    const days = [['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'][day]];
    await editInventory(fleet(), { 'rollout.window': { days, start: '01:00', end: '02:00' } });
    await fleet().host('win-1').misbehave({ neverReturns: true });
    const run = startWproxy(fleet(), ['rollback', '--ignore-window']);
    await run.reached(/win-1: waiting for it to return/);
    const halt = await wproxyJson<HaltResult>(fleet(), ['halt', '--reason', 'not now']);
    expectExit(halt, 0);
    await fleet().host('win-1').misbehave({});

    const ended = await run.done;
    const [, runId] = /^Run (\w+),/m.exec(ended.stdout) ?? [];
    expect(halt.json.lock?.identity).to.include(`(run ${runId})`);
    expectExit(ended, 1);
    expect(ended.stdout).to.include('not now');
    await expectHeld(fleet(), 'win-1', {});
    await expectNothingLeft(fleet());
    const { json } = await wproxyJson<StatusResult>(fleet(), ['status']);
    expect(json.progress).to.include({ goal: 'rollback', done: 1, toDo: 2 });
  });
});
