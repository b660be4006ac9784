import { expect } from 'chai';
import { DEFAULT_FLAGS } from '../../../src/cli/options.js';
import { Terminal } from '../../../src/cli/terminal.js';
import { longestSilenceMs } from '../../../src/commands/watch/health.js';
import { listen } from '../../../src/commands/watch/server.js';
import { systemClock } from '../../../src/support/clock.js';
import { freePort } from '../../harness/lab/processes.js';
import { useFolder } from '../inventory/support.js';

const HOUR = 3_600_000;

describe('/healthz', () => {
  const { load } = useFolder();

  it('fails only once there has been no progress for longer than any wait', async () => {
    const text = 'proxy: {source: none}\nhosts: [a.example]\nrollout: {drainTimeout: 5h}';
    const limit = longestSilenceMs(2 * HOUR, await load(text));
    let now = 0;
    const clock = { ...systemClock, now: () => now };
    const terminal = await Terminal.open({ ...DEFAULT_FLAGS, quiet: true }, {}, clock);
    const port = await freePort();
    const pages = { metrics: () => '', isStuck: () => terminal.silentMs > limit };
    const close = await listen({ address: '127.0.0.1', port }, pages);
    const status = async () => (await fetch(`http://127.0.0.1:${port}/healthz`)).status;
    try {
      now = 7 * HOUR;
      expect(await status()).to.equal(200);
      now = 9 * HOUR;
      terminal.report({ type: 'remote-call', target: 'API', call: 'PUT', ms: 1, outcome: '200' });
      expect(await status()).to.equal(503);
      terminal.report({ type: 'activity', text: 'Observing hosts' });
      expect(await status()).to.equal(200);
    } finally {
      close();
      terminal.close();
    }
  });
});
