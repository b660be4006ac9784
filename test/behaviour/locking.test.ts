import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, startWproxy, wproxy } from '../harness/support/cli.js';
import {
  expectDisruptions,
  expectHeld,
  expectNothingLeft,
  lockHolder,
  turnOf,
  waitForLog,
} from '../harness/support/evidence.js';
import { expectExit, holdDrain, ONLY_WIN_1, wanted } from '../harness/support/scenes.js';

describe('two runs at once', () => {
  const fleet = useFleet({ reset: 'once' });
  let drain: Awaited<ReturnType<typeof holdDrain>>;
  let winner: ReturnType<typeof startWproxy> | undefined;

  before(async () => {
    await editInventory(fleet(), { 'antrea.cleanup': 'off' });
    drain = await holdDrain(fleet());
  });

  after(() => winner?.child.kill('SIGKILL'));

  it('one takes the lock; the other exits 3 and says who holds it since when', async () => {
    const runs = [1, 2].map(() => startWproxy(fleet(), ['sync']));
    const loser = await Promise.race(runs.map((run) => run.done.then(() => run)));
    winner = runs.find((run) => run !== loser);

    const holder = await lockHolder(fleet());
    expect(holder).to.match(/^\S+@\S+ \(run [0-9a-f]{12}\)$/);
    const refused = await loser.done;
    expectExit(refused, 3);
    expect(refused.stdout).to.include(`${holder}, since 20`);
  });

  it('status shows the holder and its turn, and diff needs no lock', async () => {
    await drain.evicted();
    const status = await wproxy(fleet(), ['status']);
    expectExit(status, 3);
    expect(status.stdout).to.include(`Held by ${await lockHolder(fleet())}`);
    expect(status.stdout).to.include('win-1: draining');
    expectExit(await wproxy(fleet(), ['diff', ...ONLY_WIN_1]), 2);
  });

  it('SIGTERM lets the holder finish the node that is down, and begin no other', async () => {
    if (!winner) expect.fail('No run holds the lock');
    await fleet().host('win-1').misbehave({ neverReturns: true });
    await drain.release();
    await waitForLog(fleet(), 'win-1', 'shutdown');
    winner.child.kill('SIGTERM');
    await winner.reached(/Stopping at the next safe point/);
    await fleet().host('win-1').misbehave({});

    const ended = await winner.done;
    expectExit(ended, 3);
    expect(ended.stdout).to.include('win-1: changed').and.to.include('win-2, win-3: deferred');
    await expectDisruptions(fleet(), turnOf('win-1'));
    await expectNothingLeft(fleet());
    await expectHeld(fleet(), 'win-1', await wanted(fleet()));
  });
});
