/** Needs no Windows: a control plane alone. With no kubelet, a pod ends at once or never. */
import { once } from 'node:events';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect } from 'chai';
import fc from 'fast-check';
import pLimit from 'p-limit';
import { createCluster } from '../../src/kubernetes/cluster.js';
import { openTransport } from '../../src/kubernetes/transport.js';
import type { Cluster, DrainPolicy } from '../../src/kubernetes/types.js';
import { systemClock } from '../../src/support/clock.js';
import { apiClient, type Api } from '../harness/fleet/api.js';
import { statePath } from '../harness/fleet/ledger.js';
import { waitFor } from '../harness/fleet/wait.js';
import { startControlPlane, type ControlPlane } from '../harness/lab/control-plane.js';
import { installKubernetes, withInstallLock } from '../harness/lab/install.js';
import { attempt } from '../harness/lab/processes.js';
import { must } from '../harness/lab/resources.js';
import type { Json } from '../harness/sim/cluster/resources.js';
import { drainOptions } from '../harness/support/cluster.js';
import {
  budgetFor,
  BUDGETS,
  EMPTY_DIR,
  ownedBy,
  podObject,
  PODS,
  podStatus,
  STRICT,
} from '../harness/support/workloads.js';

const SEED = 11;
const APPS = '/apis/apps/v1/namespaces/default';
const WEBHOOKS = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
const NO_GRACE = { terminationGracePeriodSeconds: 0 };

const OWNERS = {
  nobody: {},
  'a ReplicaSet': ownedBy('ReplicaSet', 'any', 'apps/v1'),
  'a Job': ownedBy('Job', 'any', 'batch/v1'),
  'a DaemonSet': ownedBy('DaemonSet', 'agent', 'apps/v1'),
  'a lost DaemonSet': ownedBy('DaemonSet', 'gone', 'apps/v1'),
  "a vendor's DaemonSet": ownedBy('DaemonSet', 'agent'),
  'no controller': { ownerReferences: [{ ...ownedBy().ownerReferences[0], controller: false }] },
};
const PHASES = ['Running', 'Running', 'Running', 'Pending', 'Succeeded', 'Failed'];
const seldom = fc.constantFrom(false, false, false, true);

const pods = fc.record({
  owner: fc.constantFrom(...(Object.keys(OWNERS) as (keyof typeof OWNERS)[])),
  phase: fc.constantFrom(...PHASES),
  emptyDir: seldom,
  mirror: seldom,
  stuck: seldom,
});
type PodTraits = typeof pods extends fc.Arbitrary<infer T> ? T : never;

const drains = fc.record({
  pods: fc.array(pods, { minLength: 2, maxLength: 6 }),
  deleteEmptyDirData: fc.boolean(),
  evictUnmanagedPods: fc.boolean(),
});

const few = fc.integer({ min: 0, max: 2 });
const budgets = fc.record({
  selector: fc.constantFrom(
    { matchLabels: { app: 'guarded' } },
    { matchExpressions: [{ key: 'app', operator: 'Exists' }] },
    { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['guarded'] }] },
    {},
    undefined,
  ),
  unhealthyPodEvictionPolicy: fc.constantFrom('AlwaysAllow', 'IfHealthyBudget', undefined),
  status: fc.record({
    observedGeneration: fc.constant(1),
    disruptionsAllowed: fc.constantFrom(0, 0, 1),
    currentHealthy: few,
    desiredHealthy: few,
    expectedPods: few,
  }),
});
const guardedPods = fc.record({
  phase: fc.constantFrom(...PHASES),
  ready: fc.boolean(),
  budgets: fc.array(budgets, { minLength: 1, maxLength: 2 }),
});

const sample = <T>(values: fc.Arbitrary<T>, numRuns: number) =>
  fc.sample(values, { seed: SEED, numRuns, unbiased: true });

describe('generated pods, against the real kubectl and API server', function () {
  this.timeout(300_000);
  let dir: string;
  let controlPlane: ControlPlane;
  let api: Api;
  let cluster: Cluster;
  let evictions = 0;

  const admin = (...call: Parameters<Api>): Promise<Json> => must(api(...call));
  const addNode = (name: string) =>
    admin('POST', '/api/v1/nodes', { metadata: { name, labels: { name } } });
  const cordon = (node: string) => cluster.updateNode(node, () => ({ unschedulable: true }));
  const podsOn = async (node: string): Promise<Json[]> =>
    (await admin('GET', `${PODS}?fieldSelector=spec.nodeName%3D${node}`)).items;

  before(async () => {
    dir = await mkdtemp(join(tmpdir(), 'wproxy-drains-'));
    await mkdir(statePath(dir));
    controlPlane = await startControlPlane(dir, await withInstallLock(installKubernetes));
    await controlPlane.ready();
    api = apiClient(controlPlane.access);
    const kubeconfig = statePath(dir, 'admin.kubeconfig');
    cluster = createCluster({
      transport: await openTransport({ kubeconfig, env: {} }),
      clock: systemClock,
      onCall: (call) => call.endsWith('/eviction') && evictions++,
    });
    await waitFor(
      'the namespace',
      async () => (await api('GET', '/api/v1/namespaces/default')).status === 200,
    );
    await admin(
      'POST',
      `${APPS}/daemonsets`,
      workload('agent', { nodeSelector: { name: 'none' } }),
    );
  });
  after(async () => {
    cluster?.close();
    await controlPlane?.stop();
    await rm(dir, { recursive: true });
  });

  function kubectlDrain(node: string, policy: DrainPolicy) {
    return attempt(join(dir, 'kubectl'), [
      ...['drain', node, '--ignore-daemonsets', '--timeout=60s'],
      `--force=${policy.evictUnmanagedPods}`,
      `--delete-emptydir-data=${policy.deleteEmptyDirData}`,
      `--skip-wait-for-delete-timeout=${(policy.skipWaitForDeleteTimeoutMs ?? 0) / 1000}`,
    ]);
  }

  async function populate(nodeName: string, traits: PodTraits[]) {
    await addNode(nodeName);
    for (const [index, { owner, phase, emptyDir, mirror, stuck }] of traits.entries()) {
      const name = `${nodeName}-${index}`;
      const metadata = {
        ...OWNERS[owner],
        ...(mirror && { annotations: { 'kubernetes.io/config.mirror': 'hash' } }),
        ...(stuck && { finalizers: ['tests.example/hold'] }),
      };
      await admin(
        'POST',
        PODS,
        podObject(name, metadata, { nodeName, ...NO_GRACE, ...(emptyDir && EMPTY_DIR) }),
      );
      await admin('PATCH', `${PODS}/${name}/status`, podStatus(phase));
      if (stuck) await admin('DELETE', `${PODS}/${name}`);
    }
  }

  it('refuses the same pods as kubectl drain, or leaves the same ones behind', async () => {
    const cases = sample(drains, 24);
    for (const [index, { pods }] of cases.entries()) {
      await Promise.all(['theirs', 'ours'].map((who) => populate(`${who}-${index}`, pods)));
    }
    // kubectl counts whole seconds, so only now is every stuck pod overdue by more than one.
    await setTimeout(2100);
    const numbersIn = (text: string) =>
      [...text.matchAll(/default\/\w+-\d+-(\d)/g)].map(([, n]) => n).sort();
    const left = async (node: string) =>
      (await podsOn(node)).map(({ metadata }) => metadata.name.at(-1));
    let refusals = 0;
    await pLimit(6).map(cases, async ({ pods, ...optIns }, index) => {
      const policy = { ...optIns, skipWaitForDeleteTimeoutMs: 1000 };
      const [node, what] = [`ours-${index}`, JSON.stringify({ pods, optIns })];
      const { code, output } = await kubectlDrain(`theirs-${index}`, policy);
      const theirs = numbersIn(output.match(/^cannot delete.*/gm)?.join() ?? '');
      const foreseen = (await cluster.drainBlockers([node], policy)).get(node) ?? [];
      await cordon(node);
      const failure = await cluster.drain(node, drainOptions(policy)).then(() => '', String);
      expect(failure === '', `${what} ${failure} ${output}`).to.equal(code === 0);
      expect(numbersIn(failure), what).to.deep.equal(theirs);
      expect(numbersIn(foreseen.map(({ pod }) => pod).join()), what).to.deep.equal(theirs);
      expect(await left(node), what).to.deep.equal(await left(`theirs-${index}`));
      if (failure === '') return;
      refusals++;
      // The remedies that the hints name must work. One pod can need both, one after the other.
      let remedied = policy;
      for (let round = 0; round < 2; round++) {
        const hints = (await cluster.drainBlockers([node], remedied)).get(node) ?? [];
        const keys = hints.map(({ hint }) => [/rollout\.(\w+): true/.exec(hint)?.[1], true]);
        remedied = { ...remedied, ...Object.fromEntries(keys) };
      }
      await cluster.drain(node, drainOptions(remedied));
    });
    expect(refusals).to.be.within(4, 20);
  });

  it('foresees exactly the evictions that budgets make the server refuse', async () => {
    const answers = new Set<number>();
    await admin('POST', PODS, podObject('guarded', ownedBy(), { nodeName: 'guarded' }));
    for (const { phase, ready, budgets } of sample(guardedPods, 60)) {
      // A finished pod cannot return to another phase, so each case has a pod of its own.
      await admin('DELETE', `${PODS}/guarded`, { gracePeriodSeconds: 0 });
      await admin('POST', PODS, podObject('guarded', ownedBy(), { nodeName: 'guarded' }));
      await admin('PATCH', `${PODS}/guarded/status`, podStatus(phase, ready));
      for (const [index, { status, ...spec }] of budgets.entries()) {
        await admin('POST', BUDGETS, budgetFor('guarded', spec, `budget-${index}`));
        await admin('PATCH', `${BUDGETS}/budget-${index}/status`, { status });
      }
      const foreseen = (await cluster.drainBlockers(['guarded'], STRICT)).get('guarded') ?? [];
      const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: 'guarded' } };
      const { status } = await api('POST', `${PODS}/guarded/eviction?dryRun=All`, eviction);
      const causes = { 201: [], 429: ['budget'], 500: ['several-budgets'] }[status];
      expect(
        foreseen.map(({ cause }) => cause),
        JSON.stringify({ phase, ready, budgets }),
      ).to.deep.equal(causes);
      answers.add(status);
      await admin('DELETE', BUDGETS);
    }
    expect([...answers]).to.have.members([201, 429, 500]);
  });

  it('cordons while a webhook that may be ignored is silent for its default 10 s', async () => {
    let calls = 0;
    const silent = createServer((socket) => void (calls++, socket.on('error', () => {}).resume()));
    await once(silent.unref().listen(0, '127.0.0.1'), 'listening');
    await addNode('hooked');
    const webhook = {
      name: 'silent.tests.example',
      clientConfig: { url: `https://127.0.0.1:${(silent.address() as AddressInfo).port}` },
      rules: [
        { apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['nodes'] },
      ],
      failurePolicy: 'Ignore',
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    await admin('POST', WEBHOOKS, { metadata: { name: 'silent' }, webhooks: [webhook] });
    // The server takes a moment to learn of a webhook, and until then a write goes straight through.
    await waitFor('a write that met the webhook', async () => {
      const node = await cluster.updateNode('hooked', (now) => ({
        unschedulable: !now.unschedulable,
      }));
      expect(node.name).to.equal('hooked');
      return calls > 0;
    });
    expect(calls).to.equal(1);
    await admin('DELETE', `${WEBHOOKS}/silent`);
    silent.close();
  });

  // Last, since its controllers would remove the pods and budgets above.
  it('evicts a pod that tolerates the cordon once, as kubectl does', async () => {
    await admin('DELETE', PODS, { gracePeriodSeconds: 0 });
    controlPlane.startControllers();
    for (const name of ['theirs', 'ours']) {
      await addNode(name);
      const status = { allocatable: { pods: '10' }, capacity: { pods: '10' } };
      await admin('PATCH', `/api/v1/nodes/${name}/status`, { status });
      const spec = { nodeSelector: { name }, tolerations: [{ operator: 'Exists' }] };
      await admin('POST', `${APPS}/deployments`, workload(name, spec));
      await waitFor('its pod', async () => (await podsOn(name)).length === 1);
    }
    const { code, output } = await kubectlDrain('theirs', STRICT);
    expect([code, output.match(/^evicting pod/gm)?.length], output).to.deep.equal([0, 1]);

    // The pod takes until its replacement is there to end, as it does under a real kubelet.
    const [{ metadata }] = await podsOn('ours');
    const hold = (finalizers: string[]) =>
      admin('PATCH', `${PODS}/${metadata.name}`, { metadata: { finalizers } });
    await hold(['tests.example/hold']);
    await cordon('ours');
    evictions = 0;
    const drained = cluster.drain('ours', drainOptions());
    await waitFor('the replacement', async () => (await podsOn('ours')).length === 2);
    await hold([]);
    await drained;
    expect([evictions, (await podsOn('ours')).length]).to.deep.equal([1, 1]);
  });
});

function workload(name: string, spec: object) {
  const { metadata, spec: podSpec } = podObject(
    name,
    {},
    { nodeName: undefined, ...NO_GRACE, ...spec },
  );
  const template = { metadata: { labels: metadata.labels }, spec: podSpec };
  return { metadata: { name }, spec: { selector: { matchLabels: metadata.labels }, template } };
}
