import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { Rota } from '../../../src/commands/sync/held-test.js';
import { systemClock } from '../../../src/support/clock.js';
import { upFleet } from '../../harness/fleet/client.js';
import { editInventory, wproxy, wproxyJson } from '../../harness/support/cli.js';
import { countOf } from '../../harness/support/evidence.js';
import { startGuardedWayOut } from '../../harness/support/guarded-way-out.js';
import { startReceiver } from '../../harness/support/receiver.js';
import { expectExit, expectNoLeak } from '../../harness/support/scenes.js';
import { startWatch } from '../../harness/support/watch.js';

describe('the test of the settings that a host holds', function () {
  this.timeout(180_000);

  it('goes to one host at each interval, in turn, as hosts come and go', () => {
    let now = 0;
    const rota = new Rota(10, { ...systemClock, now: () => now });
    const turns = ['abc', 'abc', 'abc', 'bcd', 'bcd', 'bcd'].map((hosts) => {
      now += 10;
      const name = rota.next([...hosts]);
      rota.take(name!);
      expect(rota.next([...hosts])).to.equal(undefined);
      return name;
    });
    expect(turns.join('')).to.equal('abcdbc');
  });

  it('tells once of a revoked password, restarts nothing, and lets any sync tell its end', async () => {
    const dir = await mkdtemp(join(tmpdir(), 'wproxy-held-'));
    const [fleet, receiver] = [
      await upFleet('sim', dir, 2, { temporary: true }),
      await startReceiver(),
    ];
    const wayOut = await startGuardedWayOut(fleet);
    try {
      expectExit(await wproxy(fleet, ['sync']), 0);
      await editInventory(fleet, { 'notify.webhook': receiver.url });
      const watch = startWatch(fleet, ['--interval', '1s']);
      try {
        expect((await watch.result(1)).result).to.equal('in-sync');
        await watch.after(() => wayOut.revoke(), 'failed');
        await watch.after(async () => {}, 'failed');
      } finally {
        await expectNoLeak(fleet, await watch.stop());
      }
      const cron = await wproxyJson(fleet, ['sync']);
      expectExit(cron, 1);
      expect(cron.json.hosts.flatMap(({ error }) => error?.step ?? [])).to.eql(['proxy-test']);
      expect(receiver.take())
        .to.have.length(1)
        .and.to.containSubset([
          { event: 'failed', problem: { code: 'proxy-credentials-refused' } },
        ]);

      await wayOut.restore();
      expectExit(await wproxy(fleet, ['sync']), 0);
      expect(receiver.take().map(({ event }) => event)).to.eql(['recovered']);
      expect(await countOf(fleet, 'boot')).to.equal(2);
    } finally {
      wayOut.stop();
      await Promise.all([receiver.stop(), fleet.stop()]);
      await rm(dir, { recursive: true, force: true, maxRetries: 3 });
    }
  });
});
