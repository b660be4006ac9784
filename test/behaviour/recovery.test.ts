import { expect } from 'chai';
import type { StatusResult } from '../../src/results/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, startWproxy, wproxy, wproxyJson } from '../harness/support/cli.js';
import {
  expectDisruptions,
  expectHeld,
  expectNothingLeft,
  nodeOf,
  turnOf,
  waitForLog,
} from '../harness/support/evidence.js';
import {
  expectExit,
  expectNoLeak,
  holdDrain,
  ONLY_WIN_1,
  plantPassword,
  wanted,
} from '../harness/support/scenes.js';

const CALLED_OFF = ['win-1 cordon', 'win-1 uncordon'];

describe('a run that ends during a drain', () => {
  const fleet = useFleet({ reset: 'once' });
  let drain: Awaited<ReturnType<typeof holdDrain>>;

  before(async () => {
    await editInventory(fleet(), { 'antrea.cleanup': 'off' });
    await plantPassword(fleet());
    drain = await holdDrain(fleet());
  });

  async function signalledInDrain(signal: NodeJS.Signals) {
    const run = startWproxy(fleet(), ['sync', ...ONLY_WIN_1]);
    await run.reached(/draining: Pod/);
    run.child.kill(signal);
    return run.done;
  }

  it('by Ctrl-C lifts its cordon, lets go of the lock and says so', async () => {
    const run = await signalledInDrain('SIGINT');
    expectExit(run, 3);
    expect(run.stderr).to.include('Stopping at the next safe point');
    expect(run.stdout).to.include('win-1: deferred');
    await expectDisruptions(fleet(), CALLED_OFF);
    await expectNothingLeft(fleet());
    await expectHeld(fleet(), 'win-1', {});
  });

  it('by kill -9 leaves a turn that status shows', async () => {
    const killed = await signalledInDrain('SIGKILL');
    expect((await nodeOf(fleet(), 'win-1')).spec.unschedulable).to.equal(true);

    const status = await wproxyJson<StatusResult>(fleet(), ['status']);
    expectExit(status, 3);
    expect(status.json.turns).to.containSubset([{ host: 'win-1', phase: 'draining' }]);
    await expectNoLeak(fleet(), killed, status);
  });

  it('is finished by the next run, which leaves no cordon', async () => {
    await drain.release();
    const next = await wproxy(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(next, 0);
    await expectDisruptions(fleet(), [...CALLED_OFF, ...CALLED_OFF, ...turnOf('win-1')]);
    await expectNothingLeft(fleet());
    await expectHeld(fleet(), 'win-1', await wanted(fleet()));
    await expectNoLeak(fleet(), next);
  });
});

describe('a run that ends during a restart', () => {
  const fleet = useFleet({ reset: 'once' });
  const DOWN = ['win-2 cordon', 'win-2 shutdown'];

  before(async () => {
    await editInventory(fleet(), { 'antrea.cleanup': 'off' });
    await plantPassword(fleet());
    await fleet().host('win-2').misbehave({ neverReturns: true });
  });

  it('by kill -9 leaves the node cordoned, and held against the autoscaler', async () => {
    const run = startWproxy(fleet(), ['sync', '--limit', 'win-2']);
    await waitForLog(fleet(), 'win-2', 'shutdown');
    run.child.kill('SIGKILL');
    await expectNoLeak(fleet(), await run.done);
    expect(await nodeOf(fleet(), 'win-2')).to.containSubset({
      spec: { unschedulable: true },
      metadata: { annotations: { 'cluster-autoscaler.kubernetes.io/scale-down-disabled': 'true' } },
    });
  });

  it('has the next run wait for that node and touch no other, until a second Ctrl-C', async () => {
    const run = startWproxy(fleet(), ['sync', ...ONLY_WIN_1, '-o', 'json']);
    await run.reached(/win-2: waiting for it to return/);
    run.child.kill('SIGINT');
    await run.reached(/Stopping at the next safe point/);
    run.child.kill('SIGINT');

    const ended = await run.done;
    expectExit(ended, 1);
    expect(ended.stderr).to.include('the next sync finishes it');
    expect(JSON.parse(ended.stdout).error).to.include({ code: 'interrupted' });
    await expectDisruptions(fleet(), DOWN);
    await expectNoLeak(fleet(), ended);
  });

  it('is finished first, and without a second restart, once the host is back', async () => {
    const run = startWproxy(fleet(), ['sync', '--limit', 'win-1,win-2']);
    await run.reached(/win-2: waiting for it to return/);
    await fleet().host('win-2').misbehave({});

    const ended = await run.done;
    expectExit(ended, 0);
    await expectDisruptions(fleet(), [...turnOf('win-2'), ...turnOf('win-1')]);
    await expectNothingLeft(fleet());
    await expectHeld(fleet(), 'win-2', await wanted(fleet()));
    await expectNoLeak(fleet(), ended);
  });
});
