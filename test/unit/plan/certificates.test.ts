import { expect } from 'chai';
import { takesTrustAway } from '../../../src/plan/plan.js';
import type { Certificate } from '../../../src/proxy/types.js';
import type { HostFacts } from '../../../src/windows/types.js';
import {
  ISSUING_CA,
  PROXY_CA as A,
  REKEYED_CA,
  ROOT_CA,
  SECOND_CA as B,
} from '../../harness/support/certificates.js';
import {
  change,
  host,
  intermediatesOf,
  ledgerOf,
  NEW,
  plan,
  restart,
  rollBack,
  rootsOf,
  synced,
  undo,
} from './support.js';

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

  it('takes trust away only by removing a certificate, from either store', () => {
    const running = synced(host(), { HTTP_PROXY: NEW, roots: [A, ISSUING_CA] });
    const bundles = [[A, ISSUING_CA, B], [ISSUING_CA, B], [A]];
    expect(bundles.map((roots) => takesTrustAway(plan({ roots }, running)))).to.eql([
      false,
      true,
      true,
    ]);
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

describe('planning intermediates', () => {
  const CHAIN = { roots: [ROOT_CA, ISSUING_CA] };
  const SPLIT = [[ROOT_CA.thumbprint], [ISSUING_CA.thumbprint]];
  const storesOf = (facts: HostFacts) => [rootsOf(facts), intermediatesOf(facts)];

  it('puts only self-signed certificates into Root, and restarts once for all', () => {
    const bundle = { roots: [ROOT_CA, ISSUING_CA, REKEYED_CA] };
    expect(storesOf(synced(host(), bundle))).to.eql([
      [ROOT_CA.thumbprint],
      thumbprints([ISSUING_CA, REKEYED_CA]),
    ]);
    expect(plan(bundle, host()).restartReasons).to.eql(['trusted certificates change']);
  });

  it("leaves one that is someone else's, in either store", () => {
    const theirs = host({ roots: [ISSUING_CA], intermediates: [REKEYED_CA] });
    const cleared = synced(theirs, { roots: [ISSUING_CA, REKEYED_CA] }, {});
    expect(storesOf(cleared)).to.eql(storesOf(theirs));
  });

  it('restarts for a new root although CA has a copy of it', () => {
    expect(plan({ roots: [A] }, host({ intermediates: [A] })).restartReasons).to.have.length(1);
  });

  describe('that the first release put into Root', () => {
    const ledger = ledgerOf(change(host(), {}));
    const certificates = CHAIN.roots.map(({ thumbprint, der }) => ({ thumbprint, der }));
    const old = restart({
      ...host(CHAIN),
      ledger: { ...ledger, owned: { ...ledger.owned, certificates } },
    });

    it('moves them without a restart', () => {
      expect(plan(CHAIN, old).restartReasons).to.eql([]);
      expect(storesOf(change(old, CHAIN))).to.eql(SPLIT);
    });

    it('leaves no copy in CA when the rollout that first brought them is rolled back', () => {
      const { rollout } = ledgerOf(change(host(), CHAIN));
      const imported = certificates.map((each) => ({ ...each, present: false }));
      const previous = { ...rollout.previous, certificates: imported, intermediates: [] };
      const reached = { ...old, ledger: { ...ledgerOf(old), rollout: { ...rollout, previous } } };
      expect(storesOf(rollBack(change(reached, CHAIN)))).to.eql([[], []]);
    });

    it('restarts for one that leaves the bundle', () => {
      expect(plan({ roots: [ROOT_CA] }, old).restartReasons).to.have.length(1);
    });

    for (const steps of [0, 1, 2, undefined]) {
      it(`completes, undoes and removes a move that made ${steps ?? 'all its'} steps`, () => {
        const moving = change(old, CHAIN, steps);
        expect(plan(CHAIN, moving).restartReasons).to.eql([]);
        expect(storesOf(change(moving, CHAIN))).to.eql(SPLIT);
        for (const back of [undo(moving), rollBack(moving)]) {
          expect(storesOf(back)).to.eql(storesOf(old));
          expect(storesOf(change(back, {}))).to.eql([[], []]);
        }
        expect(storesOf(change(moving, {}))).to.eql([[], []]);
      });
    }
  });
});
