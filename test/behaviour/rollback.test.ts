import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import {
  expectDisruptions,
  expectHeld,
  expectNothingLeft,
  turnOf,
} from '../harness/support/evidence.js';
import {
  expectExit,
  expectNoLeak,
  ONLY_WIN_1,
  PASSWORD,
  plantPassword,
  setProxy,
  wanted,
} from '../harness/support/scenes.js';

describe('wproxy rollback', () => {
  const fleet = useFleet({ reset: 'once' });
  const previous = { HTTPS_PROXY: `http://old:${PASSWORD}@127.0.0.1:1/%SITE%` };
  const twoTurns = [...turnOf('win-1'), ...turnOf('win-1')];

  before(async () => {
    await editInventory(fleet(), { 'antrea.cleanup': 'off' });
    await plantPassword(fleet());
    const host = fleet().host('win-1');
    await host.setMachineVariable('HTTPS_PROXY', previous.HTTPS_PROXY, 'ExpandString');
    expectExit(await wproxy(fleet(), ['sync', ...ONLY_WIN_1]), 0);
    await expectHeld(fleet(), 'win-1', await wanted(fleet()));
  });

  it('restores the previous values by a turn, on the hosts that were changed', async () => {
    const rollback = await wproxyJson(fleet(), ['rollback', '--limit', 'win-1,win-2']);
    expectExit(rollback, 0);
    expect(rollback.json.hosts.map(({ status }) => status)).to.deep.equal(['changed', 'in-sync']);
    await expectDisruptions(fleet(), twoTurns);
    await expectNothingLeft(fleet());
    await expectHeld(fleet(), 'win-1', previous);
    const { HTTPS_PROXY } = await fleet().host('win-1').machineVariables();
    expect(HTTPS_PROXY?.kind).to.equal('ExpandString');
    await expectNoLeak(fleet(), rollback);
    expect(rollback.json.hosts.map(({ valuesBack }) => valuesBack)).to.deep.equal([
      { HTTP_PROXY: null, HTTPS_PROXY: 'http://old:***@127.0.0.1:***', NO_PROXY: null },
      undefined,
    ]);
  });

  it('is undone neither by a scheduled sync nor by a second rollback', async () => {
    const sync = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(sync, 1);
    expect(sync.json.error).to.include({ code: 'halted' });
    expect(sync.json.error?.message).to.include('Rolled back by');

    const again = await wproxy(fleet(), ['rollback', ...ONLY_WIN_1]);
    expectExit(again, 0);
    expect(again.stdout).to.include('There is no change to roll back');
    expect(again.stdout).to.match(
      /values from before the rollout are back[^]*HTTPS_PROXY +http:..old:/,
    );
    await expectDisruptions(fleet(), twoTurns);
  });

  it('halts sync only until the desired settings change', async () => {
    await setProxy(fleet(), { noProxy: `${(await wanted(fleet())).NO_PROXY},.new.example` });
    const sync = await wproxyJson(fleet(), ['sync', '--max-restarts', '0', ...ONLY_WIN_1]);
    expectExit(sync, 3);
    expect(sync.json.deferred).to.include({ code: 'restart-limit' });
    expectExit(await wproxy(fleet(), ['status']), 0);
  });
});
