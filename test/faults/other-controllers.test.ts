import { expect } from 'chai';
import { nodeObject } from '../harness/fleet/objects.js';
import { expectHolding } from './invariants.js';
import { GOOD } from './settings.js';
import { World } from './world.js';

const HOLD = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';
const OPERATOR = 'windowsmachineconfig.openshift.io';

const annotate = (world: World, name: string, annotations: object) =>
  world.patchNode(name, { metadata: { annotations } });

describe('other controllers', () => {
  it('holds off the autoscaler during a turn, and removes only its own hold', async () => {
    const world = new World(2);
    annotate(world, 'win-2', { [HOLD]: 'true' });
    let duringRestart: unknown;
    world
      .host('win-1')
      .onPower(() => (duringRestart = world.node('win-1').metadata.annotations[HOLD]));
    await world.run();
    expect(duringRestart).to.equal('true');
    expect(world.node('win-1').metadata.annotations ?? {}).to.deep.equal({});
    expect(world.node('win-2').metadata.annotations).to.deep.equal({ [HOLD]: 'true' });
  });

  it('warns of a health check only for a Machine that is to restart', async () => {
    const world = new World(2);
    annotate(world, 'win-2', { 'cluster.x-k8s.io/machine': 'md-0-abcde' });
    const warned = async (command: 'diff' | 'sync') =>
      (await world.run({ command })).warnings.some((each) =>
        /MachineHealthCheck.*win-2/.test(each),
      );
    expect([await warned('diff'), await warned('sync'), await warned('diff')]).to.deep.equal([
      true,
      true,
      false,
    ]);
  });

  for (const replaced of [false, true]) {
    it(`halts when a Node is ${replaced ? 'replaced' : 'deleted'} during its restart`, async () => {
      const world = new World(3);
      world.host('win-1').onPower((up) => {
        if (up) return;
        world.api('DELETE', '/api/v1/nodes/win-1');
        if (replaced) world.api('POST', '/api/v1/nodes', nodeObject(world.host('win-1'), '9'));
      });
      expect((await world.run()).hosts[0].error?.code).to.equal('node-gone');
      expect((await world.run()).error?.code).to.equal('halted');
      expect(world.hostsThat('shutdown')).to.deep.equal(['win-1']);
    });
  }

  it("only reports on the Windows operator's nodes, until told to take over", async () => {
    const world = new World(2);
    annotate(world, 'win-1', {
      [`${OPERATOR}/version`]: '10',
      [`${OPERATOR}/desired-version`]: '10',
    });
    const { result, hosts } = await world.run();
    expect([result, hosts[0].deferred?.code]).to.deep.equal(['deferred', 'operator-managed']);
    expect(world.host('win-1').writes).to.equal(0);
    expect((await world.run({ command: 'diff' })).result).to.equal('drift');

    const cluster = { lockNamespace: 'kube-system', windowsOperator: 'take-over' } as const;
    world.inventory = { ...world.inventory, cluster };
    await world.run();
    await expectHolding(world, GOOD);
  });

  for (const metadata of [
    { annotations: { [`${OPERATOR}/reboot-required`]: '' } },
    { labels: { [`${OPERATOR}/upgrading`]: 'true' } },
    { annotations: { [`${OPERATOR}/version`]: '9', [`${OPERATOR}/desired-version`]: '10' } },
  ]) {
    it(`restarts nothing while a Node has ${JSON.stringify(metadata)}`, async () => {
      const world = new World(3);
      world.patchNode('win-3', { metadata });
      expect((await world.run()).deferred?.code).to.equal('operator-busy');
      expect(world.hostsThat('cordon')).to.deep.equal([]);
    });
  }

  it('records each step as an Event on the Node, and goes on where it may not', async () => {
    const world = new World(2);
    await world.run({ limit: ['win-1'] });
    const { items } = world.api('GET', '/api/v1/namespaces/default/events');
    const steps = 'ShutdownScript Cordon Drain Write Restart Wait Verify Settle Uncordon Done';
    expect(items.map(({ reason }: { reason: string }) => reason)).to.have.members(
      steps.split(' ').map((step) => `Proxy${step}`),
    );

    world.cluster.authorize = ({ resource }) => resource !== 'events';
    const { result, warnings } = await world.run();
    expect(result).to.equal('changed');
    expect(warnings.join()).to.include('Some Events were not recorded');
  });
});
