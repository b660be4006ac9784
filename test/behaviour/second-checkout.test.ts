import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import type { ConfigResult } from '../../src/report/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { PROXY_CA } from '../harness/support/certificates.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { expectExit, ONLY_WIN_1, SECRET } from '../harness/support/scenes.js';

describe('a second checkout with cluster: none, which has its own local state', () => {
  const fleet = useFleet({ reset: 'once' });
  const second = () => ({ HOME: join(fleet().dir, '.local', 'second') });
  const trusted = () => fleet().host('win-1').rootCertificates();

  before(async () => {
    await writeFile(join(fleet().dir, 'ca.pem'), PROXY_CA.pem);
    await editInventory(fleet(), {
      cluster: 'none',
      proxy: { source: 'none', trustedCA: 'ca.pem' },
      'antrea.cleanup': 'off',
      'rollout.restartOnCaChange': false,
      'rollout.settle': '0s',
    });
  });

  after(() => rm(join(fleet().dir, '.local'), { recursive: true, force: true }));

  it('keeps out what the first has rolled back, until resume', async () => {
    expectExit(await wproxy(fleet(), ['sync', ...ONLY_WIN_1]), 0);
    expectExit(await wproxy(fleet(), ['rollback', ...ONLY_WIN_1]), 0);
    const halted = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1], second());
    expectExit(halted, 1);
    expect(halted.json.error?.code).to.equal('halted');
    expect(await trusted()).not.to.include(PROXY_CA.thumbprint);

    expectExit(await wproxy(fleet(), ['resume'], second()), 0);
    expectExit(await wproxy(fleet(), ['sync', ...ONLY_WIN_1], second()), 0);
    expect(await trusted()).to.include(PROXY_CA.thumbprint);
  });

  it('shows a revision of its own for settings that hold a password', async () => {
    await editInventory(fleet(), { proxy: { httpProxy: `http://svc:${SECRET}@127.0.0.1:3128` } });
    const shown = async (env = {}) => {
      const config = await wproxyJson<ConfigResult>(fleet(), ['config'], env);
      expectExit(config, 0);
      return config.json.revision;
    };
    const first = await shown();
    expect(await shown()).to.equal(first);
    expect(await shown(second()))
      .to.match(/^[\da-f]{12}$/)
      .and.not.to.equal(first);
  });
});
