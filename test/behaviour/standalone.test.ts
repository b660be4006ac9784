import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, startWproxy, wproxy, wproxyJson } from '../harness/support/cli.js';
import { eventsOf, expectHeld, leaseOf, logOf, waitForLog } from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1, wanted } from '../harness/support/scenes.js';

describe('cluster: none', () => {
  const fleet = useFleet({ reset: 'once' });
  let first: ReturnType<typeof startWproxy> | undefined;

  before(async () => {
    const { HTTP_PROXY, HTTPS_PROXY, NO_PROXY } = await wanted(fleet());
    await editInventory(fleet(), {
      cluster: 'none',
      proxy: { httpProxy: HTTP_PROXY, httpsProxy: HTTPS_PROXY, noProxy: NO_PROXY },
      'antrea.cleanup': 'off',
    });
    await fleet().host('win-1').misbehave({ neverReturns: true });
  });

  after(async () => {
    first?.child.kill('SIGKILL');
    await rm(join(fleet().dir, '.local'), { recursive: true, force: true });
  });

  it('keeps a second run out with a local lock', async () => {
    first = startWproxy(fleet(), ['sync', ...ONLY_WIN_1]);
    await waitForLog(fleet(), 'win-1', 'shutdown');
    const second = await wproxyJson(fleet(), ['sync', '--limit', 'win-2']);
    expectExit(second, 3);
    expect(second.json.deferred?.message).to.match(/holds the lock: \S+@\S+ \(run \w{12}\), since/);
  });

  it("takes over a killed run's lock, and finishes its host without a second restart", async () => {
    first?.child.kill('SIGKILL');
    await first?.done;
    expect((await wproxy(fleet(), ['status'])).stdout).to.include('win-1: restarting');

    await fleet().host('win-1').misbehave({});
    const next = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(next, 0);
    expect(next.json.hosts[0]).to.include({ name: 'win-1', node: null, status: 'changed' });
    await expectHeld(fleet(), 'win-1', await wanted(fleet()));
    expect(await logOf(fleet(), 'shutdown')).to.deep.equal(['win-1 shutdown']);
    expectExit(await wproxy(fleet(), ['status']), 0);
  });

  it('has left the cluster alone', async () => {
    expect(await logOf(fleet(), 'cordon')).to.deep.equal([]);
    expect(await leaseOf(fleet())).to.equal(undefined);
    expect(await eventsOf(fleet())).to.deep.equal([]);
  });
});
