import { expect } from 'chai';
import { hashAhead, hashOf, revisionOf, sameSettings } from '../../../src/plan/revision.js';
import { PROXY_CA as A, SECOND_CA as B } from '../../harness/support/certificates.js';
import { desired, type Wanted } from './support.js';

const BASE = {
  HTTP_PROXY: 'http://svc:heron@proxy.example:3128',
  NO_PROXY: '.svc,a.example',
  env: { MODE: 'fast', Zone: 'b' },
  roots: [A, B],
};

const SAME: Record<string, Wanted> = {
  "NO_PROXY's order and case": { NO_PROXY: 'A.example,.svc' },
  "NO_PROXY's unrepaired spelling": { NO_PROXY: '*.svc;<local> http://a.example/,.svc' },
  'the order and case of names': { env: { ZONE: 'b', mode: 'fast' } },
  'the order of certificates': { roots: [B, A] },
  'where a value comes from': { env: { MODE: 'fast' }, secrets: { Zone: 'b' } },
};

const OTHER: Record<string, Wanted> = {
  "a password's case": { HTTP_PROXY: 'http://svc:Heron@proxy.example:3128' },
  'the variable that has the URL': { HTTP_PROXY: undefined, HTTPS_PROXY: BASE.HTTP_PROXY },
  'an entry of NO_PROXY': { NO_PROXY: '.svc,.a.example' },
  'a value of env': { env: { MODE: 'Fast', Zone: 'b' } },
  'a certificate': { roots: [A] },
  serviceOverrides: { align: true },
  'proxy.winhttp': { winhttp: { proxy: 'http=proxy.example:3128', bypass: '' } },
};

describe('the revision', () => {
  const base = desired(BASE);

  it('is what hosts and halts have stored', () => {
    expect(hashOf(base)).to.equal('ecf6a0c10e8c');
  });

  it('is the same when another thread computes it', async () => {
    const { hash } = await revisionOf(hashAhead({ ...base }), async () => 'key');
    expect(hash).to.equal('ecf6a0c10e8c');
  });

  for (const [cases, same] of [
    [SAME, true],
    [OTHER, false],
  ] as const) {
    for (const [title, difference] of Object.entries(cases)) {
      it(`${same ? 'ignores' : 'changes with'} ${title}`, () => {
        const other = desired({ ...BASE, ...difference });
        expect(sameSettings(base, other)).to.equal(same);
        expect(hashOf(base) === hashOf(other)).to.equal(same);
      });
    }
  }
});
