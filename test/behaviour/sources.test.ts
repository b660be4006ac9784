import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { stringify } from 'yaml';
import type { ConfigResult } from '../../src/report/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { NO_PROXY } from '../harness/fleet/objects.js';
import { PROXY_CA, SECOND_CA } from '../harness/support/certificates.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { admin, PROXY_PATH } from '../harness/support/cluster.js';
import { countOf } from '../harness/support/evidence.js';

const PASSWORD = 'PlantedHeron7';
const URL = `http://svc:${PASSWORD}@proxy.example:3128`;
const SHOWN = 'http://svc:***@proxy.example:3128';
const BOTH = { HTTP_PROXY: SHOWN, HTTPS_PROXY: SHOWN };
const NONE = { HTTP_PROXY: null, HTTPS_PROXY: null, NO_PROXY: null };
const TANZU = 'localhost,127.0.0.1,.svc,.svc.cluster.local,100.64.0.0/13,100.96.0.0/11';
const CA_IN_BASE64 = Buffer.from(PROXY_CA.pem).toString('base64');

describe('reading the desired settings', () => {
  const fleet = useFleet({ reset: 'once' });

  async function config(proxy: object, env?: NodeJS.ProcessEnv) {
    await editInventory(fleet(), { proxy });
    const { code, json, stdout, stderr } = await wproxyJson<ConfigResult>(fleet(), ['config'], env);
    expect(stdout + stderr).not.to.include(PASSWORD);
    expect(code, stdout).to.equal(0);
    return { ...json, roots: json.certificates.map(({ thumbprint }) => thumbprint) };
  }

  /** A source that cannot be read must stop a sync before it dials any host. */
  async function refusal(proxy: object) {
    await editInventory(fleet(), { proxy });
    const { code, json } = await wproxyJson(fleet(), ['sync']);
    expect([code, json.result]).to.eql([1, 'failed']);
    expect(await countOf(fleet(), 'powershell')).to.equal(0);
    return `${json.error?.code}: ${json.error?.message}`;
  }

  const createConfigMap = (namespace: string, name: string, data: object) =>
    admin(fleet(), 'POST', `/api/v1/namespaces/${namespace}/configmaps`, {
      metadata: { name },
      data,
    });

  describe('from openshift', () => {
    const source = { source: 'openshift' };
    const EMPTY = { httpProxy: null, httpsProxy: null, noProxy: null };
    const setSpec = (spec: object) => admin(fleet(), 'PATCH', PROXY_PATH, { spec });
    const setStatus = (status: object) =>
      admin(fleet(), 'PATCH', `${PROXY_PATH}/status`, { status });

    it('takes the status over the spec, with a warning, and appends extraNoProxy', async () => {
      await setStatus({ httpProxy: URL, httpsProxy: URL });
      const { desired, warnings } = await config({ ...source, extraNoProxy: ['.corp.example'] });
      expect(desired).to.eql({ ...BOTH, NO_PROXY: `${NO_PROXY},.corp.example` });
      expect(warnings.join()).to.include('spec and status differ in httpProxy, httpsProxy');
    });

    it('refuses a trustedCA whose ConfigMap is missing', async () => {
      await setSpec({ trustedCA: { name: 'user-ca' } });
      expect(await refusal(source)).to.match(/^api-not-found: .*openshift-config\/user-ca/);
    });

    it("takes each certificate of the user's bundle once", async () => {
      const bundle = ['# Proxy', PROXY_CA.pem, SECOND_CA.pem, PROXY_CA.pem].join('\n');
      await createConfigMap('openshift-config', 'user-ca', {
        'ca-bundle.crt': bundle.replaceAll('\n', '\r\n'),
      });
      expect((await config(source)).roots).to.have.members([
        PROXY_CA.thumbprint,
        SECOND_CA.thumbprint,
      ]);
    });

    it('refuses an empty status under a spec that is set', async () => {
      await setStatus(EMPTY);
      expect(await refusal(source)).to.match(/^source-not-ready: /);
    });

    it('reads an empty spec and status as no proxy', async () => {
      await setSpec({ ...EMPTY, trustedCA: null });
      expect(await config(source)).to.deep.include({ desired: NONE, roots: [] });
    });

    it('does not read a missing Proxy as no proxy', async () => {
      await admin(fleet(), 'DELETE', PROXY_PATH);
      expect(await refusal(source)).to.match(/^api-not-found: .*no Proxy cluster/);
    });
  });

  describe('from capi', () => {
    const source = { source: 'capi', name: 'prod', kubeconfig: './kubeconfig' };

    it('refuses a missing Cluster', async () => {
      expect(await refusal(source)).to.match(/^api-not-found: .*no Cluster default\/prod/);
    });

    it("takes proxy and trust from the topology, and adds Tanzu's entries", async () => {
      await admin(fleet(), 'POST', '/apis/cluster.x-k8s.io/v1beta1/namespaces/default/clusters', {
        apiVersion: 'cluster.x-k8s.io/v1beta1',
        kind: 'Cluster',
        metadata: { name: 'prod' },
        spec: {
          clusterNetwork: {
            services: { cidrBlocks: ['100.64.0.0/13'] },
            pods: { cidrBlocks: ['100.96.0.0/11'] },
          },
          topology: {
            variables: [
              { name: 'proxy', value: { httpProxy: URL, httpsProxy: URL, noProxy: ['a.example'] } },
              {
                name: 'trust',
                value: { additionalTrustedCAs: [{ name: 'proxy', data: CA_IN_BASE64 }] },
              },
            ],
          },
        },
      });
      expect(await config(source)).to.deep.include({
        desired: { ...BOTH, NO_PROXY: `a.example,${TANZU}` },
        roots: [PROXY_CA.thumbprint],
      });
    });

    it("takes the Windows pool's systemProxy, and a CA from a Secret", async () => {
      await admin(fleet(), 'POST', '/api/v1/namespaces/default/secrets', {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: 'cas' },
        data: { proxy: Buffer.from(CA_IN_BASE64).toString('base64') },
      });
      const value = {
        systemProxy: { http: URL, https: URL },
        trust: { additionalTrustedCAs: [{ caCert: { secretRef: { name: 'cas', key: 'proxy' } } }] },
      };
      const pool = { name: 'win', variables: { overrides: [{ name: 'osConfiguration', value }] } };
      await admin(fleet(), 'POST', '/apis/cluster.x-k8s.io/v1beta1/namespaces/default/clusters', {
        apiVersion: 'cluster.x-k8s.io/v1beta1',
        kind: 'Cluster',
        metadata: { name: 'vks' },
        spec: { topology: { workers: { machineDeployments: [pool] } } },
      });
      const { desired, roots } = await config({ ...source, name: 'vks' });
      expect(desired).to.include(BOTH);
      expect(roots).to.eql([PROXY_CA.thumbprint]);
    });
  });

  describe('from configmap', () => {
    const source = { source: 'configmap', name: 'proxy', namespace: 'kube-system' };

    it('refuses a missing ConfigMap', async () => {
      expect(await refusal(source)).to.match(/^api-not-found: .*no ConfigMap kube-system\/proxy/);
    });

    it('takes keys in either case, and a CA from another ConfigMap', async () => {
      await createConfigMap('kube-system', 'proxy', {
        http_proxy: URL,
        HTTPS_PROXY: `${URL}\n`,
        no_proxy: '.svc, a.example',
      });
      await createConfigMap('default', 'proxy-ca', { 'ca.crt': SECOND_CA.pem });
      expect(await config({ ...source, trustedCA: { configMap: 'proxy-ca' } })).to.deep.include({
        desired: { ...BOTH, NO_PROXY: '.svc,a.example' },
        roots: [SECOND_CA.thumbprint],
      });
    });
  });

  describe('from tkg', () => {
    it("takes proxy and CA from the file, and adds Tanzu's entries", async () => {
      const file = {
        TKG_HTTP_PROXY: URL,
        TKG_HTTPS_PROXY: URL,
        TKG_NO_PROXY: 'a.example',
        TKG_PROXY_CA_CERT: CA_IN_BASE64,
      };
      await writeFile(join(fleet().dir, 'tanzu.yaml'), stringify(file));
      expect(await config({ source: 'tkg', file: './tanzu.yaml' })).to.deep.include({
        desired: { ...BOTH, NO_PROXY: `a.example,${TANZU}` },
        roots: [PROXY_CA.thumbprint],
      });
    });
  });

  describe('from env', () => {
    it("takes wproxy's own variables", async () => {
      const env = { http_proxy: URL, HTTPS_PROXY: URL, NO_PROXY: '.svc,127.0.0.0/8' };
      expect((await config({ source: 'env' }, env)).desired).to.eql({
        ...BOTH,
        NO_PROXY: env.NO_PROXY,
      });
    });

    it("refuses cron's empty environment", async () => {
      expect(await refusal({ source: 'env' })).to.match(/^source-empty: /);
    });
  });
});
