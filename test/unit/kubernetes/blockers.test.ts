import { expect } from 'chai';
import type { DrainPolicy } from '../../../src/kubernetes/types.js';
import { drainOptions } from '../../harness/support/cluster.js';
import * as pods from '../../harness/support/workloads.js';
import { World } from './world.js';

const { BUDGETS, EMPTY_DIR, LENIENT, PODS, STRICT, budgetFor, ownedBy, podObject, podStatus } =
  pods;

describe('drain blockers', () => {
  let world: World;
  beforeEach(() => (world = new World()));

  async function causes(policy: DrainPolicy = STRICT) {
    const found = await world.run(world.cluster.drainBlockers(['win-1'], policy));
    return found.get('win-1')?.map(({ cause, temporary }) => cause + (temporary ? ' for now' : ''));
  }

  const orphan = ownedBy('DaemonSet', 'gone', 'apps/v1');
  const mirror = { annotations: { 'kubernetes.io/config.mirror': 'hash' } };
  for (const [what, pod, cause] of [
    ['a managed pod', podObject('a'), null],
    ['a bare pod', podObject('a', {}), 'unmanaged'],
    ['emptyDir', podObject('a', ownedBy(), EMPTY_DIR), 'empty-dir'],
    ['a bare pod with emptyDir', podObject('a', {}, EMPTY_DIR), 'empty-dir'],
    ['a mirror pod', podObject('a', mirror, EMPTY_DIR), null],
    ["a lost DaemonSet's pod", podObject('a', orphan), 'orphaned-daemonset'],
    ["another API group's DaemonSet", podObject('a', ownedBy('DaemonSet')), null],
  ] as const) {
    it(`judges ${what}: ${cause ?? 'no blocker'}, and none once allowed or finished`, async () => {
      await world.start(pod);
      expect(await causes()).to.deep.equal(cause ? [cause] : []);
      expect(await causes(LENIENT)).to.deep.equal([]);
      world.admin('PATCH', `${PODS}/a/status`, podStatus('Succeeded'));
      expect(await causes()).to.deep.equal([]);
    });
  }

  const expression = (key: string, operator: string, ...values: string[]) => ({
    matchLabels: { app: 'a' },
    matchExpressions: [{ key, operator, values }],
  });
  for (const [selector, covered] of [
    [expression('app', 'In', 'a', 'b'), true],
    [expression('app', 'In', 'b'), false],
    [expression('app', 'NotIn', 'a'), false],
    [expression('tier', 'NotIn', 'a'), true],
    [expression('app', 'Exists'), true],
    [expression('constructor', 'Exists'), false],
    [expression('app', 'DoesNotExist'), false],
    [undefined, false],
  ] as const) {
    it(`matches the selector ${JSON.stringify(selector?.matchExpressions)}`, async () => {
      await world.start(podObject('a'));
      world.admin('POST', BUDGETS, budgetFor('a', { selector, minAvailable: 1 }));
      expect(await causes()).to.deep.equal(covered ? ['budget'] : []);
    });
  }

  it('takes an empty selector to cover its own namespace only', async () => {
    const all = budgetFor('all', { selector: {}, minAvailable: 0 });
    world.admin('POST', BUDGETS.replace('default', 'kube-system'), all);
    expect(await causes()).to.deep.equal([]);
    world.admin('POST', BUDGETS, all);
    expect(await causes()).to.deep.equal(['several-budgets']);
  });

  it('calls a budget temporary while a pod elsewhere is unhealthy', async () => {
    const [other] = world.admin('GET', `${PODS}?labelSelector=app=web`).items.slice(-1);
    world.admin('PATCH', `${PODS}/${other.metadata.name}/status`, podStatus('Running'));
    expect(await causes()).to.deep.equal(['budget for now']);
  });

  it("takes a budget that its controller cannot evaluate as lasting, in the controller's words", async () => {
    const list = world.admin('GET', BUDGETS);
    const conditions = [{ reason: 'SyncFailed', message: 'found no controllers for pod "web-1"' }];
    Object.assign(list.items[0].status, {
      observedGeneration: 0,
      disruptionsAllowed: 0,
      conditions,
    });
    world.intercept = ({ path }) =>
      path.includes('budgets') ? { status: 200, body: JSON.stringify(list) } : undefined;
    const found = await world.run(world.cluster.drainBlockers(['win-1'], STRICT));
    expect(found.get('win-1')?.[0].message).to.include(conditions[0].message);
    expect(await causes({ ...STRICT, waitForBudgets: true })).to.deep.equal(['budget']);
  });

  describe('that are waited for before the cordon', () => {
    let ailing: string;
    beforeEach(() => {
      const { name } = world.admin('GET', `${PODS}?labelSelector=app=web`).items.at(-1).metadata;
      ailing = `${PODS}/${name}/status`;
      world.admin('PATCH', ailing, podStatus('Running'));
    });
    const wait = (exhausted: Set<string>) =>
      world.run(world.cluster.awaitBudgets('win-1', { ...drainOptions(), exhausted }));

    it('are gone once the budget has room', async () => {
      const exhausted = new Set<string>();
      const heal = () => world.admin('PATCH', ailing, podStatus('Running', true));
      void world.clock.sleep(20_000).then(heal);
      expect([await wait(exhausted), await wait(exhausted)]).to.deep.equal([true, false]);
      expect(world.clock.now()).to.be.within(20_000, 25_000);
      expect([...exhausted]).to.deep.equal([]);
    });

    it('are named once the time is up, without listing the pods all along', async () => {
      const exhausted = new Set<string>();
      await wait(exhausted);
      expect([world.clock.now(), ...exhausted]).to.deep.equal([60_000, 'default/web']);
      expect(world.count('GET', /nodeName/)).to.equal(1);
    });
  });

  it('lets pending and terminating pods past a budget', async () => {
    world.admin('POST', BUDGETS, budgetFor('a'));
    world.admin('POST', PODS, podObject('a'));
    expect(await causes()).to.deep.equal([]);
    await world.clock.advance(1000);
    expect(await causes()).to.deep.equal(['budget']);
    world.admin('DELETE', `${PODS}/a`);
    expect(await causes()).to.deep.equal([]);
  });

  it('leaves a budget that can never yield to the drain only if told to wait', async () => {
    await world.start(podObject('a'));
    world.admin('POST', BUDGETS, budgetFor('a'));
    const found = await world.run(world.cluster.drainBlockers(['win-1'], STRICT));
    expect(found.get('win-1')?.[0].hint).to.include('rollout.waitForBudgets: true');
    expect(await causes({ ...STRICT, waitForBudgets: true })).to.deep.equal(['budget for now']);
  });

  it('names a pod that is stuck terminating, unless the drain would pass over it', async () => {
    const HOUR = 3_600_000;
    await world.start(podObject('a', { ...ownedBy(), finalizers: ['tests.example/hold'] }));
    world.admin('DELETE', `${PODS}/a`);
    await world.clock.advance(5 * 60_000);
    expect(await causes()).to.deep.equal([]);
    await world.clock.advance(2 * HOUR);
    expect(await causes()).to.deep.equal(['terminating']);
    expect(await causes({ ...STRICT, skipWaitForDeleteTimeoutMs: HOUR })).to.deep.equal([]);
    const later = { ...STRICT, skipWaitForDeleteTimeoutMs: 3 * HOUR };
    expect(await causes(later)).to.deep.equal(['terminating for now']);
    const conditions = [{ type: 'Ready', status: 'Unknown' }];
    world.hosts[0].power(false);
    world.admin('PATCH', '/api/v1/nodes/win-1/status', { status: { conditions } });
    expect(await causes()).to.deep.equal([]);
  });

  it("reads one page at most of other nodes' pods", async () => {
    world = new World(20);
    for (let n = 0; n < 520; n++) {
      world.admin('POST', PODS, podObject(`linux-${n}`, {}, { nodeName: 'linux-1' }));
    }
    await world.start(podObject('zebra', {}, { nodeName: 'win-20' }));
    const names = world.hosts.map(({ name }) => name);
    const found = await world.run(world.cluster.drainBlockers(names, STRICT));
    expect([...found.values()].flat().map(({ pod }) => pod)).to.deep.equal(['default/zebra']);
    expect(world.count('GET', /pods\?(?!.*nodeName%3Dwin)/)).to.equal(1);
  });

  it('finds no budgets without the right to list them', async () => {
    await world.start(podObject('a', {}));
    world.admin('PATCH', `${BUDGETS}/web`, { spec: { maxUnavailable: 0 } });
    expect(await causes()).to.have.members(['unmanaged', 'budget']);
    world.sim.authorize = ({ resource }) => resource !== 'poddisruptionbudgets';
    expect(await causes()).to.deep.equal(['unmanaged']);
  });

  it('checks 200 nodes in three requests, and none in none', async () => {
    world = new World(201);
    await world.start(podObject('a', {}), podObject('b', {}, { nodeName: 'win-201' }));
    const names = world.hosts.slice(0, 200).map(({ name }) => name);
    await world.run(world.cluster.drainBlockers([], STRICT));
    const found = await world.run(world.cluster.drainBlockers(names, STRICT));
    expect([...found.keys()]).to.deep.equal(names);
    expect([...found.values()].flat().map(({ pod }) => pod)).to.deep.equal(['default/a']);
    expect(world.sent).to.have.length(3);
  });
});
