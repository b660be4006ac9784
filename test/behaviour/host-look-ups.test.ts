import { expect } from 'chai';
import type { ConfigResult } from '../../src/report/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';

const NODES = '/api/v1/nodes';
const OPERATOR = 'openshift-windows-machine-config-operator';

describe('looking hosts up in the cluster', () => {
  const fleet = useFleet({ reset: 'once' });

  async function lookUp(...hosts: object[]) {
    await editInventory(fleet(), { hosts, 'ssh.user': 'admin' });
    const { code, json } = await wproxyJson<ConfigResult>(fleet(), ['config']);
    const found = code === 0 ? json.hosts : [];
    return {
      code,
      error: json.error,
      found: found.map((it) => `${it.name} ${it.user}@${it.address}:${it.port}`),
    };
  }

  const label = (node: string, labels: object) =>
    admin(fleet(), 'PATCH', `${NODES}/${node}`, { metadata: { labels } });

  it('finds every Windows Node at its InternalIP', async () => {
    expect((await lookUp({ selector: 'kubernetes.io/os=windows' })).found).to.eql([
      'win-1 admin@127.0.0.2:22',
      'win-2 admin@127.0.0.3:22',
      'win-3 admin@127.0.0.4:22',
    ]);
  });

  it('fails when a selector finds nothing', async () => {
    const { code, error } = await lookUp({ selector: 'pool=blue' });
    expect([code, error?.code]).to.eql([1, 'no-hosts']);
  });

  it('follows labels, passes over Linux Nodes, and lets a written host win', async () => {
    const labels = { pool: 'blue', 'kubernetes.io/os': 'linux' };
    await admin(fleet(), 'POST', NODES, { metadata: { name: 'linux-1', labels } });
    await label('win-2', { pool: 'blue' });
    await label('win-3', { pool: 'blue' });
    const { found } = await lookUp(
      { selector: 'pool=blue', port: 2222 },
      { name: 'win-3', address: '127.0.0.4', user: 'other' },
    );
    expect(found).to.have.members(['win-2 admin@127.0.0.3:2222', 'win-3 other@127.0.0.4:22']);
  });

  it('narrows --limit to the hosts whose Nodes fit a label selector', async () => {
    await label('win-1', { pool: 'gpu' });
    await label('win-2', { pool: 'blue' });
    await label('win-3', { pool: null });
    const stranger = { name: 'stranger', address: '127.0.0.99' };
    await editInventory(fleet(), { hosts: ['127.0.0.2', '127.0.0.3', '127.0.0.4', stranger] });
    const limit = async (pattern: string) =>
      (await wproxyJson<ConfigResult>(fleet(), ['config', '--limit', pattern])).json;
    const [notGpu, mixed, none, broken] = await Promise.all(
      ['pool!=gpu', 'pool in (gpu,blue),!127.0.0.2', 'pool=red', 'pool in (gpu'].map(limit),
    );
    expect(notGpu.hosts.map(({ name }) => name)).to.eql(['127.0.0.3', '127.0.0.4']);
    expect(notGpu.warnings.join()).to.include('--limit leaves out stranger');
    expect(mixed.hosts.map(({ name }) => name)).to.eql(['127.0.0.3']);
    expect([none.error?.code, broken.error?.code]).to.eql(['limit-no-match', 'usage']);
    expect(broken.error?.message).to.include('"pool in (gpu" is not a label selector');
  });

  it('names the line of a look-up whose ConfigMap is missing', async () => {
    const { code, error } = await lookUp({ configMap: 'windows-instances' });
    expect([code, error?.code]).to.eql([1, 'api-not-found']);
    expect(error?.message).to.match(/inventory\.yaml:\d+.*windows-instances/);
  });

  it("takes addresses and users from OpenShift's windows-instances", async () => {
    await admin(fleet(), 'POST', '/api/v1/namespaces', { metadata: { name: OPERATOR } });
    await admin(fleet(), 'POST', `/api/v1/namespaces/${OPERATOR}/configmaps`, {
      metadata: { name: 'windows-instances' },
      data: { '127.0.0.2': 'username=core', '127.0.0.3': 'username=Administrator\n' },
    });
    expect((await lookUp({ configMap: 'windows-instances' })).found).to.eql([
      '127.0.0.2 core@127.0.0.2:22',
      '127.0.0.3 Administrator@127.0.0.3:22',
    ]);
  });

  it('refuses a label selector in --limit with cluster: none', async () => {
    await editInventory(fleet(), {
      cluster: 'none',
      proxy: { source: 'none' },
      hosts: ['127.0.0.2'],
    });
    const { code, json } = await wproxyJson(fleet(), ['config', '--limit', 'pool=blue']);
    expect([code, json.error?.code]).to.eql([1, 'no-cluster']);
    expect(json.error?.message).to.include('--limit');
  });
});
