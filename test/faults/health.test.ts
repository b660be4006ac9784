import { expect } from 'chai';
import type { Json } from '../harness/sim/cluster/resources.js';
import { PODS, podStatus } from '../harness/support/workloads.js';
import { killedAt } from './faults.js';
import { expectHolding, expectNothingLeftBehind } from './invariants.js';
import { quickWorld, statuses } from './scenes.js';
import { NO_PROXY_AT_ALL } from './settings.js';
import type { World } from './world.js';

const agentOf = (world: World): Json =>
  world
    .api('GET', `${PODS}?fieldSelector=spec.nodeName%3Dwin-1`)
    .items.find(({ metadata }: Json) => metadata.ownerReferences[0].kind === 'DaemonSet');

const AILMENTS = {
  'network-unavailable': (world: World, ill: boolean) => {
    const [ready] = world.node('win-1').status.conditions;
    const conditions = [ready, { type: 'NetworkUnavailable', status: ill ? 'True' : 'False' }];
    world.api('PATCH', '/api/v1/nodes/win-1/status', { status: { conditions } });
  },
  'pod-not-ready': (world: World, ill: boolean) =>
    world.api(
      'PATCH',
      `${PODS}/${agentOf(world).metadata.name}/status`,
      podStatus('Running', !ill),
    ),
};

describe('the health of a node after its restart', () => {
  for (const [code, set] of Object.entries(AILMENTS)) {
    const named = code === 'pod-not-ready' ? /Pod default\/node-agent/ : /NetworkUnavailable/;
    const illAfterFirstBoot = (world: World) =>
      world.host('win-1').onPower((up) => up && set(world, world.hostsThat('boot').length === 1));

    for (const killed of [false, true]) {
      it(`${code}: is put back and halts the rollout${killed ? ', in the next run too' : ''}`, async () => {
        const world = quickWorld(2);
        illAfterFirstBoot(world);
        if (killed) await world.attempt(killedAt('wait', 'win-1'));
        const { error, hosts } = await world.run();
        expect(hosts[0]).to.containSubset({ restored: true, error: { code } });
        expect(error?.message).to.match(named);
        expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-1']);
        await expectHolding(world, NO_PROXY_AT_ALL);
        expectNothingLeftBehind(world);
      });
    }

    it(`${code}: is waited for`, async () => {
      const world = quickWorld(1);
      illAfterFirstBoot(world);
      world
        .host('win-1')
        .onPower((up) => up && void world.clock.sleep(5000).then(() => set(world, false)));
      expect((await world.run()).result).to.equal('changed');
      const at = (event: string) => world.log.find((entry) => entry.event === event)!.at;
      expect(at('uncordon') - at('boot')).to.be.above(5000);
    });

    it(`${code}: is reported, and does not count, if it was so before`, async () => {
      const world = quickWorld(2);
      set(world, true);
      const { result, warnings } = await world.run();
      expect(result).to.equal('changed');
      expect(warnings.find((each) => each.startsWith('win-1: before its turn'))).to.match(named);
    });
  }

  it('does not wait for the pod of a DaemonSet that was deleted meanwhile', async () => {
    const world = quickWorld(1);
    world.host('win-1').onPower((up) => {
      if (up) return;
      const { name } = agentOf(world).metadata;
      world.api('DELETE', '/apis/apps/v1/namespaces/default/daemonsets/node-agent');
      world.cluster.handle('DELETE', `${PODS}/${name}`, { gracePeriodSeconds: 0 });
    });
    expect((await world.run()).result).to.equal('changed');
  });
});

describe('autoscalers', () => {
  const HOLD = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';
  const KARPENTER = 'karpenter.sh/do-not-disrupt';

  async function annotationsAround(metadata: object) {
    const world = quickWorld(1);
    world.patchNode('win-1', { metadata });
    await world.attempt(killedAt('wait', 'win-1'));
    const during = world.node('win-1').metadata.annotations;
    await world.run();
    return [during, world.node('win-1').metadata.annotations ?? {}];
  }

  it('find a hold of "false" turned to "true" for the turn, and back', async () => {
    const [during, after] = await annotationsAround({ annotations: { [HOLD]: 'false' } });
    expect(during)
      .to.include({ [HOLD]: 'true' })
      .and.not.have.property(KARPENTER);
    expect(after).to.deep.equal({ [HOLD]: 'false' });
  });

  it("find Karpenter's hold on a node of Karpenter's", async () => {
    const [during, after] = await annotationsAround({
      labels: { 'karpenter.sh/nodepool': 'windows' },
    });
    expect(during).to.include({ [KARPENTER]: 'true' });
    expect(after).to.deep.equal({});
  });

  for (const key of ['karpenter.sh/disrupted', 'ToBeDeletedByClusterAutoscaler']) {
    it(`may be removing a node tainted ${key}, so it neither counts nor restarts`, async () => {
      const world = quickWorld(2);
      world.patchNode('win-2', { spec: { taints: [{ key, effect: 'NoSchedule' }] } });
      const result = await world.run();
      expect(statuses(result)).to.deep.equal(['deferred', 'deferred']);
      expect(result.hosts.map(({ deferred }) => deferred?.code)).to.deep.equal([
        'min-available',
        'node-leaving',
      ]);
    });
  }
});
