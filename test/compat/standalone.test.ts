import { createHash } from 'node:crypto';
import { mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { PROXY_CA, SECOND_CA } from '../harness/support/certificates.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { expectHeld, LEDGER, logOf } from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1 } from '../harness/support/scenes.js';
import { recorded, RELEASES } from './recorded.js';

/** Gives the enclosing describe() a fleet with a recorded local state, and win-1's ledger. */
function useRecording(name: string, inventory: Record<string, unknown>) {
  const fleet = useFleet({ reset: 'once' });

  before(async () => {
    await editInventory(fleet(), {
      cluster: 'none',
      'antrea.cleanup': 'off',
      'rollout.settle': '0s',
      ...inventory,
    });
    const path = await realpath(join(fleet().dir, 'inventory.yaml'));
    const hash = createHash('sha256').update(path).digest('hex').slice(0, 16);
    const folder = join(fleet().dir, '.local', 'state', 'wproxy', hash);
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, 'state.json'), recorded(`${name}-state.json`));
    await fleet()
      .host('win-1')
      .writeFile(LEDGER, recorded(`${name}-ledger.json`));
  });

  after(() => rm(join(fleet().dir, '.local'), { recursive: true, force: true }));

  return fleet;
}

for (const release of RELEASES) {
  describe(`the local state that ${release} left with cluster: none`, () => {
    const fleet = useRecording(`${release}/standalone`, {
      proxy: { source: 'none' },
      env: { SITE: 'ams' },
    });

    before(() => fleet().host('win-1').setMachineVariable('SITE', 'ams'));

    it('is found by status', async () => {
      const status = await wproxyJson(fleet(), ['status']);
      expectExit(status, 3);
      expect(status.json).to.containSubset({
        turns: [{ host: 'win-1', node: null, goal: 'sync', phase: 'restarting' }],
      });
    });

    it('has its turn finished by sync, with one restart', async () => {
      expectExit(await wproxy(fleet(), ['sync', ...ONLY_WIN_1]), 0);
      await expectHeld(fleet(), 'win-1', { SITE: 'ams' }, ['SITE']);
      expect(await logOf(fleet(), 'shutdown')).to.deep.equal(['win-1 shutdown']);
    });

    it('has its rollout undone by rollback', async () => {
      expectExit(await wproxy(fleet(), ['rollback', ...ONLY_WIN_1]), 0);
      await expectHeld(fleet(), 'win-1', {}, ['SITE']);
    });
  });
}

describe('the removal of a CA that 41f1955 left unchecked with cluster: none', () => {
  const fleet = useRecording('41f1955/standalone-trial', {
    proxy: { source: 'none', trustedCA: 'second-ca.pem' },
    'rollout.restartOnCaChange': false,
  });
  const trusted = () => fleet().host('win-1').rootCertificates();

  before(async () => {
    await writeFile(join(fleet().dir, 'second-ca.pem'), SECOND_CA.pem);
    await fleet().host('win-1').addRootCertificate(SECOND_CA.der);
  });

  it('is finished by sync', async () => {
    expectExit(await wproxy(fleet(), ['sync', ...ONLY_WIN_1]), 0);
    expect(await trusted()).to.deep.equal([SECOND_CA.thumbprint]);
  });

  it('is undone by rollback, with no restart', async () => {
    expectExit(await wproxy(fleet(), ['rollback', ...ONLY_WIN_1]), 0);
    expect(await trusted()).to.deep.equal([PROXY_CA.thumbprint]);
    expect(await logOf(fleet(), 'shutdown')).to.deep.equal([]);
  });
});
