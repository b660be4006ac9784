import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy } from '../harness/support/cli.js';
import { startReceiver } from '../harness/support/receiver.js';
import {
  expectExit,
  expectNoLeak,
  ONLY_WIN_1,
  PASSWORD,
  SECRET,
} from '../harness/support/scenes.js';

describe('secrets that nobody marked as such', () => {
  const fleet = useFleet();

  it('reach no report, history or webhook, through a sync and its rollback', async () => {
    const receiver = await startReceiver();
    const host = fleet().host('win-1');
    await host.setMachineVariable('API_KEY', SECRET);
    await editInventory(fleet(), {
      'proxy.user': 'svc',
      'proxy.password': { fromEnv: 'PROXY_PASSWORD' },
      env: { JAVA_OPTS: `-Dhttps.proxyPassword=${PASSWORD}`, API_KEY: 'shared' },
      notify: { webhook: receiver.url },
    });
    const run = async (...args: string[]) => {
      const result = await wproxy(fleet(), args, { PROXY_PASSWORD: PASSWORD });
      expectExit(result, 0);
      await expectNoLeak(fleet(), result);
    };
    try {
      await run('sync', '-o', 'json', ...ONLY_WIN_1);
      const { HTTPS_PROXY } = await host.serviceEnvironment('containerd');
      expect(HTTPS_PROXY).to.include(`//svc:${encodeURIComponent(PASSWORD)}@`);
      await run('rollback', ...ONLY_WIN_1);
      await run('history', '-o', 'json');
    } finally {
      await receiver.stop();
    }
    expect((await host.machineVariables()).API_KEY.value).to.equal(SECRET);
    const told = JSON.stringify(receiver.take());
    expect(told).to.include('win-1').and.not.include(SECRET).and.not.include(PASSWORD);
  });
});
