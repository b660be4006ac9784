import { ExtendedKeyUsage, ExtendedKeyUsageExtension } from '@peculiar/x509';
import { expect } from 'chai';
import { Trust } from '../../../src/proxy/probe/trust.js';
import { type Issued, newAuthority, newServer } from '../../harness/support/pki.js';

const NAME = 'registry.example';

type Place = 'sent' | 'roots' | 'intermediates' | 'added' | 'removed';
type Scene = Partial<Record<Place, Issued[]>> & { now?: string; name?: string };

function faultOf({ name = NAME, now = new Date().toISOString(), ...scene }: Scene) {
  const ders = (place: Place) => (scene[place] ?? []).map(({ der }) => der);
  const changes = (place: Place, present: boolean) =>
    (scene[place] ?? []).map(({ der, thumbprint }) => ({ der, thumbprint, present }));
  const stores = { roots: ders('roots'), intermediates: ders('intermediates'), now };
  const trust = new Trust(stores, [...changes('added', true), ...changes('removed', false)]);
  return trust.fault(name, ders('sent'))?.message ?? null;
}

describe('what a host will trust', () => {
  let root: Issued, middle: Issued, leaf: Issued;
  const NO_ROOT = 'issued by CN=Middle, under CN=Root, which leads to no trusted root';

  before(async () => {
    root = await newAuthority('Root');
    middle = await newAuthority('Middle', { by: root });
    leaf = await newServer([NAME, '192.0.2.7'], { by: middle });
  });

  it('takes the root from the host or from the change', () => {
    expect(faultOf({ sent: [leaf, middle], roots: [root] })).to.equal(null);
    expect(faultOf({ sent: [leaf, middle], added: [root] })).to.equal(null);
  });

  it('takes an intermediate that the server leaves out from the host or from the change', () => {
    expect(faultOf({ sent: [leaf], roots: [root] })).to.include('issued by CN=Middle, which');
    expect(faultOf({ sent: [leaf], roots: [root], intermediates: [middle] })).to.equal(null);
    expect(faultOf({ sent: [leaf], roots: [root], added: [middle] })).to.equal(null);
  });

  it('accepts no partial chain, wherever the intermediate is', () => {
    for (const place of ['roots', 'intermediates', 'added']) {
      expect(faultOf({ sent: [leaf, middle], [place]: [middle] }), place).to.include(NO_ROOT);
    }
  });

  it('does not trust a root for being sent, or for lying among the intermediates', () => {
    expect(faultOf({ sent: [leaf, middle, root], intermediates: [root] })).to.include(NO_ROOT);
  });

  it('no longer trusts what the change removes', () => {
    expect(faultOf({ sent: [leaf, middle], roots: [root], removed: [root] })).to.include(NO_ROOT);
    const stores = { roots: [root], intermediates: [middle], removed: [middle] };
    expect(faultOf({ ...stores, sent: [leaf] })).to.include('no trusted root');
    expect(faultOf({ ...stores, sent: [leaf, middle] })).to.equal(null);
  });

  it('keeps an intermediate that moves from one store to the other', () => {
    const scene = { sent: [leaf], roots: [root, middle], removed: [middle], added: [middle] };
    expect(faultOf(scene)).to.equal(null);
  });

  it("goes by a root's key and not by its name", async () => {
    const [namesake, renewed] = [
      await newAuthority('Root'),
      await newAuthority('Root', { keyOf: root }),
    ];
    const scene = { sent: [leaf, middle], roots: [root], removed: [root] };
    expect(faultOf({ ...scene, added: [namesake] })).to.include(NO_ROOT);
    expect(faultOf({ ...scene, added: [renewed] })).to.equal(null);
  });

  it('names an expired link, unless another chain is valid', async () => {
    const expired = await newAuthority('Root', { keyOf: root, days: -1 });
    expect(faultOf({ sent: [leaf, middle], roots: [expired] })).to.include('CN=Root is valid from');
    expect(faultOf({ sent: [leaf, middle], roots: [expired, root] })).to.equal(null);
  });

  it("goes by the host's clock", () => {
    const fault = faultOf({ sent: [leaf, middle], roots: [root], now: '2001-02-03T00:00:00Z' });
    expect(fault).to.include("the host's date is 2001-02-03");
  });

  it("checks the server's name or address, and the certificate's use", async () => {
    const scene = { sent: [leaf, middle], roots: [root] };
    expect(faultOf({ ...scene, name: '192.0.2.7' })).to.equal(null);
    for (const name of ['other.example', '192.0.2.8']) {
      expect(faultOf({ ...scene, name })).to.include(`not valid for the server ${name}`);
    }
    const extensions = [new ExtendedKeyUsageExtension([ExtendedKeyUsage.clientAuth])];
    const client = await newServer([NAME], { by: root, extensions });
    expect(faultOf({ sent: [client], roots: [root] })).to.include('not valid for the server');
  });

  it("lets no server's certificate sign another", async () => {
    const forged = await newServer([NAME], { by: await newServer(['a.example'], { keyOf: leaf }) });
    const signer = await newServer(['a.example'], { by: root, keyOf: leaf });
    expect(faultOf({ sent: [forged, signer], roots: [root] })).to.include('no trusted root');
  });

  it("trusts a server's self-signed certificate that is among the roots", async () => {
    const own = await newServer([NAME]);
    expect(faultOf({ sent: [own] })).to.include('no trusted root');
    expect(faultOf({ sent: [own], added: [own] })).to.equal(null);
  });

  it('ends at CAs that sign each other, and at bytes that are no certificate', async () => {
    const crossed = await newAuthority('Root', { keyOf: root, by: middle });
    expect(faultOf({ sent: [leaf, middle, crossed] })).to.include('no trusted root');
    expect(faultOf({ sent: [{ ...leaf, der: 'AAAA' }] })).to.include('cannot be read');
  });
});
