import { expect } from 'chai';
import type { Certificate } from '../../../src/proxy/types.js';
import { PROXY_CA as A, SECOND_CA as B } from '../../support/certificates.js';
import { change, host, NEW, plan, rootsOf, synced, undo } from './support.js';

type Roots = Certificate[];

/** What the store held, the bundles that were synced, and what it holds afterwards. */
const CASES: [string, Roots, Roots[], Roots][] = [
  ['imports a bundle', [], [[A, B]], [A, B]],
  ['rotates', [], [[A], [B]], [B]],
  ['removes what it added', [], [[A], []], []],
  ['leaves an unrelated root', [B], [[A], []], [B]],
  ['leaves a root of the bundle that was there before', [A], [[A, B], []], [A]],
  ['still owns a root after a later change', [], [[A], [A, B], []], []],
];

const thumbprints = (roots: Roots) => roots.map(({ thumbprint }) => thumbprint).sort();

describe('planning certificates', () => {
  for (const [title, before, bundles, after] of CASES) {
    it(`${title}, reversibly`, () => {
      const settings = bundles.map((roots) => ({ roots }));
      const last = synced(host({ roots: before }), ...settings);
      const previous = synced(host({ roots: before }), ...settings.slice(0, -1));
      expect(rootsOf(last)).to.eql(thumbprints(after));
      expect(rootsOf(undo(last))).to.eql(rootsOf(previous));
    });
  }

  it('shows subject, expiry and thumbprint, also of a root that only the ledger knows', () => {
    const about = ({ thumbprint: name, subject, expires }: Certificate) => ({
      kind: 'certificate',
      name,
      subject,
      expires,
    });
    expect(plan({ roots: [B] }, synced(host(), { roots: [A] })).changes).to.eql([
      { ...about(B), action: 'add', before: null, after: B.subject },
      { ...about(A), action: 'remove', before: A.subject, after: null },
    ]);
  });

  it('takes no root away while the source has CAs that cannot be read', () => {
    const kept = synced(host(), { roots: [A] }, { roots: [B], someCAsUnread: true });
    expect(rootsOf(kept)).to.eql(thumbprints([A, B]));
    expect(rootsOf(synced(kept, { roots: [B] }))).to.eql([B.thumbprint]);
  });

  it('goes by the store, not by the ledger', () => {
    const emptied = { ...synced(host(), { roots: [A] }), rootCertificates: new Set<string>() };
    expect(rootsOf(change(emptied, { roots: [A] }))).to.eql([A.thumbprint]);
    expect(plan({}, emptied).changes).to.eql([]);
  });

  it('owns a root again that a rollback brought back', () => {
    const rolledBack = undo(synced(host(), { roots: [A] }, { roots: [B] }));
    expect(rootsOf(change(rolledBack, {}))).to.eql([]);
  });

  const restarts: [boolean, string | undefined, string[]][] = [
    [true, undefined, ['trusted certificates change']],
    [false, undefined, []],
    [true, NEW, ['variables change', 'trusted certificates change']],
    [false, NEW, ['variables change']],
  ];
  for (const [restartOnCaChange, HTTP_PROXY, reasons] of restarts) {
    it(`restarts for [${reasons}] with restartOnCaChange ${restartOnCaChange}`, () => {
      const made = plan({ roots: [A], HTTP_PROXY }, host(), { restartOnCaChange });
      expect(made.restartReasons).to.eql(reasons);
      expect(made.values.certificates).to.eql([
        { thumbprint: A.thumbprint, der: A.der, present: true },
      ]);
    });
  }
});
