import { expect } from 'chai';
import type { StatusResult } from '../../src/results/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import {
  eventsOf,
  expectDisruptions,
  expectHeld,
  expectNothingLeft,
  HOSTS,
  stored,
  turnOf,
} from '../harness/support/evidence.js';
import {
  expectExit,
  expectNoLeak,
  ONLY_WIN_1,
  plantPassword,
  wanted,
} from '../harness/support/scenes.js';

/** The bad restart waits all of this out, and the one that puts the node back has to fit in it. */
const REBOOT_TIMEOUT = { sim: '10s', lab: '35s' };
const PUT_BACK = ['cordon', 'shutdown', 'shutdown', 'ready', 'uncordon'].map((e) => `win-1 ${e}`);

describe('a value that keeps a node from turning Ready', () => {
  const fleet = useFleet({ reset: 'once' });

  before(async () => {
    await plantPassword(fleet());
    await editInventory(fleet(), {
      'antrea.cleanup': 'off',
      'rollout.rebootTimeout': REBOOT_TIMEOUT[fleet().kind],
    });
    // No boot has tried this value, so putting the node back must not activate it.
    await fleet().host('win-1').setMachineVariable('NO_PROXY', '.untried.example');
    for (const name of HOSTS) await fleet().host(name).misbehave({ notReadyWhenHolding: 'svc:' });
  });

  it('costs one node, and that node is put back', async () => {
    const sync = await wproxyJson(fleet(), ['sync']);
    expectExit(sync, 1);
    expect(sync.json.error).to.include({ code: 'halted' });
    expect(sync.json.hosts[0]).to.containSubset({
      restored: true,
      error: { code: 'node-not-ready' },
    });

    await expectDisruptions(fleet(), PUT_BACK);
    await expectNothingLeft(fleet());
    await expectHeld(fleet(), 'win-1', {});
    expect(await stored(fleet(), 'win-2')).to.deep.equal({});
    expect(await eventsOf(fleet())).to.containSubset([{ type: 'Warning', reason: 'ProxyHalted' }]);
    await expectNoLeak(fleet(), sync);
  });

  it('halts later runs, which give the cause and restart nothing', async () => {
    const sync = await wproxy(fleet(), ['sync', '--limit', 'win-2']);
    expectExit(sync, 1);
    expect(sync.stdout)
      .to.match(/halted at win-1.*not Ready/)
      .and.to.include('wproxy resume');
    await expectDisruptions(fleet(), PUT_BACK);
  });

  it('is shown by status', async () => {
    const status = await wproxyJson<StatusResult>(fleet(), ['status']);
    expectExit(status, 1);
    expect(status.json).to.deep.include({ lock: null, turns: [] });
    expect(status.json.halts.map(({ host }) => host)).to.deep.equal(['win-1']);
  });

  it('is rolled out after resume, once the cause is mended', async () => {
    await fleet().host('win-1').misbehave({});
    await editInventory(fleet(), { 'rollout.rebootTimeout': '90s' });
    expectExit(await wproxy(fleet(), ['resume']), 0);
    expectExit(await wproxy(fleet(), ['status']), 0);
    expectExit(await wproxy(fleet(), ['sync', ...ONLY_WIN_1]), 0);
    await expectDisruptions(fleet(), [...PUT_BACK, ...turnOf('win-1')]);
    await expectHeld(fleet(), 'win-1', await wanted(fleet()));
  });
});
