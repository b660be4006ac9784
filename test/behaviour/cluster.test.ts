import { join } from 'node:path';
import { expect } from 'chai';
import type { Cluster } from '../../src/kubernetes/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import {
  acquire,
  admin,
  connectCluster,
  drainOptions,
  hold,
  LEASE,
  LEASES,
  podsOn,
  PROXY,
  PROXY_PATH,
  refusal,
  startPod,
  watching,
} from '../harness/support/cluster.js';
import {
  budgetFor,
  BUDGETS,
  ownedBy,
  podObject,
  PODS,
  podStatus,
  STRICT,
} from '../harness/support/workloads.js';

describe('the cluster', () => {
  // The tests keep to separate objects, which saves a reset for each.
  const fleet = useFleet({ reset: 'once' });
  const api = (method: string, path: string, body?: unknown) => admin(fleet(), method, path, body);
  let cluster: Cluster;

  before(async () => (cluster = await connectCluster(join(fleet().dir, 'kubeconfig'))));
  after(() => cluster?.close());

  it('gives its identity, objects and permissions', async () => {
    const { metadata } = await api('GET', '/api/v1/namespaces/kube-system');
    expect(await cluster.identity()).to.equal(metadata.uid);
    expect(await cluster.getObject(PROXY)).to.deep.equal(await api('GET', PROXY_PATH));
    await refusal(cluster.getObject({ ...PROXY, name: 'absent' }), 'api-not-found');
    expect(await cluster.allows({ verb: 'patch', group: '', resource: 'nodes' })).to.equal(true);
  });

  it('lists Windows Nodes by selector', async () => {
    await api('POST', '/api/v1/nodes', { metadata: { name: 'linux-1' } });
    const names = async (selector?: string) =>
      (await cluster.windowsNodes(selector)).map(({ name }) => name);
    expect(await names()).to.deep.equal(['win-1', 'win-2', 'win-3']);
    expect(await names('kubernetes.io/hostname in (win-2, linux-1)')).to.deep.equal(['win-2']);
    await refusal(names('a in b'), 'api-error');
    expect(await cluster.node('win-1')).to.include({ ready: true, bootId: '1' });
    expect(await cluster.node('absent')).to.equal(null);
  });

  it('applies concurrent updates of a Node without losing one', async () => {
    const increment = () =>
      cluster.updateNode('win-3', ({ annotations }) => ({
        unschedulable: true,
        annotations: { 'wproxy/count': String(Number(annotations['wproxy/count'] ?? 0) + 1) },
      }));
    await Promise.all([increment(), increment(), increment()]);
    expect((await cluster.node('win-3'))?.annotations).to.include({ 'wproxy/count': '3' });
    const clear = { unschedulable: false, annotations: { 'wproxy/count': null } };
    const node = await cluster.updateNode('win-3', () => clear);
    expect(node.unschedulable).to.equal(false);
    expect(node.annotations).not.to.have.property('wproxy/count');
  });

  it('records an Event on a Node', async () => {
    const event = { type: 'Warning', reason: 'Halted', message: 'a bad value' } as const;
    await cluster.recordEvent((await cluster.node('win-2'))!, event);
    const { items } = await api('GET', '/api/v1/events?fieldSelector=reason%3DHalted');
    expect(items[0]).to.include(event).and.nested.include({ 'involvedObject.name': 'win-2' });
  });

  it('reports a change of the Proxy, and a Node that joins', async () => {
    const [proxy, nodes] = [watching(cluster, PROXY), watching(cluster, 'windows-nodes')];
    await waitFor('both watches', () => proxy.changes + nodes.changes === 2);
    await api('PATCH', `${PROXY_PATH}/status`, { status: { noProxy: '.new.example' } });
    await api('PATCH', '/api/v1/nodes/win-2', { metadata: { labels: { pool: 'blue' } } });
    const labels = { 'kubernetes.io/os': 'windows' };
    await api('POST', '/api/v1/nodes', { metadata: { name: 'win-9', labels } });
    await api('DELETE', '/api/v1/nodes/win-9');
    await waitFor('the changes', () => proxy.changes >= 2 && nodes.changes >= 3);
    await Promise.all([proxy.stop(), nodes.stop()]);
    expect([proxy.changes, nodes.changes]).to.deep.equal([2, 3]);
    expect([...proxy.errors, ...nodes.errors]).to.deep.equal([]);
  });

  describe('lock', () => {
    const read = () =>
      cluster.lease({ namespace: 'kube-system', name: 'wproxy', durationMs: 30_000 }).read();
    beforeEach(() => fleet().api('DELETE', LEASE));

    it('has one holder, and keeps notes for the next', async () => {
      expect(await read()).to.deep.equal({ holder: null, notes: {} });
      const first = await hold(cluster, 'first', 12_000);
      await first.updateNotes(() => ({ halts: 'a bad value' }));
      expect(await acquire(cluster, 'second')).to.nested.include({ 'heldBy.identity': 'first' });
      await first.release();
      expect(await read()).to.deep.equal({ holder: null, notes: { halts: 'a bad value' } });
      const second = await hold(cluster, 'second');
      expect(second.notes()).to.deep.equal({ halts: 'a bad value' });
      await second.release();
    });

    it("uses a manifest's empty Lease, and keeps what others write on it", async () => {
      await api('POST', LEASES, { metadata: { name: 'wproxy', labels: { team: 'ops' } } });
      const held = await hold(cluster, 'run');
      await api('PATCH', LEASE, { metadata: { annotations: { 'team.example/ticket': '7' } } });
      await held.confirm();
      await held.release();
      const { metadata, spec } = await api('GET', LEASE);
      expect(spec.holderIdentity).to.equal('');
      expect(metadata.labels).to.deep.equal({ team: 'ops' });
      expect(metadata.annotations).to.include({ 'team.example/ticket': '7' });
    });

    it('is taken over from a dead holder', async () => {
      const spec = { holderIdentity: 'dead', leaseDurationSeconds: 1 };
      await api('POST', LEASES, { metadata: { name: 'wproxy' }, spec });
      const held = await hold(cluster, 'next');
      expect((await read()).holder?.identity).to.equal('next');
      await held.release();
    });

    it('is lost, and not created again, when the Lease is deleted', async () => {
      const held = await hold(cluster, 'run');
      await api('DELETE', LEASE);
      expect((await refusal(held.confirm(), 'lock-lost')).message).to.include('deleted');
      await held.release();
      expect((await fleet().api('GET', LEASE)).status).to.equal(404);
    });

    it('would be refused with a timestamp of three digits', async () => {
      const lease = { metadata: { name: 'wproxy' }, spec: { renewTime: new Date().toISOString() } };
      expect((await fleet().api('POST', LEASES, lease)).status).to.equal(400);
    });
  });

  describe('drain', () => {
    const drain = (timeoutMs = 60_000) => cluster.drain('win-1', drainOptions({ timeoutMs }));
    const blockers = async () => (await cluster.drainBlockers(['win-1'], STRICT)).get('win-1');
    const budgetShows = (name: string, healthy: number) =>
      waitFor(`budget ${name}`, async () => {
        const { metadata, status } = await api('GET', `${BUDGETS}/${name}`);
        return (
          status.observedGeneration === metadata.generation && status.currentHealthy === healthy
        );
      });

    before(() => cluster.updateNode('win-1', () => ({ unschedulable: true })));

    it("moves a Deployment's pod, and leaves the DaemonSet's", async () => {
      expect(await podsOn(fleet(), 'win-1')).to.deep.equal(['node-agent', 'web']);
      expect(await blockers()).to.deep.equal([]);
      await drain();
      expect(await podsOn(fleet(), 'win-1')).to.deep.equal(['node-agent']);
      await budgetShows('web', 3);
    });

    it('foresees, and then names, the budgets that refuse', async () => {
      await startPod(fleet(), podObject('db'));
      await api('POST', BUDGETS, budgetFor('db', undefined, 'guard'));
      await budgetShows('guard', 1);
      expect((await blockers())?.[0]).to.include({ cause: 'budget', temporary: false });
      const timeout = await refusal(drain(3000), 'drain-timeout');
      expect(timeout.message).to.include('default/db').and.include('budget guard needs 1');

      await api('POST', BUDGETS, budgetFor('db', undefined, 'second'));
      expect((await blockers())?.[0]).to.include({ cause: 'several-budgets' });
      const failure = await refusal(drain(), 'drain-failed');
      expect(failure.message).to.include('default/db').and.include('default/guard, default/second');
      for (const name of ['guard', 'second']) await api('DELETE', `${BUDGETS}/${name}`);
      await drain();
    });

    for (const [policy, minAvailable, evicted] of [
      ['IfHealthyBudget', 1, true],
      ['IfHealthyBudget', 2, false],
      ['AlwaysAllow', 2, true],
    ] as const) {
      it(`foresees the answer for an unready pod: ${policy}, 1 healthy of ${minAvailable} needed`, async () => {
        const app = `${policy.toLowerCase()}-${minAvailable}`;
        const twin = { ...ownedBy(), labels: { app } };
        await startPod(fleet(), podObject(app));
        await startPod(fleet(), podObject(`${app}-twin`, twin, { nodeName: 'win-2' }));
        await api('PATCH', `${PODS}/${app}/status`, podStatus('Running'));
        const spec = { minAvailable, unhealthyPodEvictionPolicy: policy };
        await api('POST', BUDGETS, budgetFor(app, spec));
        await budgetShows(app, 1);
        expect(await blockers()).to.have.length(evicted ? 0 : 1);
        const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: app } };
        const { status } = await fleet().api('POST', `${PODS}/${app}/eviction`, eviction);
        expect(status).to.equal(evicted ? 201 : 429);
        await api('DELETE', `${BUDGETS}/${app}`);
        await drain();
      });
    }
  });
});
