import { expect } from 'chai';
import { describeDestination } from '../../../src/plan/plan.js';
import { previousTarget } from '../../../src/plan/target.js';
import { PROXY_CA, SECOND_CA } from '../../harness/support/certificates.js';
import { type Found, host, ledgerOf, NEW, OLD, PLANTED, synced, type Wanted } from './support.js';

const BEFORE = {
  HTTP_PROXY: `http://svc:${PLANTED}@old.example:3128`,
  NO_PROXY: '.svc,a.test',
  roots: [PROXY_CA],
};

/** Where a rollback takes a host that had `before`, and then other settings. */
function destination(before: Wanted, found?: Found, latest: Wanted = { HTTP_PROXY: NEW }) {
  const facts = synced(host(found), before, latest);
  return describeDestination(previousTarget(ledgerOf(facts), 'rollout'), facts);
}

describe('where a rollback takes a host', () => {
  const { key, shown } = destination(BEFORE);

  it('is summed up without the password', () => {
    expect(shown).to.equal(
      `HTTP_PROXY http://svc:***@old.example:3128, 2 NO_PROXY items, 1 CA (${PROXY_CA.subject})`,
    );
    expect(destination({}).shown).to.equal('no proxy');
  });

  it('is the same however much has to be written to get there', () => {
    expect(destination(BEFORE, {}, { ...BEFORE, HTTPS_PROXY: NEW }).key).to.equal(key);
  });

  it("is the same whatever the spelling, and whatever is not wproxy's", () => {
    const found = {
      registry: { THEIRS: '1' },
      roots: [SECOND_CA],
      winhttp: { proxy: OLD, bypass: '' },
    };
    expect(destination({ ...BEFORE, NO_PROXY: 'A.test,.svc' }, found).key).to.equal(key);
  });

  const others: Record<string, Wanted> = {
    password: { HTTP_PROXY: 'http://svc:other@old.example:3128' },
    NO_PROXY: { NO_PROXY: '.svc' },
    CA: { roots: [SECOND_CA] },
    env: { env: { MODE: 'fast' } },
    'WinHTTP proxy': { winhttp: { proxy: 'http=old.example:3128', bypass: '' } },
  };
  for (const [what, difference] of Object.entries(others)) {
    it(`differs with another ${what}`, () => {
      expect(destination({ ...BEFORE, ...difference }).key).not.to.equal(key);
    });
  }
});
