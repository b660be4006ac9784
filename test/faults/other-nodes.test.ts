import { expect } from 'chai';
import type { Hooks } from '../../src/rollout/gates/hooks.js';
import type { Json } from '../harness/sim/cluster/resources.js';
import { PODS } from '../harness/support/workloads.js';
import { lift } from './admin.js';
import { expectNothingLeftBehind } from './invariants.js';
import type { ProcessOptions } from './process.js';
import { quickly, quickWorld, statuses } from './scenes.js';
import type { World } from './world.js';

const codes = ({ hosts }: { hosts: readonly Json[] }) =>
  hosts.map(({ status, error, deferred }) => (error ?? deferred)?.code ?? status);

function atFirst(step: string, host: string, action: () => unknown): ProcessOptions {
  let done = false;
  return {
    onEvent(event) {
      if (done || event.type !== 'step' || event.step !== step || event.turn.host !== host) return;
      done = true;
      action();
    },
  };
}

function setReady(world: World, name: string, status: string, minutesAgo?: number) {
  const since = minutesAgo !== undefined && {
    lastTransitionTime: new Date(world.clock.date().getTime() - minutesAgo * 60_000).toISOString(),
  };
  const conditions = [{ type: 'Ready', status, ...since }];
  world.api('PATCH', `/api/v1/nodes/${name}/status`, { status: { conditions } });
}

describe('a node that others have taken down', () => {
  const limit = ['win-1', 'win-2'];
  for (const [minutesAgo, countsEveryNode, counts] of [
    [59, undefined, true],
    [61, undefined, false],
    [undefined, undefined, false],
    [600, true, true],
  ] as const) {
    const title = `${counts ? 'counts' : 'is parked'} after ${minutesAgo} minutes, with a limit of 1 that is ${countsEveryNode ? 'written out' : 'the default'}`;
    it(title, async () => {
      const world = quickWorld(4, { countsEveryNode });
      setReady(world, 'win-4', 'Unknown', minutesAgo);
      expect(codes(await world.run({ limit }))).to.deep.equal(
        Array(2).fill(counts ? 'max-unavailable' : 'changed'),
      );
    });
  }

  it('counts by the time on its taint, if it was cordoned', async () => {
    const world = quickWorld(4);
    const taint = {
      key: 'node.kubernetes.io/unschedulable',
      effect: 'NoSchedule',
      timeAdded: world.clock.date(),
    };
    world.patchNode('win-4', { spec: { unschedulable: true, taints: [taint] } });
    expect(codes(await world.run())).to.deep.equal([
      ...Array(3).fill('max-unavailable'),
      'changed',
    ]);
  });

  it('counts if it goes down during the run, even with no time on it', async () => {
    const world = quickWorld(4);
    const cordon = () => world.patchNode('win-4', { spec: { unschedulable: true } });
    const result = await world.run({ limit, ...atFirst('wait', 'win-1', cordon) });
    expect(codes(result)).to.deep.equal(['changed', 'max-unavailable']);
  });

  it('is deferred if it is in their restart when its own turn comes', async () => {
    const world = quickWorld(3);
    await world.misbehave('win-2', { downtimeMs: 30_000 });
    const result = await world.run({
      limit,
      ...atFirst('uncordon', 'win-1', () => world.strayReboot('win-2')),
    });
    expect([result.result, ...codes(result)]).to.deep.equal(['deferred', 'changed', 'restarting']);
  });
});

describe('a stuck turn', () => {
  it('keeps the rollout out of the other zones', async () => {
    const world = quickWorld(4, { maxUnavailable: { count: 2 } });
    for (const [index, { name }] of world.hosts.entries()) {
      world.patchNode(name, {
        metadata: { labels: { 'topology.kubernetes.io/zone': index < 2 ? 'a' : 'b' } },
      });
    }
    await quickly(world, 'win-1', { neverReturns: true });
    await world.run();
    await lift(world);
    expect(codes(await world.run()).slice(1)).to.deep.equal([
      'changed',
      'max-unavailable',
      'max-unavailable',
    ]);
  });
});

describe('a Node that flaps while it is still cordoned', () => {
  const flap = async (world: World) => {
    await world.clock.sleep(3000);
    setReady(world, 'win-1', 'False');
    await world.clock.sleep(2000);
    setReady(world, 'win-1', 'True');
  };

  it('fails its turn during the settle time', async () => {
    const world = quickWorld(2, { settleMs: 30_000, rebootTimeoutMs: 60_000 });
    const { hosts } = await world.run(atFirst('settle', 'win-1', () => flap(world)));
    expect(hosts[0].error?.message).to.equal('The Node turned NotReady while it was settling');
    expect(hosts[0].restored).to.equal(true);
  });

  it('fails its turn during the afterNode hook', async () => {
    const world = quickWorld(2);
    const hooks: Hooks = {
      has: (name) => name === 'afterNode',
      check: async () => undefined,
      run: () => flap(world).then(() => null),
    };
    const result = await world.run({ hooks });
    expect(result.hosts[0].error?.message).to.include('while the afterNode hook ran');
    expect(statuses(result)).to.deep.equal(['failed', 'drift']);
  });
});

describe('a DaemonSet that stops selecting the node during its restart', () => {
  const pending = { key: 'oak.example/upgrade', operator: 'In', values: ['pending'] };
  const required = { nodeSelectorTerms: [{ matchExpressions: [pending] }] };
  for (const [how, affinity] of Object.entries({
    nodeSelector: null,
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } },
  })) {
    it(`by its ${how} does not fail the turn`, async () => {
      const world = quickWorld(1);
      const label = (value: string | null) =>
        world.patchNode('win-1', { metadata: { labels: { [pending.key]: value } } });
      label('pending');
      const labels = { app: 'upgrade' };
      const spec = {
        ...(affinity ? { affinity } : { nodeSelector: { [pending.key]: 'pending' } }),
        containers: [{ name: 'c', image: 'registry.example/c:1' }],
      };
      world.api('POST', '/apis/apps/v1/namespaces/default/daemonsets', {
        ...{ apiVersion: 'apps/v1', kind: 'DaemonSet', metadata: { name: 'upgrade' } },
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
      });
      await world.clock.advance(1000);
      const [pod] = world.api('GET', `${PODS}?labelSelector=app%3Dupgrade`).items;
      world.host('win-1').onPower((up) => {
        if (up) return;
        label(null);
        world.api('DELETE', `${PODS}/${pod.metadata.name}`, { gracePeriodSeconds: 0 });
      });
      expect((await world.run()).hosts[0]).to.include({ status: 'changed', restarts: 1 });
      expectNothingLeftBehind(world);
    });
  }
});
