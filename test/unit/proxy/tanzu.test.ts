import { expect } from 'chai';
import { PROXY_CA, SECOND_CA } from '../../harness/support/certificates.js';
import { failureOf } from '../../harness/support/failures.js';
import { ABSENT, resolve, URL, world } from './sources.js';
import { at, useFiles } from './support.js';

const ALWAYS = 'localhost,127.0.0.1,.svc,.svc.cluster.local';
const base64 = (text: string) => Buffer.from(text).toString('base64');

describe('source capi', () => {
  const pathAt = (version: string) => `cluster.x-k8s.io/${version}/clusters/shop/prod`;
  const settings = { name: at('prod'), namespace: at('shop') };
  const proxy = { name: 'proxy', value: { httpProxy: URL, httpsProxy: URL, noProxy: ['a.test'] } };
  const clusterNetwork = {
    services: { cidrBlocks: ['10.96.0.0/12'] },
    pods: { cidrBlocks: ['10.244.0.0/16'] },
  };
  const cluster = (variables: object[], rest = {}) => ({
    spec: { clusterNetwork, topology: { variables }, ...rest },
  });
  const read = (object: object) =>
    resolve('capi', settings, world({ [pathAt('v1beta1')]: object }));

  it("reads proxy and trust, and adds Tanzu's entries", async () => {
    const trust = {
      name: 'trust',
      value: { additionalTrustedCAs: [{ name: 'proxy', data: base64(PROXY_CA.pem) }] },
    };
    const { variables, certificates } = await read(
      cluster([{ name: 'cni', value: 'antrea' }, proxy, trust]),
    );
    const NO_PROXY = `a.test,${ALWAYS},10.96.0.0/12,10.244.0.0/16`;
    expect(variables).to.deep.equal({ HTTP_PROXY: URL, HTTPS_PROXY: URL, NO_PROXY });
    expect(certificates.map(({ der }) => der)).to.deep.equal([PROXY_CA.der]);
  });

  it("adds a cloud's metadata addresses", async () => {
    const { variables } = await read(
      cluster([proxy], { infrastructureRef: { kind: 'AzureCluster' } }),
    );
    expect(variables.NO_PROXY).to.include('169.254.0.0/16,168.63.129.16');
  });

  it('opens the management cluster, and falls back to v1beta2', async () => {
    const context = world({ [pathAt('v1beta2')]: cluster([proxy]) });
    const { variables } = await resolve(
      'capi',
      { ...settings, kubeconfig: at('/mgmt'), context: at('admin') },
      context,
    );
    expect(context.openCluster.args).to.deep.equal([[{ kubeconfig: '/mgmt', context: 'admin' }]]);
    expect(variables.HTTPS_PROXY).to.equal(URL);
  });

  it('removes the variables when the topology has no proxy', async () => {
    expect((await read(cluster([]))).variables).to.deep.equal(ABSENT);
    expect((await read(cluster([{ name: 'proxy', value: null }]))).variables).to.deep.equal(ABSENT);
  });

  for (const [form, object] of Object.entries({
    'no topology': { spec: {} },
    'a proxy that is text': cluster([{ name: 'proxy', value: URL }]),
    'a proxy with other keys': cluster([{ name: 'proxy', value: { http: URL } }]),
    'a proxy in another variable': cluster([
      { name: 'os', value: { systemProxy: { http: 'gateway:80' } } },
    ]),
  })) {
    it(`refuses a Cluster with ${form}`, async () => {
      const { code, message } = await failureOf(() => read(object));
      expect(code).to.equal('source-invalid');
      expect(message).to.include('Cluster shop/prod').and.not.include('Heron');
    });
  }

  it('does not take any variable with a URL for a proxy', async () => {
    const oidc = {
      name: 'oidc',
      value: { issuer: 'https://auth-proxy.example', kubeProxy: false },
    };
    expect((await read(cluster([oidc]))).variables).to.deep.equal(ABSENT);
  });
});

describe('source tkg', () => {
  const write = useFiles();
  const PROXIED = `CLUSTER_NAME: prod\nTKG_HTTP_PROXY: ${URL}\nTKG_HTTPS_PROXY: ${URL}\n`;
  const read = (content: string | Buffer) =>
    resolve('tkg', { file: at(write('prod.yaml', content)) });

  for (const [lines, noProxy] of [
    ['TKG_NO_PROXY: a.test, b.test', `a.test,b.test,${ALWAYS},100.64.0.0/13,100.96.0.0/11`],
    [
      'SERVICE_CIDR: 10.96.0.0/12\nCLUSTER_CIDR: 10.244.0.0/16',
      `${ALWAYS},10.96.0.0/12,10.244.0.0/16`,
    ],
    ['TKG_IP_FAMILY: ipv6', `${ALWAYS},::1,fd00:100:64::/108,fd00:100:96::/48`],
    [
      'INFRASTRUCTURE_PROVIDER: aws\nAWS_VPC_CIDR: 10.1.0.0/16',
      `${ALWAYS},169.254.0.0/16,100.64.0.0/13,100.96.0.0/11,10.1.0.0/16`,
    ],
    [
      'INFRASTRUCTURE_PROVIDER: azure\nAZURE_VNET_CIDR: 10.2.0.0/16',
      `${ALWAYS},169.254.0.0/16,168.63.129.16,100.64.0.0/13,100.96.0.0/11,10.2.0.0/16`,
    ],
  ]) {
    it(`adds Tanzu's entries for ${lines.split('\n')[0]}`, async () => {
      const { variables } = await read(PROXIED + lines);
      expect(variables).to.deep.equal({ HTTP_PROXY: URL, HTTPS_PROXY: URL, NO_PROXY: noProxy });
    });
  }

  it('leaves out an entry that Go passes over, unless the inventory adds it', async () => {
    const file = at(write('prod.yaml', `${PROXIED}TKG_NO_PROXY: a.test,169.254/16,b.test`));
    const { variables, warnings } = await resolve('tkg', { file });
    expect(variables.NO_PROXY).to.match(/^a\.test,b\.test,localhost,/);
    expect(warnings.join()).to.include('prod.yaml:4: NO_PROXY entry "169.254/16"');
    const own = resolve('tkg', { file, extraNoProxy: [at('169.254/16')] });
    expect((await failureOf(own)).code).to.equal('no-proxy-invalid');
  });

  it('reads a file that PowerShell wrote', async () => {
    const saved = Buffer.from(`\ufeff${PROXIED.replaceAll('\n', '\r\n')}`, 'utf16le');
    expect(await read(saved)).to.deep.equal(await read(PROXIED));
  });

  it("prefers the proxy's CA to the image repository's", async () => {
    const repository = `${PROXIED}TKG_CUSTOM_IMAGE_REPOSITORY_CA_CERTIFICATE: ${base64(SECOND_CA.pem)}\n`;
    const ders = async (text: string) => (await read(text)).certificates.map(({ der }) => der);
    expect(await ders(repository)).to.deep.equal([SECOND_CA.der]);
    expect(await ders(`${repository}TKG_PROXY_CA_CERT: ${base64(PROXY_CA.pem)}`)).to.deep.equal([
      PROXY_CA.der,
    ]);
  });

  it('removes the variables when the cluster has no proxy', async () => {
    const { variables } = await read(
      'CLUSTER_NAME: prod\nTKG_HTTP_PROXY_ENABLED: "false"\nTKG_NO_PROXY: a.test:80\nANTREA_PROXY: true\nTKG_NODE_SYSTEM_WIDE_PROXY: true',
    );
    expect(variables).to.deep.equal(ABSENT);
  });

  for (const line of ['INFRASTRUCTURE_PROVIDER: aws.', 'TKG_IP_FAMILY: v6']) {
    it(`warns of ${line}`, async () => {
      expect((await read(PROXIED + line)).warnings.join()).to.include(
        'prod.yaml:4: wproxy does not',
      );
    });
  }

  it('goes by TKG_HTTP_PROXY, as Tanzu does, and warns if the switch disagrees', async () => {
    const { variables, warnings } = await read(`${PROXIED}TKG_HTTP_PROXY_ENABLED: false`);
    expect(variables.HTTP_PROXY).to.equal(URL);
    expect(warnings.join()).to.include('prod.yaml:4: TKG_HTTP_PROXY_ENABLED is false');
  });

  for (const [form, text, words] of [
    ['an empty file', '', 'not a Tanzu cluster configuration'],
    ['a manifest', 'kind: Cluster', 'not a Tanzu cluster configuration'],
    ['a switch without a URL', 'CLUSTER_NAME: a\nTKG_HTTP_PROXY_ENABLED: true', 'prod.yaml:2'],
    ['an HTTPS proxy alone', `CLUSTER_NAME: a\nTKG_HTTPS_PROXY: ${URL}`, 'TKG_HTTP_PROXY is empty'],
    ['a mistyped key', `CLUSTER_NAME: a\nTKG_HTPP_PROXY: ${URL}`, 'prod.yaml:2'],
    ['an indented key', `CLUSTER_NAME: a\nEXTRA:\n  TKG_HTTP_PROXY: ${URL}`, 'prod.yaml:2'],
    [
      'UTF-16 appended to UTF-8',
      `CLUSTER_NAME: a\n${[...'A: b'].join('\0')}`,
      '2: this line holds NUL',
    ],
    ['a bad range', `${PROXIED}SERVICE_CIDR: 10.0.0.0/33`, 'prod.yaml:4'],
    ['a bad CA', `${PROXIED}TKG_PROXY_CA_CERT: LS0t`, 'prod.yaml:4'],
  ]) {
    it(`refuses ${form}`, async () => {
      expect((await failureOf(() => read(text))).message)
        .to.include(words)
        .and.not.include('Heron');
    });
  }
});
