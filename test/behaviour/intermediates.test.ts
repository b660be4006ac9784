import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { ISSUING_CA, ROOT_CA } from '../harness/support/certificates.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { countOf } from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1, setProxy } from '../harness/support/scenes.js';

const CHAIN = [ROOT_CA, ISSUING_CA];

/** What the first release left after it had imported the whole chain into Root. */
function firstReleaseLedger() {
  const certificates = CHAIN.map(({ thumbprint, der }) => ({ thumbprint, der }));
  const absent = certificates.map((each) => ({ ...each, present: false }));
  const replaced = {
    previous: { variables: [], certificates: absent, overrides: [] },
    previouslyOwned: { variables: [], certificates: [] },
  };
  const [revision, at] = ['0123456789ab', '2026-01-05T22:00:00.000Z'];
  return JSON.stringify({
    formatVersion: 1,
    owned: { variables: [], certificates },
    change: { revision, at, boot: 'earlier', needsRestart: true, undone: false, ...replaced },
    rollout: { id: at, ...replaced },
    restarts: { key: `${revision}/`, count: 1 },
  });
}

describe('an intermediate CA that the first release put into Root', () => {
  const fleet = useFleet({ reset: 'once' });
  const host = () => fleet().host('win-1');

  async function storesAfter(command: string) {
    expectExit(await wproxyJson(fleet(), [command, ...ONLY_WIN_1]), 0);
    const ours = (store: string[]) => CHAIN.filter(({ thumbprint }) => store.includes(thumbprint));
    return {
      Root: ours(await host().rootCertificates()),
      CA: ours(await host().intermediateCertificates()),
    };
  }

  before(async () => {
    const bundle = join(fleet().dir, 'chain.pem');
    await writeFile(bundle, ISSUING_CA.pem + ROOT_CA.pem);
    await setProxy(fleet(), { httpProxy: null, httpsProxy: null, noProxy: null });
    await editInventory(fleet(), { 'antrea.cleanup': 'off', 'proxy.trustedCA': bundle });
    for (const { der } of CHAIN) await host().addRootCertificate(der);
    await host().writeFile('C:\\Windows\\wproxy\\ledger.json', firstReleaseLedger());
  });

  it('is moved to CA, without a restart', async () => {
    expect(await storesAfter('sync')).to.eql({ Root: [ROOT_CA], CA: [ISSUING_CA] });
    expect(await countOf(fleet(), 'shutdown')).to.equal(0);
  });

  it('is moved back by a rollback', async () => {
    expect(await storesAfter('rollback')).to.eql({ Root: CHAIN, CA: [] });
  });
});
