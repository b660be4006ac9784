import { expect } from 'chai';
import { SOURCE_NAMES } from '../../../src/proxy/sources/table.js';
import { WproxyError } from '../../../src/support/errors.js';
import { EXPIRED_CA, PROXY_CA, SECOND_CA } from '../../harness/support/certificates.js';
import { failureOf } from '../../harness/support/failures.js';
import { ABSENT, OPENSHIFT_PROXY, resolve, URL, world } from './sources.js';
import { at, useFiles } from './support.js';

describe('the desired proxy', () => {
  const write = useFiles();

  it('appends extraNoProxy to static values, without opening the cluster', async () => {
    const context = world();
    const settings = {
      httpProxy: at(URL),
      httpsProxy: at(URL),
      noProxy: [at('.svc,b.test')],
      extraNoProxy: [at('a.test,.SVC')],
    };
    const { variables, warnings } = await resolve('static', settings, context);
    expect(variables).to.deep.equal({
      HTTP_PROXY: URL,
      HTTPS_PROXY: URL,
      NO_PROXY: '.svc,b.test,a.test',
    });
    expect(warnings).to.deep.equal([]);
    expect(context.openCluster.called).to.equal(false);
  });

  it('keeps httpProxy without httpsProxy so, with a warning', async () => {
    const { variables, warnings } = await resolve('static', { httpProxy: at(URL) });
    expect(variables).to.deep.equal({ ...ABSENT, HTTP_PROXY: URL });
    expect(warnings.join()).to.include('image pulls do not use the proxy');
  });

  it('refuses static values without a URL', async () => {
    const { hint } = await failureOf(() =>
      resolve('static', { httpProxy: at(' '), noProxy: [at('.svc')] }),
    );
    expect(hint).to.include('source: none');
  });

  it('removes all three variables for source none, but still checks extraNoProxy', async () => {
    expect((await resolve('none', { extraNoProxy: [at('.svc')] })).variables).to.deep.equal(ABSENT);
    const { code } = await failureOf(() => resolve('none', { extraNoProxy: [at('10.0.0.0/33')] }));
    expect(code).to.equal('no-proxy-invalid');
  });

  for (const source of SOURCE_NAMES) {
    it(`refuses a key that ${source} does not take, with its line`, async () => {
      const key = source === 'static' ? 'file' : 'httpProxy';
      const { message } = await failureOf(() => resolve(source, { [key]: at(URL, 7) }));
      expect(message).to.equal(`inventory.yaml:7: source ${source} does not take proxy.${key}`);
    });
  }

  it('points from noProxy to extraNoProxy', async () => {
    const { hint } = await failureOf(() => resolve('openshift', { noProxy: [at('.svc')] }));
    expect(hint).to.include('extraNoProxy');
  });

  for (const [source, key] of [
    ['capi', 'name'],
    ['configmap', 'name'],
    ['tkg', 'file'],
  ]) {
    it(`asks for the ${key} that ${source} needs`, async () => {
      const { message } = await failureOf(() => resolve(source));
      expect(message).to.equal(`inventory.yaml:2: source ${source} needs proxy.${key}`);
    });
  }

  for (const [source, path] of [
    ['openshift', OPENSHIFT_PROXY],
    ['configmap', 'v1/configmaps/default/prod'],
    ['capi', 'cluster.x-k8s.io/v1beta1/clusters/default/prod'],
  ]) {
    const settings = source === 'openshift' ? {} : { name: at('prod') };
    for (const code of ['api-forbidden', 'api-not-found', 'api-unavailable']) {
      it(`does not take ${code} from ${source} for no proxy`, async () => {
        const context = world({ [path]: new WproxyError(code, 'No', '') });
        expect((await failureOf(() => resolve(source, settings, context))).code).to.equal(code);
      });
    }
    it(`does not take a foreign answer from ${source} for no proxy`, async () => {
      const context = world({ [path]: { metadata: {}, ok: true } });
      expect((await failureOf(() => resolve(source, settings, context))).code).to.equal(
        'source-invalid',
      );
    });
  }

  describe('trustedCA', () => {
    it('is read from a file, also without a proxy, and warns of expiry', async () => {
      const file = write('ca.pem', PROXY_CA.pem + EXPIRED_CA.pem);
      const { certificates, warnings } = await resolve('none', { trustedCA: at({ file }) });
      expect(certificates.map(({ der }) => der)).to.deep.equal([PROXY_CA.der, EXPIRED_CA.der]);
      expect(warnings.join()).to.include('expired on 2020-01-01');
    });

    it('names its line when the file is missing', async () => {
      const trustedCA = at({ file: `${write('ca.pem', '')}.missing` }, 9);
      expect((await failureOf(() => resolve('none', { trustedCA }))).message).to.include(
        'inventory.yaml:9',
      );
    });

    for (const [form, configMap, key] of [
      ['the only key', { data: { 'ca.crt': PROXY_CA.pem } }],
      ['the usual key', { data: { other: SECOND_CA.pem, 'ca-bundle.crt': PROXY_CA.pem } }],
      ['a named key', { data: { mine: PROXY_CA.pem, 'ca-bundle.crt': SECOND_CA.pem } }, 'mine'],
      ['binaryData', { binaryData: { 'ca.der': PROXY_CA.der } }],
    ] as const) {
      it(`is read from ${form} of a ConfigMap`, async () => {
        const trustedCA = at({ configMap: 'ca', namespace: 'infra', key });
        const desired = await resolve(
          'none',
          { trustedCA },
          world({ 'v1/configmaps/infra/ca': configMap }),
        );
        expect(desired.certificates.map(({ der }) => der)).to.deep.equal([PROXY_CA.der]);
      });
    }

    it("lists a ConfigMap's keys when it cannot choose", async () => {
      const context = world({
        'v1/configmaps/default/ca': { data: { a: PROXY_CA.pem, b: SECOND_CA.pem } },
      });
      const { message } = await failureOf(() =>
        resolve('none', { trustedCA: at({ configMap: 'ca' }) }, context),
      );
      expect(message).to.equal('ConfigMap default/ca has no key ca-bundle.crt (it has a, b)');
    });
  });
});
