import { expect } from 'chai';
import type { ProxySettings } from '../../../src/inventory/types.js';
import { WproxyError } from '../../../src/support/errors.js';
import { PROXY_CA, SECOND_CA } from '../../harness/support/certificates.js';
import { failureOf } from '../../harness/support/failures.js';
import { ABSENT, resolve, URL, world } from './sources.js';
import { at, useFiles } from './support.js';

const ALWAYS = 'localhost,127.0.0.1,.svc,.svc.cluster.local';
const OTHER = 'http://other.example:3128';
const base64 = (text: string) => Buffer.from(text).toString('base64');

const variables = (values: object) =>
  Object.entries(values).map(([name, value]: [string, unknown]) => ({ name, value }));
const proxyAt = (url: string) => ({ proxy: { httpProxy: url, httpsProxy: url } });
const pool = (name: string, overrides: object = {}, rest: object = {}) => ({
  name,
  class: 'node-pool',
  variables: { overrides: variables(overrides) },
  ...rest,
});
const topology = (values: object, ...machineDeployments: object[]) => ({
  variables: variables(values),
  workers: { machineDeployments },
});

function read(topology: object, others = {}, settings: Partial<ProxySettings> = {}) {
  const objects = { 'cluster.x-k8s.io/v1beta1/clusters/shop/prod': { spec: { topology } } };
  const context = world({ ...objects, ...others });
  return resolve('capi', { name: at('prod'), namespace: at('shop'), ...settings }, context);
}

async function expectRefused(topology: object, words: string) {
  const { code, message } = await failureOf(() => read(topology));
  expect(code).to.equal('source-invalid');
  expect(message).to.include('Cluster shop/prod').and.include(words).and.not.include('Heron');
}

describe("a Cluster's pools", () => {
  const annotated = { metadata: { annotations: { 'resolve-os-image': 'os-type=windows' } } };
  for (const [form, given] of Object.entries({
    'a pool named windows': topology({}, pool('windows', proxyAt(URL))),
    'a pool named win2022': topology({}, pool('a'), pool('np-win2022', proxyAt(URL))),
    "a Windows class, over the cluster's": topology(
      proxyAt(OTHER),
      pool('md-0'),
      pool('md-1', proxyAt(URL), { class: 'tkg-worker-windows' }),
    ),
    'a Windows image': topology({}, pool('a', proxyAt(OTHER)), pool('b', proxyAt(URL), annotated)),
    'a machine pool': { workers: { machinePools: [pool('windows', proxyAt(URL))] } },
    'all pools that may be Windows': topology({}, pool('linux'), pool('iis', proxyAt(URL))),
    "a pool's systemProxy": topology(
      proxyAt(OTHER),
      pool('win', { osConfiguration: { systemProxy: { http: URL, https: URL } } }),
    ),
    'the cluster, when only Linux overrides it': topology(
      proxyAt(URL),
      pool('ubuntu', proxyAt(OTHER)),
    ),
    'the cluster, when the pool overrides something else': topology(
      { osConfiguration: { systemProxy: { http: URL, https: URL } } },
      pool('win', { vmClass: 'large', osConfiguration: { ntp: { servers: ['ntp.example'] } } }),
    ),
  })) {
    it(`give the proxy of ${form}`, async () => {
      expect((await read(given)).variables).to.include({ HTTP_PROXY: URL, HTTPS_PROXY: URL });
    });
  }

  const foreign = { config: { proxy: { http: URL } } };
  const controlPlane = { variables: { overrides: variables(proxyAt(URL)) } };
  for (const [form, given, words] of [
    ['Windows pools differ', topology({}, pool('win-a', proxyAt(URL)), pool('win-b')), 'win-b'],
    ['unmarked pools differ', topology(proxyAt(OTHER), pool('a', proxyAt(URL)), pool('b')), 'a, b'],
    ['the override is foreign', topology(proxyAt(OTHER), pool('win', foreign)), 'config'],
    ['the override is empty', topology(proxyAt(URL), pool('win', proxyAt(''))), 'not for'],
    ['only Linux has a proxy', topology({}, pool('linux', proxyAt(URL)), pool('win')), 'not for'],
    ['only the control plane has a proxy', { controlPlane }, 'not for'],
  ] as const) {
    it(`are refused when ${form}`, () => expectRefused(given, words));
  }
});

describe("another ClusterClass's variables", () => {
  const long = Array.from({ length: 200 }, (_, index) => `host-${index}.example`);
  for (const [form, values] of Object.entries({
    'after a long list': { config: { proxy: { additionalNo: long, http: URL } } },
    'after a map': { config: { proxy: { auth: { user: '' }, https: URL } } },
    'without a scheme': { proxyConfiguration: { address: 'gateway:3128' } },
    'as host and port': { egress: { proxyHost: 'gateway', proxyPort: 3128 } },
    'whose name starts like no-proxy': { nodeProxy: { http: URL } },
    'in a list': { proxies: [{ url: URL }] },
    'in upper case': { HTTPS_PROXY: URL },
    'under an unusual key': { proxyForNodes: { upstream: URL } },
    'as name and value': { env: [{ name: 'HTTP_PROXY', value: URL }] },
    'from a Secret': { env: [{ name: 'HTTP_PROXY', valueFrom: { secretKeyRef: { key: 'a' } } }] },
    'by reference': { proxySecretRef: { name: 'egress' } },
    'in a command': { preKubeadmCommands: [`export https_proxy="${URL}"`] },
    'set by setx': { commands: [`setx /M HTTP_PROXY ${URL}`] },
    'set by .NET': {
      run: `[Environment]::SetEnvironmentVariable("HTTP_PROXY","${URL}","Machine")`,
    },
    'set from a variable': { run: 'Set-ItemProperty $key -Name HTTPS_PROXY -Value $gateway' },
    'set by netsh': { run: 'netsh winhttp set proxy gateway:3128' },
    'in arguments': { command: ['setx', 'HTTP_PROXY', 'gateway:3128'] },
    'as key and value': { env: [{ key: 'HTTP_PROXY', value: URL }] },
    'in an embedded list': { values: `- name: HTTP_PROXY\n  value: ${URL}` },
    'in embedded YAML': { values: `proxy:\n  httpProxy: ${URL}` },
    'as a switch': { proxy: { enabled: true } },
    "beside Tanzu's empty keys": { proxy: { httpProxy: '', https: URL } },
  })) {
    it(`are refused with a proxy ${form}`, () => expectRefused(topology(values), 'seems to set'));
  }

  for (const [form, values] of Object.entries({
    'empty URLs': { proxy: { httpProxy: '', httpsProxy: '', noProxy: ['a:1'], systemWide: true } },
    'only a bypass list': { config: { proxy: { additionalNo: long }, NO_PROXY: 'a.example:80' } },
    'a switch that is off': { proxy: { enabled: false }, useProxy: 'false' },
    'commands that unset it': {
      run: [
        'unset HTTP_PROXY; curl http://a.example',
        'SetEnvironmentVariable("HTTP_PROXY", $null, "Machine")',
      ],
    },
    'kube-proxy': { kubeProxy: { mode: 'ipvs', metricsBindAddress: '0.0.0.0:10249' } },
    "Antrea's proxy": { antrea: { antreaProxy: { enabled: true }, proxyAll: true } },
    'API server flags': { args: { 'proxy-client-cert-file': '/etc/pki/front.crt' } },
    'a CA named proxy': {
      trust: { additionalTrustedCAs: [{ name: 'proxy', data: PROXY_CA.pem }] },
    },
    'a network that is text': { network: 'VM Network', osConfiguration: 'default' },
  })) {
    it(`mean no proxy with ${form}`, async () => {
      expect((await read(topology(values, pool('win')))).variables).to.deep.equal(ABSENT);
    });
  }
});

describe("a Cluster's NO_PROXY", () => {
  it('is read from systemProxy, without the entries that Go passes over', async () => {
    const systemProxy = { http: URL, https: OTHER, noProxy: ['a.test', '169.254/16'] };
    const desired = await read(topology({ osConfiguration: { systemProxy } }));
    const NO_PROXY = `a.test,${ALWAYS}`;
    expect(desired.variables).to.deep.equal({ HTTP_PROXY: URL, HTTPS_PROXY: OTHER, NO_PROXY });
    expect(desired.warnings.join()).to.include('systemProxy.noProxy.1').and.include('169.254/16');
  });

  for (const network of [
    { vpc: { cidr: '10.1.0.0/16' } },
    { vnet: { cidr: '10.1.0.0/16' } },
    { vnet: { cidrBlocks: ['10.1.0.0/16'] } },
  ]) {
    it(`covers the network ${JSON.stringify(network)}`, async () => {
      const desired = await read(topology({ ...proxyAt(URL), network }));
      expect(desired.variables.NO_PROXY).to.equal(`${ALWAYS},10.1.0.0/16`);
    });
  }
});

describe("a Cluster's CAs", () => {
  const write = useFiles();
  const SECRET = 'v1/secrets/shop/prod-user-trusted-ca-secret';
  const secrets = {
    [SECRET]: { data: { twice: base64(base64(PROXY_CA.pem)) } },
    'v1/secrets/shop/cas': { data: { once: base64(PROXY_CA.pem) } },
  };
  const inOs = (caCert: object) => ({
    osConfiguration: { trust: { additionalTrustedCAs: [{ caCert }] } },
  });
  const byName = { trust: { additionalTrustedCAs: [{ name: 'twice' }] } };

  for (const [form, given] of Object.entries({
    'as content': topology(inOs({ content: PROXY_CA.pem })),
    'as content in base64': topology(inOs({ content: base64(PROXY_CA.pem) })),
    'by secretRef': topology(inOs({ secretRef: { name: 'cas', key: 'once' } })),
    'by name': topology(byName),
    "from the Windows pool's override": topology(
      inOs({ content: SECOND_CA.pem }),
      pool('win', inOs({ content: PROXY_CA.pem })),
    ),
  })) {
    it(`are read ${form}`, async () => {
      const { certificates, warnings } = await read(given, secrets);
      expect(certificates.map(({ der }) => der)).to.deep.equal([PROXY_CA.der]);
      expect(warnings).to.deep.equal([]);
    });
  }

  it('are refused in a form that is not known', () =>
    expectRefused(topology(inOs({ configMapRef: { name: 'cas' } })), 'holds no certificate'));

  const proxied = topology({ ...proxyAt(URL), ...byName });
  for (const [state, others, words] of [
    ['forbidden', { [SECRET]: new WproxyError('api-forbidden', 'Denied', '') }, 'Denied'],
    ['missing', {}, 'has no Secret shop/prod-user-trusted-ca-secret'],
    ['without the key', { [SECRET]: {} }, 'has no key twice'],
  ] as const) {
    it(`in a Secret that is ${state} stop a run that has a proxy`, async () => {
      const { message, hint } = await failureOf(() => read(proxied, others));
      expect(message).to.include(words);
      expect(hint).to.include('proxy.trustedCA');
    });

    it(`in a Secret that is ${state} give way to trustedCA`, async () => {
      const trustedCA = at({ file: write('ca.pem', SECOND_CA.pem) });
      const { certificates, warnings, someCAsUnread } = await read(proxied, others, { trustedCA });
      expect(someCAsUnread).to.equal(true);
      expect(certificates.map(({ der }) => der)).to.deep.equal([SECOND_CA.der]);
      expect(warnings.join()).to.include(words);
    });

    it(`in a Secret that is ${state} are a warning without a proxy`, async () => {
      expect((await read(topology(byName), others)).warnings.join()).to.include(words);
    });
  }

  it('do not give way when the API server is down', async () => {
    const down = { [SECRET]: new WproxyError('api-unavailable', 'Timed out', '') };
    const trustedCA = at({ file: write('ca.pem', SECOND_CA.pem) });
    expect((await failureOf(() => read(proxied, down, { trustedCA }))).code).to.equal(
      'api-unavailable',
    );
  });
});
