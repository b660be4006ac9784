import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { labExtras } from '../harness/lab/extras.js';
import { expectExit, ONLY_WIN_1, setProxy } from '../harness/support/scenes.js';
import { startWatch } from '../harness/support/watch.js';

describe('wproxy watch on a real API server', () => {
  const fleet = useFleet();

  it('still notices a change after the server has restarted', async () => {
    const watch = startWatch(fleet(), [...ONLY_WIN_1, '--max-restarts', '0']);
    try {
      expect((await watch.result(1)).deferred?.code).to.equal('restart-limit');
      await labExtras(fleet()).restartApiServer();
      const removal = { httpProxy: null, httpsProxy: null, noProxy: null };
      const { desired } = await watch.after(() => setProxy(fleet(), removal), 'in-sync');
      expect(desired).to.include({ HTTP_PROXY: null });
    } finally {
      expectExit(await watch.stop(), 0);
    }
  });
});
