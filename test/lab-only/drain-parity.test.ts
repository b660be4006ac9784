import { join } from 'node:path';
import { expect } from 'chai';
import type { Cluster, DrainPolicy } from '../../src/kubernetes/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import { kubectl } from '../harness/lab/kubectl.js';
import {
  admin,
  connectCluster,
  drainOptions,
  podsOn,
  refusal,
  startPod,
} from '../harness/support/cluster.js';
import {
  budgetFor,
  BUDGETS,
  EMPTY_DIR,
  LENIENT,
  ownedBy,
  podObject,
  PODS,
  podStatus,
  STRICT,
} from '../harness/support/workloads.js';

/** The words that kubectl heads each group of refused pods with. */
const CAUSES = {
  'empty-dir': /local storage/,
  unmanaged: /declare no controller/,
  'orphaned-daemonset': /daemonsets.apps "gone" not found/,
};

describe('drain, against the real kubectl', () => {
  const fleet = useFleet({ reset: 'once' });
  const api = (method: string, path: string, body?: unknown) => admin(fleet(), method, path, body);
  let cluster: Cluster;

  before(async () => {
    cluster = await connectCluster(join(fleet().dir, 'kubeconfig'));
    for (const node of ['win-1', 'win-2']) {
      await cluster.updateNode(node, () => ({ unschedulable: true }));
      await populate(node);
    }
  });
  after(() => cluster?.close());

  /** Both nodes get the same pods: kubectl drains win-1, and wproxy win-2. */
  async function populate(nodeName: string) {
    const mirror = { annotations: { 'kubernetes.io/config.mirror': 'hash' } };
    const [owner] = ownedBy().ownerReferences;
    const pods: Record<string, [metadata: object, spec?: object]> = {
      managed: [ownedBy()],
      bare: [{}],
      'owned-not-controlled': [{ ownerReferences: [{ ...owner, controller: false }] }],
      cache: [ownedBy(), EMPTY_DIR],
      'bare-cache': [{}, EMPTY_DIR],
      mirror: [mirror, EMPTY_DIR],
      'foreign-daemon': [ownedBy('DaemonSet', 'gone')],
      // The garbage collector deletes it, and the finalizer keeps it there to be judged.
      orphan: [{ ...ownedBy('DaemonSet', 'gone', 'apps/v1'), finalizers: ['tests.example/hold'] }],
      succeeded: [{}, EMPTY_DIR],
      failed: [{}],
    };
    for (const [app, [metadata, spec]] of Object.entries(pods)) {
      const name = `${app}-${nodeName}`;
      const pod = podObject(name, { ...metadata, labels: { app } }, { ...spec, nodeName });
      await (app === 'orphan' ? api('POST', PODS, pod) : startPod(fleet(), pod));
    }
    await api('PATCH', `${PODS}/succeeded-${nodeName}/status`, podStatus('Succeeded'));
    await api('PATCH', `${PODS}/failed-${nodeName}/status`, podStatus('Failed'));
  }

  function kubectlDrain(policy: DrainPolicy, ...flags: string[]) {
    const optIns = [
      `--force=${policy.evictUnmanagedPods}`,
      `--delete-emptydir-data=${policy.deleteEmptyDirData}`,
    ];
    return kubectl(fleet(), 'drain', 'win-1', '--ignore-daemonsets', ...optIns, ...flags);
  }

  for (const policy of [
    STRICT,
    { ...STRICT, deleteEmptyDirData: true },
    { ...STRICT, evictUnmanagedPods: true },
  ]) {
    it(`refuses the same pods for the same causes with ${JSON.stringify(policy)}`, async () => {
      const { ok, output } = await kubectlDrain(policy, '--timeout=20s');
      const groups = output.split('\n').filter((line) => line.startsWith('cannot delete'));
      const theirs = groups.flatMap((line) => {
        const [cause] = Object.entries(CAUSES).find(([, words]) => words.test(line)) ?? [line];
        return (line.match(/default\/[\w-]+/g) ?? []).map((pod) => `${pod} ${cause}`);
      });
      const ours = (await cluster.drainBlockers(['win-1'], policy)).get('win-1') ?? [];
      expect(ok).to.equal(false);
      expect(ours).not.to.have.length(0);
      expect(ours.map(({ pod, cause }) => `${pod} ${cause}`)).to.have.members(theirs, output);
      const error = await refusal(cluster.drain('win-1', drainOptions(policy)), 'drain-blocked');
      expect(error.message.match(/default\/[\w-]+/g)).to.have.members(ours.map(({ pod }) => pod));
    });
  }

  it('leaves the same pods behind with both opt-ins', async () => {
    expect(await podsOn(fleet(), 'win-2')).to.have.length(12);
    expect(await podsOn(fleet(), 'win-1')).to.deep.equal(await podsOn(fleet(), 'win-2'));
    for (const node of ['win-1', 'win-2']) {
      await api('PATCH', `${PODS}/orphan-${node}`, { metadata: { finalizers: null } });
    }
    const { ok, output } = await kubectlDrain(LENIENT, '--timeout=60s');
    expect(ok, output).to.equal(true);
    await cluster.drain('win-2', drainOptions(LENIENT));
    expect(await podsOn(fleet(), 'win-1')).to.deep.equal(['mirror', 'node-agent']);
    expect(await podsOn(fleet(), 'win-2')).to.deep.equal(['mirror', 'node-agent']);
  });

  it('fails on the same budgets', async () => {
    await startPod(fleet(), podObject('db'));
    await api('POST', BUDGETS, budgetFor('db'));
    await waitFor(
      'the budget',
      async () => (await api('GET', `${BUDGETS}/db`)).status.expectedPods,
    );
    const [theirs] = await Promise.all([
      kubectlDrain(STRICT, '--timeout=2s'),
      refusal(cluster.drain('win-1', drainOptions({ timeoutMs: 2000 })), 'drain-timeout'),
    ]);
    expect(theirs.output).to.include("violate the pod's disruption budget").and.include('timeout');

    await api('POST', BUDGETS, budgetFor('db', undefined, 'second'));
    const { output } = await kubectlDrain(STRICT, '--timeout=20s');
    expect(output).to.include('more than one PodDisruptionBudget');
    await refusal(cluster.drain('win-1', drainOptions()), 'drain-failed');
    expect(await podsOn(fleet(), 'win-1')).to.include('db');
  });
});
