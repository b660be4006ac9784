import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import type { ConfigResult } from '../../src/report/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { eventsOf, LEDGER, nodeOf } from '../harness/support/evidence.js';
import { startReceiver } from '../harness/support/receiver.js';
import { expectExit, ONLY_WIN_1, plantPassword, SECRET } from '../harness/support/scenes.js';

describe('the revision of settings that hold a password', () => {
  const fleet = useFleet();

  it("is approved and shown by one name everywhere, which is not the ledger's hash", async () => {
    const receiver = await startReceiver();
    const metricsFile = join(fleet().dir, 'keyed.prom');
    try {
      await plantPassword(fleet(), SECRET);
      await editInventory(fleet(), {
        'antrea.cleanup': 'off',
        'rollout.settle': '0s',
        'notify.webhook': receiver.url,
      });
      const { revision } = (await wproxyJson<ConfigResult>(fleet(), ['config'])).json;
      const flags = ['--revision', revision!, '--metrics-file', metricsFile];
      const sync = await wproxy(fleet(), ['sync', ...ONLY_WIN_1, ...flags]);
      expectExit(sync, 0);
      expectExit(await wproxy(fleet(), ['halt']), 0);

      const plain = JSON.parse((await fleet().host('win-1').readFile(LEDGER))!).change.revision;
      const places = {
        sync,
        status: await wproxy(fleet(), ['status']),
        history: await wproxy(fleet(), ['history']),
        webhook: receiver.take(),
        events: await eventsOf(fleet()),
        node: await nodeOf(fleet(), 'win-1'),
      };
      for (const [where, what] of Object.entries(places)) {
        expect(JSON.stringify(what), where).to.include(revision).and.not.to.include(plain);
      }
      expect(await readFile(metricsFile, 'utf8')).not.to.include(plain);
    } finally {
      await receiver.stop();
      await rm(metricsFile, { force: true });
    }
  });
});
