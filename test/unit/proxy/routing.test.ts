import { expect } from 'chai';
import fc from 'fast-check';
import { apiServerProblem, coverageWarnings } from '../../../src/proxy/coverage.js';
import { goRoute, routeUrl } from '../../../src/proxy/routing.js';
import { failureOf } from '../../harness/support/failures.js';
import { SEEDED } from './support.js';

const PROXY = 'http://svc:Heron@proxy.example:3128';
const NONE = { HTTP_PROXY: null, HTTPS_PROXY: null, NO_PROXY: null };
const using = (NO_PROXY: string | null) => ({ HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY, NO_PROXY });

describe('routing', () => {
  for (const [noProxy, host, direct] of [
    ['a.test', 'a.test', 'Go .NET curl'],
    ['a.test', 'b.a.test', 'Go curl'],
    ['a.test', 'ba.test', ''],
    ['.a.test', 'b.a.test', 'Go .NET curl'],
    ['.a.test', 'a.test', '.NET curl'],
    ['*.a.test', 'b.a.test', 'Go'],
    ['*.a.test', 'a.test', ''],
    ['A.Test', 'a.TEST', 'Go .NET curl'],
    ['10.44.0.8', '10.44.0.8', 'Go .NET curl'],
    ['10.44.0.0/16', '10.44.0.8', 'Go curl'],
    ['10.44.0.0/16', '10.45.0.8', ''],
    ['0.0.0.0/0', 'a.test', ''],
    ['::/0', '10.44.0.8', ''],
    ['::10.44.0.8', '10.44.0.8', ''],
    ['.0.8', '10.44.0.8', '.NET'],
    ['a.test:443', 'a.test', 'Go'],
    ['a.test:443', 'a.test:8443', ''],
    ['10.44.0.8:6443', '10.44.0.8:6443', 'Go'],
    ['fd00::8', '[fd00::8]', 'Go curl'],
    ['fd00::/8', '[fd00::8]', 'Go curl'],
    ['[fd00::8]:443', '[fd00::8]', 'Go'],
    ['[fd00::8]', '[fd00::8]', '.NET'],
    ['b.test , a.test ', 'a.test', 'Go .NET curl'],
    ['b.test a.test', 'a.test', ''],
    ['b.test;a.test', 'a.test', ''],
    ['*', 'a.test', 'Go curl'],
    ['b.test,*', 'a.test', 'Go'],
    ['', 'localhost', 'Go'],
    ['', '127.0.0.2', 'Go'],
    ['', '[::1]', 'Go'],
    ['a.test.', 'a.test', 'curl'],
    ['a.test', 'a.test.', 'curl'],
  ]) {
    it(`"${noProxy}" exempts ${host} for ${direct || 'nobody'}`, () => {
      const routes = routeUrl(`https://${host}/v2/`, using(noProxy)).filter(
        ({ proxied }) => !proxied,
      );
      expect(routes.map(({ client }) => client).join(' ')).to.equal(direct);
    });
  }

  it('names the entry that decides, and the one that only seems to', () => {
    const [go, dotNet] = routeUrl('https://10.44.0.8', using('.svc,10.44.0.0/16'));
    expect(go).to.include({ proxied: false, entry: '10.44.0.0/16' });
    expect(dotNet).to.include({
      entry: null,
      reason: '.NET does not match 10.44.0.8 with 10.44.0.0/16',
    });
  });

  it('never uses HTTP_PROXY for https', () => {
    const variables = { ...NONE, HTTP_PROXY: PROXY };
    const reasons = routeUrl('https://a.test', variables).map(({ reason }) => reason);
    expect(reasons).to.deep.equal(Array(3).fill('HTTPS_PROXY is not set'));
    expect(goRoute('http://a.test', variables).proxied).to.equal(true);
  });

  for (const url of ['a.test:443', 'ftp://a.test', 'https://', 'https://svc:Heron@']) {
    it(`refuses to look up ${url}`, async () => {
      const { code, message } = await failureOf(() => routeUrl(url, using(null)));
      expect(code).to.equal('url-invalid');
      expect(message).not.to.include('Heron');
    });
  }

  it('keeps a match whatever else the list holds', () => {
    const piece = fc.constantFrom(
      ...',.:[]/*%é ',
      '10.44.0.8',
      '::',
      '::ffff:',
      'fe80::1',
      '8',
      '104',
    );
    const junk = fc.array(piece).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(junk, fc.constantFrom('a.test', '10.44.0.8'), (before, host) => {
        const routes = routeUrl(`https://${host}`, using(`${before},${host}`));
        expect(routes.map(({ proxied }) => proxied)).to.deep.equal([false, false, false]);
      }),
      SEEDED,
    );
  });
});

describe('the API server check', () => {
  it('says that a range never covers a name, and what to add', () => {
    const problem = apiServerProblem('https://api.larch.test:6443', using('10.44.0.0/16'));
    expect(problem?.code).to.equal('api-server-proxied');
    expect(problem?.message).to.include('a CIDR range never covers a name');
    expect(problem?.hint)
      .to.include('Add api.larch.test to proxy.extraNoProxy')
      .and.include('proxy.allowProxiedApiServer');
  });

  for (const server of [
    'https://api.larch.test:6443',
    'https://[fd00::1]:6443',
    '10.44.0.10:6443',
  ]) {
    it(`gives a remedy that works for ${server}`, () => {
      const entry = /^Add (\S+)/.exec(apiServerProblem(server, using(null))?.hint ?? '')?.[1];
      expect(entry).to.be.a('string');
      expect(apiServerProblem(server, using(entry ?? null))).to.equal(null);
    });
  }

  it('passes an address within a range, and any server without a proxy', () => {
    expect(apiServerProblem('https://10.44.0.10:6443', using('10.44.0.0/16'))).to.equal(null);
    expect(apiServerProblem('https://api.larch.test', NONE)).to.equal(null);
  });
});

describe('coverage warnings', () => {
  const nodes = ['10.44.1.1', '10.44.1.2', '10.44.1.3', '10.44.1.4', '10.44.1.5', '10.45.0.1'];

  it('are silent without a proxy, and when all is covered', () => {
    expect(coverageWarnings(NONE, nodes)).to.deep.equal([]);
    expect(coverageWarnings(using('10.0.0.0/8,.svc,.svc.cluster.local'), nodes)).to.deep.equal([]);
    expect(coverageWarnings(using('.svc,.cluster.local'), ['127.0.0.2'])).to.deep.equal([]);
  });

  it('name a few of the uncovered addresses', () => {
    const warnings = coverageWarnings(using('10.45.0.0/16,.svc,.cluster.local'), nodes);
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.include('10.44.1.1, 10.44.1.2, 10.44.1.3 and 2 more');
  });

  it('name the missing suffixes, and short names with them', () => {
    expect(coverageWarnings(using(null), []).join())
      .to.include('add .svc and .cluster.local to')
      .and.include('Short names');
    expect(coverageWarnings(using('.svc'), []).join()).to.include('add .cluster.local to');
  });
});
