import { expect } from 'chai';
import { PROXY_CA, SECOND_CA } from '../../harness/support/certificates.js';
import { failureOf } from '../../harness/support/failures.js';
import { ABSENT, OPENSHIFT_PROXY, resolve, URL, world } from './sources.js';
import { at } from './support.js';

const SET = { HTTP_PROXY: URL, HTTPS_PROXY: URL, NO_PROXY: '.svc,a.test' };

describe('source openshift', () => {
  const spec = { httpProxy: URL, httpsProxy: URL, noProxy: 'a.test' };
  const status = { ...spec, noProxy: '.svc,a.test' };
  const read = (proxy: object, others = {}, settings = {}) =>
    resolve('openshift', settings, world({ [OPENSHIFT_PROXY]: proxy, ...others }));

  it('takes the status, and the endpoints to check', async () => {
    const proxy = { spec: { ...spec, readinessEndpoints: ['http://a.example'] }, status };
    expect(await read(proxy, {}, { checkUrls: [at('https://b.example')] })).to.deep.include({
      variables: SET,
      checkUrls: ['http://a.example', 'https://b.example'],
      warnings: [],
    });
  });

  for (const [noProxy, warning] of [
    [' a.test,*.b.test, .svc,A.test', null],
    ['a.test,b.test;c.test', '"b.test;c.test"'],
    ['[fd00::8],a.test', '"[fd00::8]"'],
    ['a.test,10.44.*', '"10.44.*"'],
    ['a.test,*', 'turns the proxy off'],
  ]) {
    it(`keeps "${noProxy}" exactly, as the Windows operator writes it`, async () => {
      const { variables, warnings } = await read({ spec, status: { ...status, noProxy } });
      expect(variables.NO_PROXY).to.equal(noProxy);
      expect(warnings).to.have.length(warning ? 1 : 0);
      if (warning) expect(warnings[0]).to.include(warning);
    });
  }

  it('adds to that text only what it lacks', async () => {
    const extraNoProxy = [at('A.test,*.c.test')];
    const proxy = { spec, status: { ...status, noProxy: '.svc, a.test' } };
    const { variables } = await read(proxy, {}, { extraNoProxy });
    expect(variables.NO_PROXY).to.equal('.svc, a.test,.c.test');
  });

  it('removes the variables when spec and status are empty', async () => {
    const desired = await read(
      { spec: { trustedCA: { name: '' } }, status: {} },
      {},
      { extraNoProxy: [at('.svc')] },
    );
    expect(desired).to.deep.include({ variables: ABSENT, certificates: [], warnings: [] });
  });

  it('refuses a spec that has no status yet', async () => {
    const { code, message } = await failureOf(() => read({ spec }));
    expect(code).to.equal('source-not-ready');
    expect(message).to.include('not yet accepted').and.not.include('Heron');
  });

  for (const [change, field] of [
    [{ httpsProxy: 'http://svc:Egret@proxy.example:3128' }, 'httpsProxy'],
    [{ noProxy: 'a.test,b.test' }, 'noProxy'],
    [{ httpProxy: '', httpsProxy: '', noProxy: '' }, 'httpProxy, httpsProxy'],
  ] as const) {
    it(`uses the status, with a warning, when the spec differs in ${field}`, async () => {
      const { variables, warnings } = await read({ spec: { ...spec, ...change }, status });
      expect(variables).to.deep.equal(SET);
      expect(warnings.join())
        .to.include(`differ in ${field};`)
        .and.not.match(/Heron|Egret/);
    });
  }

  it("joins the user's bundle with the inventory's", async () => {
    const [theirs, ours] = ['v1/configmaps/openshift-config/user-ca', 'v1/configmaps/default/ca'];
    const { certificates } = await read(
      { spec: { trustedCA: { name: 'user-ca' } } },
      {
        [theirs]: { data: { 'ca-bundle.crt': PROXY_CA.pem } },
        [ours]: { data: { ca: SECOND_CA.pem + PROXY_CA.pem } },
      },
      { trustedCA: at({ configMap: 'ca' }) },
    );
    expect(certificates.map(({ der }) => der)).to.deep.equal([PROXY_CA.der, SECOND_CA.der]);
  });

  it('refuses a bundle that is named but missing', async () => {
    const { message } = await failureOf(() => read({ spec: { trustedCA: { name: 'gone' } } }));
    expect(message).to.include('has no ConfigMap openshift-config/gone');
  });

  it('refuses a value of the wrong type, naming its place', async () => {
    const { message } = await failureOf(() => read({ status: { httpProxy: [URL] } }));
    expect(message).to.equal('Proxy cluster, status.httpProxy: expected text');
  });
});

describe('source configmap', () => {
  const read = (data?: object) =>
    resolve(
      'configmap',
      { name: at('proxy'), namespace: at('infra') },
      world({ 'v1/configmaps/infra/proxy': { data } }),
    );

  for (const data of [
    SET,
    { http_proxy: `${URL}\n`, https_proxy: URL, no_proxy: SET.NO_PROXY },
    { httpProxy: URL, 'https-proxy': URL, noProxy: SET.NO_PROXY },
    { ...SET, http_proxy: URL, https_proxy: '' },
  ]) {
    it(`reads the keys ${Object.keys(data).join(', ')}`, async () => {
      expect((await read(data)).variables).to.deep.equal(SET);
    });
  }

  it('removes the variables when the URLs are emptied or deleted', async () => {
    expect((await read({ ...SET, HTTP_PROXY: '', HTTPS_PROXY: '' })).variables).to.deep.equal(
      ABSENT,
    );
    expect((await read({ NO_PROXY: '.svc' })).variables).to.deep.equal(ABSENT);
  });

  for (const data of [undefined, { Corefile: '' }, { HTTP_PORXY: URL, NO_PROXY: '.svc' }]) {
    it(`refuses a ConfigMap with the keys [${Object.keys(data ?? {})}]`, async () => {
      const { code, message } = await failureOf(() => read(data));
      expect(code).to.equal('source-empty');
      expect(message).to.include('ConfigMap infra/proxy').and.not.include('Heron');
    });
  }

  for (const data of [
    { NO_PROXY: '.svc', NODE_HTTP_PROXY: URL },
    { NO_PROXY: '.svc', env: `HTTP_PROXY=${URL}` },
    { HTTP_PROXY: '', HTTPS_PROXY_URL: URL },
  ]) {
    const key = Object.keys(data)[1];
    it(`does not take a proxy under ${key} for none`, async () => {
      expect((await failureOf(() => read(data))).message)
        .to.include(key)
        .and.not.include('Heron');
    });
  }

  for (const inert of ['169.254/16', '*a.test', '10.0.0.0/33', 'http://svc:Heron,7@a.test']) {
    it(`leaves out ${inert}, which Go passes over, with a warning`, async () => {
      const { variables, warnings } = await read({ ...SET, NO_PROXY: `.svc,${inert},a.test` });
      expect(variables).to.deep.equal(SET);
      expect(warnings.join()).to.include('data.NO_PROXY').and.not.include('Heron');
    });
  }

  it('refuses two spellings that disagree', async () => {
    const { message } = await failureOf(() => read({ ...SET, http_proxy: 'http://other.example' }));
    expect(message).to.equal('ConfigMap infra/proxy, data: HTTP_PROXY and http_proxy differ');
  });
});

describe('source env', () => {
  it('reads either letter case', async () => {
    const env = { http_proxy: URL, HTTPS_PROXY: URL, no_proxy: SET.NO_PROXY, PATH: '/bin' };
    expect((await resolve('env', {}, world({}, env))).variables).to.deep.equal(SET);
  });

  for (const env of [{}, { HTTP_PROXY: '', HTTPS_PROXY: '' }, { NO_PROXY: '.svc' }]) {
    it(`refuses ${JSON.stringify(env)}`, async () => {
      const { code, hint } = await failureOf(() => resolve('env', {}, world({}, env)));
      expect(code).to.equal('source-empty');
      expect(hint).to.include('cron');
    });
  }
});
