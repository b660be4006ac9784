import { expect } from 'chai';
import type { DrainOptions } from '../../../src/kubernetes/types.js';
import type { Json } from '../../harness/sim/cluster/resources.js';
import { drainOptions } from '../../harness/support/cluster.js';
import {
  BUDGETS,
  budgetFor,
  EMPTY_DIR,
  ownedBy,
  podObject,
  PODS,
} from '../../harness/support/workloads.js';
import { World } from './world.js';

describe('drain', () => {
  let world: World;
  beforeEach(() => {
    world = new World();
    world.admin('PATCH', '/api/v1/nodes/win-1', { spec: { unschedulable: true } });
  });

  const drain = (options?: Partial<DrainOptions>) =>
    world.cluster.drain('win-1', drainOptions(options));
  const left = () =>
    world
      .admin('GET', `${PODS}?fieldSelector=spec.nodeName=win-1`)
      .items.map((pod: Json) => pod.metadata.labels.app);
  const evictions = () => world.count('POST', /eviction$/);

  it('evicts by UID, once, and leaves the grace period to the pod', async () => {
    await world.start(podObject('a'));
    const { uid } = world.admin('GET', `${PODS}/a`).metadata;
    await world.run(drain());
    expect(left()).to.deep.equal(['node-agent']);
    const sent = world.sent.filter(({ path }) => path.endsWith('/a/eviction'));
    expect(sent.map(({ body }: Json) => body.deleteOptions)).to.deep.equal([
      { preconditions: { uid } },
    ]);
  });

  it('evicts nothing when any pod is refused, and names them all', async () => {
    await world.start(podObject('bare', {}), podObject('cache', ownedBy(), EMPTY_DIR));
    const { message, hint } = await world.refusal(drain(), 'drain-blocked');
    expect(message).to.include('default/bare').and.include('default/cache');
    expect(hint).to.include('evictUnmanagedPods').and.include('deleteEmptyDirData');
    expect(evictions()).to.equal(0);
  });

  it('does not let a refused or unanswered eviction hold up the others', async () => {
    await world.start(podObject('a'));
    world.intercept = ({ path }) =>
      path.endsWith('/a/eviction') && left().includes('web') ? 'hang' : undefined;
    await world.run(drain());
    expect(left()).to.deep.equal(['node-agent']);
  });

  it('outwaits a budget, and says once what it waits for', async () => {
    await world.start(podObject('a'));
    world.admin('POST', BUDGETS, budgetFor('a'));
    const progress: string[] = [];
    const drained = drain({ onProgress: (detail) => progress.push(detail) });
    await world.clock.advance(30_000);
    world.admin('DELETE', `${BUDGETS}/a`);
    await world.run(drained);
    const held =
      'Pod default/a cannot be evicted: the disruption budget a needs 1 healthy pods and has 1 currently';
    expect(progress).to.deep.equal([held, 'Pod default/a is still terminating (and 1 more)']);
  });

  it('leaves the other pods alone until those under a budget have gone', async () => {
    await world.start(podObject('a'), podObject('guarded'));
    world.admin('POST', BUDGETS, budgetFor('guarded'));
    await world.refusal(drain(), 'drain-timeout');
    expect(left()).to.deep.equal(['a', 'guarded', 'node-agent']);
    world.admin('PATCH', `${BUDGETS}/guarded`, { spec: { minAvailable: 0 } });
    let leftThen: string[] = [];
    world.intercept = ({ path }) => void (path.endsWith('/a/eviction') && (leftThen = left()));
    await world.run(drain());
    expect(leftThen).to.deep.equal(['a', 'node-agent']);
  });

  it('lists the pods once while it waits, with no right but `list`', async () => {
    const stuck = { ...ownedBy(), finalizers: ['tests.example/hold'] };
    await world.start(podObject('a', stuck), podObject('b', stuck), podObject('c', stuck));
    world.admin('POST', BUDGETS, budgetFor('a'));
    world.sim.authorize = ({ verb, resource }) => resource !== 'pods' || /list|create/.test(verb);
    for (const [waitingFor, most] of [
      ['budget a', 20],
      ['default/a is still terminating', 45],
    ] as const) {
      world.sent.length = 0;
      expect((await world.refusal(drain(), 'drain-timeout')).message).to.include(waitingFor);
      expect(world.count('GET', /nodeName/)).to.equal(1);
      expect(world.sent.length).to.be.at.most(most);
      world.sim.authorize = () => true;
      world.admin('PATCH', `${BUDGETS}/a`, { spec: { minAvailable: 0 } });
      world.sim.authorize = ({ verb, resource }) => resource !== 'pods' || /list|create/.test(verb);
    }
  });

  for (const status of [400, 403, 500]) {
    it(`tries a webhook's ${status} until the pod is gone, or names the webhook`, async () => {
      await world.start(podObject('a'));
      const message = 'admission webhook "mover.oak.example" denied the request: not yet';
      const denial = { status, body: JSON.stringify({ kind: 'Status', message }) };
      world.intercept = ({ path }) => (path.endsWith('/a/eviction') ? denial : undefined);
      const { hint } = await world.refusal(drain(), 'drain-timeout');
      expect(hint)
        .to.include('webhook mover.oak.example')
        .and.not.match(/inventory|role/);
      void world.clock.sleep(3000).then(() => world.admin('DELETE', `${PODS}/a`));
      await world.run(drain());
      expect(left()).to.deep.equal(['node-agent']);
    });
  }

  it('names every pod and budget at the one deadline', async () => {
    await world.start(podObject('a'), podObject('b'));
    world.admin('POST', BUDGETS, budgetFor('a', undefined, 'guard-a'));
    world.admin('POST', BUDGETS, budgetFor('b', undefined, 'guard-b'));
    const started = world.clock.now();
    const { message } = await world.refusal(drain(), 'drain-timeout');
    expect(message).to.match(/default\/a .*guard-a.*default\/b .*guard-b/);
    expect(world.clock.now() - started).to.equal(60_000);
  });

  it('fails at once when evictions are forbidden', async () => {
    world.sim.authorize = ({ subresource }) => subresource !== 'eviction';
    const { message, hint } = await world.refusal(drain(), 'drain-failed');
    expect(message).to.include('Pod default/web-');
    expect(hint).to.include('create pods/eviction');
    expect(evictions()).to.equal(1);
  });

  it('still explains several budgets when it may not list them', async () => {
    world.admin('POST', BUDGETS, budgetFor('web', undefined, 'second'));
    world.sim.authorize = ({ resource }) => resource !== 'poddisruptionbudgets';
    const { message } = await world.refusal(drain(), 'drain-failed');
    expect(message).to.match(/default\/web-.* has several PodDisruptionBudgets/);
  });

  for (const fault of [500, 429, 409, 404, 'hang', 'lost'] as const) {
    it(`gets past an eviction that meets ${fault}`, async () => {
      world.failNext('POST', fault);
      await world.run(drain());
      expect(left()).to.deep.equal(['node-agent']);
    });
  }

  it('rides out an outage of the API server, and blames one that lasts', async () => {
    world.intercept = () => 503;
    expect((await world.refusal(drain(), 'drain-timeout')).message).to.include('HTTP 503');
    const drained = drain();
    await world.clock.advance(45_000);
    world.intercept = () => {};
    await world.run(drained);
    expect(left()).to.deep.equal(['node-agent']);
  });

  it('evicts a pod that arrives meanwhile, even under the name of one that left', async () => {
    await world.start(podObject('a'));
    const drained = drain();
    while (left().includes('a')) await world.clock.advance(10);
    world.admin('POST', PODS, podObject('a'));
    await world.run(drained);
    expect(left()).to.deep.equal(['node-agent']);
  });

  /** Plays a controller that puts a pod on win-1 whenever its last one is leaving. */
  async function keepReplacing(metadata: object, spec: object) {
    let made = 0;
    const pod = () => podObject(`again-${made++}`, { ...metadata, labels: { app: 'again' } }, spec);
    await world.start(pod());
    world.intercept = ({ path }) => {
      if (/again-\d+\/eviction/.test(path)) world.admin('POST', PODS, pod());
    };
  }

  const tolerating = (toleration: object) => ({ tolerations: [{ key: 'other' }, toleration] });
  const CORDON = 'node.kubernetes.io/unschedulable';
  for (const [what, metadata, spec, times] of [
    ['tolerates everything', ownedBy(), tolerating({ operator: 'Exists' }), 1],
    [
      'tolerates NoSchedule',
      ownedBy(),
      tolerating({ operator: 'Exists', effect: 'NoSchedule' }),
      1,
    ],
    ['tolerates the cordon', ownedBy(), tolerating({ key: CORDON, operator: 'Equal' }), 1],
    ["belongs to a vendor's DaemonSet", ownedBy('ExtendedDaemonSetReplicaSet'), {}, 1],
    ['names its node', ownedBy(), tolerating({ operator: 'Exists', effect: 'NoExecute' }), 2],
  ] as const) {
    it(`leaves the replacement of a pod that ${what}`, async () => {
      await keepReplacing(metadata, spec);
      await world.run(drain());
      expect(world.count('POST', /again-\d+\/eviction$/)).to.equal(times);
      expect(left()).to.deep.equal(['again', 'node-agent']);
    });
  }

  it('passes over a pod that stays terminating, if told to and once it is overdue', async () => {
    await world.start(podObject('stuck', { ...ownedBy(), finalizers: ['tests.example/hold'] }));
    const started = world.clock.now();
    await world.run(drain({ skipWaitForDeleteTimeoutMs: 20_000 }));
    expect(world.clock.now() - started).to.be.within(19_000, 22_000);
    expect(left()).to.deep.equal(['node-agent', 'stuck']);
    const { hint } = await world.refusal(drain(), 'drain-timeout');
    expect(hint).to.include('rollout.skipWaitForDeleteTimeout');
  });

  it('waits as told before it repeats a throttled eviction', async () => {
    world.failNext('POST', { status: 429, body: '{"kind":"Status"}', retryAfterMs: 20_000 });
    const drained = drain();
    await world.clock.advance(19_000);
    expect(evictions()).to.equal(1);
    await world.run(drained);
    expect(evictions()).to.equal(2);
  });

  it('waits for a dead kubelet only if the node counts as Ready', async () => {
    world.hosts[0].power(false);
    await world.run(drain({ nodeReady: false }));
    expect(evictions()).to.equal(1);
    await world.refusal(drain(), 'drain-timeout');
  });

  it('sends no further eviction once aborted', async () => {
    await world.start(...Array.from({ length: 40 }, (_, n) => podObject(`pod-${n}`)));
    const stop = new AbortController();
    const reason = new Error('lock lost');
    world.intercept = () => void (evictions() === 3 && stop.abort(reason));
    expect(await world.run(drain({ signal: stop.signal })).catch((e) => e)).to.equal(reason);
    await world.clock.advance(60_000);
    expect(evictions()).to.equal(3);
  });
});
