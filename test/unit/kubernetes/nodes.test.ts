import { expect } from 'chai';
import type { ClusterNode } from '../../../src/kubernetes/types.js';
import { World } from './world.js';

const NODE = '/api/v1/nodes/win-1';
const cordon = (node: ClusterNode) => (node.unschedulable ? null : { unschedulable: true });

describe('Nodes', () => {
  let world: World;
  beforeEach(() => (world = new World()));

  it('lists 1,001 nodes in three requests', async () => {
    world = new World(1001);
    const nodes = await world.run(world.cluster.windowsNodes());
    expect(new Set(nodes.map(({ name }) => name)).size).to.equal(1001);
    expect(world.sent).to.have.length(3);
  });

  it('reads a Node that has posted no status', async () => {
    world.admin('POST', '/api/v1/nodes', { metadata: { name: 'new' } });
    const node = await world.run(world.cluster.node('new'));
    expect(node).to.deep.include({ ready: false, bootId: '', heartbeat: '', addresses: [] });
  });

  it('shows a stale Ready through a restart, then the new boot', async () => {
    const read = () => world.run(world.cluster.node('win-1'));
    world.hosts[0].power(false);
    await world.clock.advance(49_000);
    expect(await read()).to.include({ ready: true, bootId: '1' });
    await world.clock.advance(2000);
    expect(await read()).to.include({ ready: false, bootId: '1' });
    world.hosts[0].power(true);
    await world.clock.advance(1000);
    expect(await read()).to.include({ ready: true, bootId: '2' });
  });

  it('decides again when an admin cordons between the read and the patch', async () => {
    world.intercept = ({ method }) => {
      if (method === 'PATCH') world.admin('PATCH', NODE, { spec: { unschedulable: true } });
    };
    const node = await world.run(
      world.cluster.updateNode('win-1', ({ unschedulable }) =>
        unschedulable ? null : { unschedulable: true, annotations: { 'wproxy/ours': 'yes' } },
      ),
    );
    expect(node).to.deep.include({ unschedulable: true, annotations: {} });
  });

  it('does not patch twice after a lost answer', async () => {
    world.failNext('PATCH', 'lost');
    const node = await world.run(world.cluster.updateNode('win-1', cordon));
    expect(node.unschedulable).to.equal(true);
    expect(world.count('PATCH', /nodes/)).to.equal(1);
  });

  it('gives up on a Node that never stops changing', async () => {
    world.intercept = ({ method }) => (method === 'PATCH' ? 409 : undefined);
    await world.refusal(world.cluster.updateNode('win-1', cordon), 'api-conflict');
  });

  it('passes on what the decision throws, and says when the Node is gone', async () => {
    const veto = new Error('veto');
    const vetoed = world.cluster.updateNode('win-1', () => {
      throw veto;
    });
    expect(await world.run(vetoed).catch((error) => error)).to.equal(veto);
    await world.refusal(world.cluster.updateNode('gone', cordon), 'api-not-found');
  });
});
