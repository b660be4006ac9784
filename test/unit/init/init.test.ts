import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import { init, type InitRequest } from '../../../src/commands/init/init.js';
import { loadInventory } from '../../../src/inventory/load.js';
import { resolveDesiredProxy } from '../../../src/proxy/desired.js';
import { SOURCE_NAMES } from '../../../src/proxy/sources/table.js';
import { resolveTargets } from '../../../src/ssh/targets.js';
import { PROXY_PATH, refusal } from '../../harness/support/cluster.js';
import { World } from '../kubernetes/world.js';

const PROXY_URL = 'http://proxy.example:3128';
const OPERATOR = 'openshift-windows-machine-config-operator';

describe('init', () => {
  let world: World;
  let dir: string;
  let path: string;
  const text = () => readFileSync(path, 'utf8');
  const written = () => parse(text());

  beforeEach(() => {
    world = new World();
    dir = mkdtempSync(join(tmpdir(), 'wproxy-init-'));
    path = join(dir, 'inventory.yaml');
    for (const name of ['ssh_config', 'key']) writeFileSync(join(dir, name), '');
  });
  afterEach(() => rmSync(dir, { recursive: true }));

  function run(request: Partial<InitRequest> = {}) {
    const config = join(dir, 'ssh_config');
    return init({
      path,
      cluster: {},
      ssh: {},
      env: {},
      clock: world.clock,
      openCluster: async () => world.cluster,
      resolveTargets: (requests) =>
        resolveTargets(requests.map((each) => (each.config === null ? each : { ...each, config }))),
      ...request,
    });
  }

  /** What a later command makes of the file. */
  async function desired(env = {}) {
    const inventory = await loadInventory(path, { env, sourceNames: SOURCE_NAMES });
    expect(inventory.warnings).to.eql([]);
    const context = { env, now: world.clock.date(), openCluster: async () => world.cluster };
    return (await resolveDesiredProxy(inventory.proxy, context)).variables;
  }

  it("pins the cluster, and keeps what it is told in the inventory's terms", async () => {
    const cluster = { kubeconfig: join(dir, 'kube #1', 'config'), context: 'admin: prod' };
    await run({ cluster, ssh: { user: 'CORP\\admin', privateKey: join(dir, 'key') } });
    expect(written()).to.eql({
      name: 'admin: prod',
      cluster: {
        kubeconfig: './kube #1/config',
        context: 'admin: prod',
        expect: world.admin('GET', '/api/v1/namespaces/kube-system').metadata.uid,
      },
      proxy: { source: 'openshift' },
      ssh: { user: 'CORP\\admin', privateKey: './key', hostKeyChecking: 'strict' },
      hosts: [{ selector: 'kubernetes.io/os=windows' }],
    });
    expect((await desired()).HTTP_PROXY).to.be.a('string');
  });

  it('names a pool after the API server and its file', async () => {
    await run({ path: (path = join(dir, 'gpu.yaml')) });
    expect(written().name).to.equal(`${new URL(world.cluster.server).host}/gpu`);
  });

  for (const request of [{}, { proxy: PROXY_URL }]) {
    it(`adds what NO_PROXY must cover to ${request.proxy ? '--proxy' : 'a source'}`, async () => {
      const service = { metadata: { name: 'kubernetes' }, spec: { clusterIP: 'fd00:96::1' } };
      world.admin('POST', '/api/v1/namespaces/default/services', service);
      world.admin('PATCH', '/api/v1/nodes/win-1', { spec: { providerID: 'aws:///a/i-1' } });
      for (const address of ['10.4.7.11', '10.4.7.12']) {
        const metadata = { name: address, labels: { 'kubernetes.io/os': 'linux' } };
        const status = { addresses: [{ type: 'InternalIP', address }] };
        world.admin('POST', '/api/v1/nodes', { metadata, spec: {}, status });
      }
      await run(request);
      expect((await desired()).NO_PROXY).to.match(
        /,fd00:96::1,169\.254\.169\.254,10\.4\.7\.0\/24$/,
      );
    });
  }

  it("aligns the services' own variables in a cluster of Rancher's", async () => {
    world.admin('PATCH', '/api/v1/nodes/win-1', {
      metadata: { labels: { 'cattle.io/os': 'windows' } },
    });
    await run();
    const inventory = await loadInventory(path, { env: {}, sourceNames: SOURCE_NAMES });
    expect(inventory.serviceOverrides).to.equal('align');
  });

  it('writes the port and the jump hosts', async () => {
    const ssh = { port: 2222, proxyJump: 'ops@gate.example:22,[fd00::1]' };
    await run({ ssh });
    expect(written().ssh).to.include(ssh);
    expect(written().hosts).to.eql([{ selector: 'kubernetes.io/os=windows' }]);
    await desired();
  });

  it("takes a given proxy before the cluster's, and leaves nothing to edit", async () => {
    expect((await run({ proxy: PROXY_URL })).next[0]).to.include('wproxy trust');
    expect(await desired()).to.eql({
      HTTP_PROXY: PROXY_URL,
      HTTPS_PROXY: PROXY_URL,
      NO_PROXY: 'localhost,127.0.0.1,.svc,.cluster.local',
    });
  });

  for (const [proxy, code] of [
    ['http://svc:hunter2@proxy.example', 'usage'],
    ['http://svc:hunter2', 'proxy-url-invalid'],
    ['socks5://proxy.example', 'proxy-url-invalid'],
  ] as const) {
    it(`refuses the given proxy ${proxy}, and writes nothing`, async () => {
      expect((await refusal(run({ proxy }), code)).message).not.to.include('hunter2');
      expect(existsSync(path)).to.equal(false);
    });
  }

  it('names wproxy trust, with its inventory, as the next step', async () => {
    expect((await run()).next[0])
      .to.include('wproxy trust -i ')
      .and.to.include(path);
  });

  it('makes do with the right to list Nodes', async () => {
    world.sim.authorize = ({ resource }) => resource === 'nodes';
    const { warnings, source } = await run();
    expect([source, written().cluster.expect]).to.eql(['unknown', world.cluster.server]);
    expect(warnings.join()).to.include("OpenShift's Proxy");
  });

  it('warns that an empty Proxy means removal', async () => {
    world.admin('PATCH', PROXY_PATH, { spec: null });
    world.admin('PATCH', `${PROXY_PATH}/status`, { status: null });
    expect((await run()).warnings.join()).to.include('a sync removes');
  });

  it('writes nothing for a cluster without Windows Nodes', async () => {
    world = new World(0);
    await refusal(run(), 'no-hosts');
    expect(existsSync(path)).to.equal(false);
  });

  it('never overwrites, not even a file that appears meanwhile', async () => {
    const openCluster = async () => (writeFileSync(path, 'mine'), world.cluster);
    await refusal(run({ openCluster }), 'inventory-exists');
    await refusal(run({ openCluster: () => expect.fail('searched in vain') }), 'inventory-exists');
    expect(text()).to.equal('mine');
  });

  it('says so when the folder is missing', async () => {
    await refusal(run({ path: join(dir, 'no', 'inventory.yaml') }), 'file-unwritable');
  });

  describe('outside OpenShift', () => {
    beforeEach(() => world.admin('DELETE', PROXY_PATH));

    it('leaves a place to fill in, which is refused until then', async () => {
      expect((await run()).next[0]).to.include('<FILL IN>');
      await refusal(desired(), 'proxy-url-invalid');
      writeFileSync(path, text().replaceAll('<FILL IN>', 'proxy.example'));
      expect((await desired()).HTTPS_PROXY).to.equal(PROXY_URL);
    });

    it("takes the admin's variables, and refers to one that holds a password", async () => {
      const https_proxy = 'http://svc:hunter2@proxy.example:3128';
      const env = { HTTP_PROXY: 'proxy.example:3128', https_proxy, no_proxy: '*.corp.example' };
      expect(JSON.stringify(await run({ env })) + text()).not.to.include('hunter2');
      expect(await desired({ https_proxy })).to.eql({
        HTTP_PROXY: PROXY_URL,
        HTTPS_PROXY: https_proxy,
        NO_PROXY: '.corp.example,.svc,.cluster.local',
      });
    });

    for (const HTTPS_PROXY of ['http://svc:hunter2', 'socks5://a:hunter2@b', 'localhost:3128']) {
      it(`passes over ${HTTPS_PROXY}, with a warning`, async () => {
        const result = await run({ env: { HTTPS_PROXY } });
        expect([result.source, result.warnings.length]).to.eql(['unknown', 1]);
        expect(JSON.stringify(result) + text()).not.to.include('hunter2');
      });
    }

    describe('with Nodes from Cluster API', () => {
      const annotations = {
        'cluster.x-k8s.io/cluster-name': 'shop',
        'cluster.x-k8s.io/cluster-namespace': 'default',
      };
      const addCluster = (variables: object[]) =>
        world.admin('POST', '/apis/cluster.x-k8s.io/v1beta1/namespaces/default/clusters', {
          metadata: { name: 'shop' },
          spec: { topology: { variables } },
        });
      beforeEach(() => world.admin('PATCH', '/api/v1/nodes/win-2', { metadata: { annotations } }));

      it('follows their Cluster', async () => {
        addCluster([{ name: 'proxy', value: { httpProxy: PROXY_URL, httpsProxy: PROXY_URL } }]);
        await run();
        expect(written().proxy).to.eql({ source: 'capi', name: 'shop', namespace: 'default' });
        expect((await desired()).HTTPS_PROXY).to.equal(PROXY_URL);
      });

      it('does not take a Cluster without a proxy for a wish to have none', async () => {
        addCluster([]);
        await run();
        await refusal(desired(), 'proxy-url-invalid');
      });

      it('shows how to follow a Cluster that lies elsewhere', async () => {
        expect((await run()).source).to.equal('unknown');
        expect(text()).to.include('# source: capi\n  # name: shop\n  # namespace: default');
      });
    });
  });

  describe('finds the hosts', () => {
    function listInstances(...names: string[]) {
      world.admin('POST', '/api/v1/namespaces', { metadata: { name: OPERATOR } });
      world.admin('POST', `/api/v1/namespaces/${OPERATOR}/configmaps`, {
        metadata: { name: 'windows-instances' },
        data: Object.fromEntries(names.map((name) => [name, 'username=core'])),
      });
    }

    it('in windows-instances, where that lists every Node', async () => {
      listInstances('win-1', 'win-2', 'win-3');
      await run();
      expect(written().hosts).to.eql([{ configMap: 'windows-instances' }]);
    });

    it('by selector, where it does not', async () => {
      listInstances('win-1');
      await run();
      expect(written().hosts).to.eql([{ selector: 'kubernetes.io/os=windows' }]);
    });

    it('by name, where only the name has settings in the SSH configuration', async () => {
      writeFileSync(join(dir, 'ssh_config'), 'Host win-2\n Port 2222\nHost *\n User capi\n');
      await run();
      expect(written().hosts.slice(1)).to.eql([{ node: 'win-2' }]);
    });
  });
});
