import { expect } from 'chai';
import { abandon } from '../../src/commands/resume/resume.js';
import type { Json } from '../harness/sim/cluster/resources.js';
import { BUDGETS, ownedBy, podObject, PODS, podStatus } from '../harness/support/workloads.js';
import { doctorOf, lift, startHalt, statusOf } from './admin.js';
import { killedAt } from './faults.js';
import { expectHolding, expectNothingLeftBehind } from './invariants.js';
import { labels, quickly, quickWorld, statuses, textOf } from './scenes.js';
import { GOOD, NEWER, NO_PROXY_AT_ALL } from './settings.js';
import type { World } from './world.js';

const HOUR_MS = 3_600_000;
const PATIENT = { rebootTimeoutMs: 300_000 };

/** Each Node turns NotReady a second after its uncordon, for as long as it has a proxy. */
function dyingAfterUncordon(world: World, hosts = world.hosts.map(({ name }) => name)) {
  world.cluster.store.listeners.add(({ resource, before, after }) => {
    if (resource !== 'nodes' || !before?.spec.unschedulable || after.spec.unschedulable) return;
    if (!hosts.includes(after.metadata.name)) return;
    const dies = () => quickly(world, after.metadata.name, { notReadyWhenHolding: 'good.example' });
    void world.clock.sleep(1000).then(dies);
  });
}

/** Without its budget, nothing but wproxy protects the Deployment. */
function unguarded(nodes: number, rollout = {}) {
  const world = quickWorld(nodes, { ...PATIENT, ...rollout });
  world.api('DELETE', `${BUDGETS}/web`);
  return world;
}

const webPods = (world: World) =>
  world
    .api('GET', `${PODS}?labelSelector=app%3Dweb`)
    .items.filter(({ metadata }: Json) => !metadata.deletionTimestamp);
const readyReplicas = (world: World) =>
  webPods(world).filter(({ status }: Json) => status.conditions?.[0].status === 'True').length;

/** The fewest ready replicas from now on. */
function lowestReady(world: World) {
  let lowest = readyReplicas(world);
  world.cluster.store.listeners.add(({ resource }) => {
    if (resource !== 'pods') return;
    const ready = world.cluster.store
      .list('pods')
      .filter(
        ({ metadata, status }) =>
          metadata.labels?.app === 'web' &&
          !metadata.deletionTimestamp &&
          status.conditions?.[0].status === 'True',
      );
    lowest = Math.min(lowest, ready.length);
  });
  return () => lowest;
}

describe('a node that turns unhealthy after its uncordon', () => {
  it('halts the rollout and is put back, with one other node touched', async () => {
    const world = quickWorld(8, PATIENT);
    dyingAfterUncordon(world);
    const result = await world.run();
    expect(result.error?.code).to.equal('halted');
    expect(result.error?.message).to.match(/at win-1.*turned NotReady after its turn/);
    expect(result.hosts[0]).to.containSubset({
      status: 'failed',
      restored: true,
      restarts: 2,
      error: { code: 'node-not-ready' },
    });
    expect(result.warnings.join()).not.to.include('before its turn');
    expect(new Set(world.hostsThat('cordon')).size).to.be.at.most(2);
    await expectHolding(world, NO_PROXY_AT_ALL);
    expect(labels(world).filter(Boolean)).to.deep.equal([]);
    expectNothingLeftBehind(world);
    expect((await world.run()).error?.code).to.equal('halted');
  });

  it('is named by status, verify and doctor, and put back by the next run', async () => {
    const world = quickWorld(3, PATIENT);
    dyingAfterUncordon(world, ['win-3']);
    expect((await world.run()).result).to.equal('changed');
    await world.clock.advance(5000);

    const status = await statusOf(world);
    expect(status.hosts.map(({ state }) => state)).to.deep.equal(['done', 'done', 'failed']);
    const doctor = await doctorOf(world);
    expect(doctor.checks.find(({ name }) => name === 'health')).to.include({
      outcome: 'fail',
      subject: 'win-3',
    });
    for (const report of [status, await world.run({ command: 'diff' })]) {
      expect(textOf(report)).to.include('The Node win-3 is NotReady, soon after it got revision');
    }

    const next = await world.run();
    expect([next.error?.code, ...statuses(next)]).to.deep.equal([
      'halted',
      'in-sync',
      'in-sync',
      'failed',
    ]);
    await expectHolding(world, NO_PROXY_AT_ALL, world.hosts.slice(2));
  });

  it('is put back by a later run if the first was killed after its halt', async () => {
    const world = quickWorld(3, PATIENT);
    dyingAfterUncordon(world, ['win-1']);
    await world.attempt({
      onEvent: ({ type }, process) => void (type === 'halted' && process.kill()),
    });
    expect((await world.run()).hosts[0].restored).to.equal(true);
  });

  it('is named if putting it back does not make it Ready', async () => {
    const world = quickWorld(3, PATIENT);
    await world.run({ maxRestarts: 1 });
    await quickly(world, 'win-1', { notReadyWhenHolding: '=' });
    await world.clock.advance(1000);
    const { hosts, warnings } = await world.run();
    expect(hosts[0].restored).to.equal(true);
    expect(warnings.join()).to.match(/win-1.* is NotReady/);
  });

  it('is not blamed on the revision after an hour', async () => {
    const world = quickWorld(3, PATIENT);
    await world.run({ maxRestarts: 1 });
    await world.clock.advance(HOUR_MS);
    await quickly(world, 'win-1', { notReadyWhenHolding: '=' });
    await world.clock.advance(1000);
    const result = await world.run();
    expect(result.halted).to.equal(false);
    expect(result.hosts[1].deferred?.code).to.equal('max-unavailable');
  });

  it('stops nothing if it recovers', async () => {
    const world = quickWorld(4, PATIENT);
    await world.run({ maxRestarts: 1 });
    await quickly(world, 'win-1', { notReadyWhenHolding: '=' });
    await world.clock.advance(1000);
    void world.clock.sleep(30_000).then(() => quickly(world, 'win-1'));
    expect((await world.run()).result).to.equal('changed');
    await expectHolding(world, GOOD);
  });

  it('is not waited for between the gates and the cordon, where a halt would be missed', async () => {
    const world = quickWorld(4, { ...PATIENT, maxUnavailable: { count: 2 } });
    await world.run({ maxRestarts: 1 });
    const lapse = async () => {
      await quickly(world, 'win-1', { notReadyWhenHolding: '=' });
      await world.clock.sleep(10_000);
      await startHalt(world);
      await world.clock.sleep(20_000);
      await quickly(world, 'win-1');
    };
    let lapsing: Promise<void> | undefined;
    const { error } = await world.run({
      onEvent: ({ type }) => void (type === 'step' && (lapsing ??= lapse())),
    });
    expect([error?.code, world.hostsThat('cordon')]).to.deep.equal(['halted', ['win-1']]);
  });

  it('is given the time of a restart if someone else is restarting it', async () => {
    const world = quickWorld(3, PATIENT);
    await world.run({ maxRestarts: 1 });
    await world.misbehave('win-1', { downtimeMs: 240_000 });
    world.strayReboot('win-1');
    await world.clock.advance(60_000);
    expect((await world.run({ limit: ['win-2', 'win-3'] })).result).to.equal('changed');
  });

  it('halts the rollout if it never answers again, and says that it was not put back', async () => {
    const world = quickWorld(3, { rebootTimeoutMs: 100_000 });
    await world.run({ maxRestarts: 1 });
    await world.misbehave('win-1', { neverReturns: true });
    world.strayReboot('win-1');
    await world.clock.advance(60_000);
    const { error, warnings } = await world.run();
    expect(error?.code).to.equal('halted');
    expect(warnings.join()).to.include('win-1 was not put back');
    await lift(world);
    expect((await world.run()).halted).to.equal(false);
  });

  it('does not count while it is being removed', async () => {
    const world = quickWorld(3, PATIENT);
    await world.run({ maxRestarts: 1 });
    world.patchNode('win-1', {
      spec: { taints: [{ key: 'ToBeDeletedByClusterAutoscaler', effect: 'NoSchedule' }] },
    });
    await quickly(world, 'win-1', { notReadyWhenHolding: '=' });
    await world.clock.advance(1000);
    expect((await world.run()).result).to.equal('changed');
  });
});

describe('the workloads that a drain has evicted', () => {
  it('halt the rollout if their images cannot be pulled on a changed node', async () => {
    const world = unguarded(6);
    for (const { name } of world.hosts)
      await quickly(world, name, { pullsFailWhenHolding: 'good.example' });
    const lowest = lowestReady(world);
    const result = await world.run();
    expect(result.error?.message).to.match(/halted at win-1.*cannot pull .*, which runs on win-/);
    expect(result.hosts[0]).to.containSubset({ restored: true, error: { code: 'pull-failed' } });
    expect(new Set(world.hostsThat('cordon')).size).to.be.at.most(2);
    expect(lowest()).to.be.at.least(4);
    await world.clock.advance(5000);
    expect(readyReplicas(world)).to.equal(6);
    expectNothingLeftBehind(world);
  });

  for (const rollout of [{}, { maxUnavailable: { count: 2 } }]) {
    it(`are waited for before the next node, with ${JSON.stringify(rollout)}`, async () => {
      const world = unguarded(6, { drainTimeoutMs: 600_000, ...rollout });
      for (const { name } of world.hosts) await quickly(world, name, { podStartMs: 90_000 });
      const lowest = lowestReady(world);
      expect((await world.run()).result).to.equal('changed');
      // The scheduler may put two replicas on one node.
      expect(lowest()).to.be.at.least('maxUnavailable' in rollout ? 2 : 4);
      expectNothingLeftBehind(world);
    });
  }

  async function neverBack() {
    const world = unguarded(3, { drainTimeoutMs: 20_000 });
    for (const { name } of world.hosts) await quickly(world, name, { podStartMs: 2 * HOUR_MS });
    return world;
  }

  it('defer each run while they are not back, and are named', async () => {
    const world = await neverBack();
    for (const status of ['changed', 'in-sync']) {
      const { deferred, hosts, halted } = await world.run();
      expect(deferred?.message).to.match(/evicted from win-1.*after 20.*ReplicaSet default\/web/);
      expect([halted, hosts[0].status]).to.deep.equal([false, status]);
    }
    expect([world.hostsThat('cordon'), world.cordoned()]).to.deep.equal([['win-1'], []]);
    await world.clock.run(abandon(world.start().run, 'win-1'));
    expect((await world.run()).result).to.equal('changed');
  });

  it('are still waited for when one unready pod replaces another', async () => {
    const world = await neverBack();
    const replaceUnready = () => {
      for (const { metadata, status } of webPods(world)) {
        if (status.phase === 'Pending') world.api('DELETE', `${PODS}/${metadata.name}`);
      }
    };
    const { deferred } = await world.run({
      onEvent(event) {
        if (event.type === 'step' && event.step === 'workloads')
          void world.clock.sleep(5000).then(replaceUnready);
      },
    });
    expect([deferred?.code, world.hostsThat('cordon')]).to.eql(['workloads-not-back', ['win-1']]);
  });

  it('are still waited for after the run was killed', async () => {
    const world = await neverBack();
    await world.attempt(killedAt('workloads', 'win-1'));
    expect((await world.run()).deferred?.code).to.equal('workloads-not-back');
    await world.clock.advance(HOUR_MS);
    expect((await world.run()).result).to.equal('changed');
  });

  for (const options of [{ command: 'rollback' }, { desired: NEWER }] as const) {
    it(`do not hold up what may mend them: ${Object.keys(options)[0]}`, async () => {
      const world = await neverBack();
      await world.run();
      expect((await world.run(options)).result).to.equal('changed');
      expectNothingLeftBehind(world);
    });
  }

  const NOT_AWAITED = {
    'a Job': [ownedBy('Job', 'batch', 'batch/v1'), {}],
    'a pod that is pinned to its node': [
      ownedBy(),
      { nodeSelector: { 'kubernetes.io/hostname': 'win-1' } },
    ],
    'a workload that was broken before': [ownedBy(), {}],
  };
  for (const [what, [owner, spec]] of Object.entries(NOT_AWAITED)) {
    it(`do not include ${what}`, async () => {
      const world = quickWorld(2);
      const create = (name: string, more: object) =>
        world.api(
          'POST',
          PODS,
          podObject(name, { ...owner, labels: { app: 'own' } }, { ...spec, ...more }),
        );
      const unschedulable = { nodeName: undefined, nodeSelector: { pool: 'none' } };
      create('first', {});
      world.api('PATCH', `${PODS}/first/status`, podStatus('Running', true));
      if (what.includes('broken')) create('broken', unschedulable);
      world.host('win-1').onPower((up) => up || create('replacement', unschedulable));
      expect((await world.run()).result).to.equal('changed');
    });
  }

  it('are not waited for on the only Windows node', async () => {
    const world = unguarded(1);
    await quickly(world, 'win-1', { podStartMs: HOUR_MS });
    expect((await world.run()).result).to.equal('changed');
  });
});

describe('settings that replace those of a rollout that has just begun', () => {
  async function orderAfter(pauseMs: number) {
    const world = quickWorld(3);
    await world.run({ limit: ['win-3'] });
    await world.clock.run(world.clock.sleep(pauseMs));
    await world.run({ desired: NEWER });
    return world.restartedByWproxy().slice(1);
  }

  it('go first to the nodes that it reached, where evicted pods might not start', async () => {
    expect(await orderAfter(0)).to.deep.equal(['win-3', 'win-1', 'win-2']);
  });

  it("go in the inventory's order once those nodes have run for an hour", async () => {
    expect(await orderAfter(HOUR_MS)).to.deep.equal(['win-1', 'win-2', 'win-3']);
  });
});
