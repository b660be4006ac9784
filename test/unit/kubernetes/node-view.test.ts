import { expect } from 'chai';
import { createCluster } from '../../../src/kubernetes/cluster.js';
import type { ApiTransport } from '../../../src/kubernetes/types.js';
import { NEVER } from '../../harness/support/cluster.js';
import { World } from './world.js';

type Gateway = (lines: AsyncIterable<string>, nth: number) => AsyncIterable<string>;

async function* stalled(lines: AsyncIterable<string>) {
  for await (const line of lines) if (line === '') yield line;
}

async function* empty() {}

/** A client behind a gateway that may spoil its watches, and a count of the bytes that it reads. */
function viewOf(world: World, gateway: Gateway = (lines) => lines) {
  const direct = world.sim.transport();
  const read = { bytes: 0, lists: 0, watches: 0 };
  async function* counted(lines: AsyncIterable<string>) {
    for await (const line of lines) {
      read.bytes += line.length;
      yield line;
    }
  }
  const transport: ApiTransport = {
    ...direct,
    async send(request, signal) {
      const reply = await direct.send(request, signal);
      read.bytes += reply.body.length;
      read.lists++;
      return reply;
    },
    async stream(path, signal) {
      const { status, lines } = await direct.stream(path, signal);
      return { status, lines: counted(gateway(lines, ++read.watches)) };
    },
  };
  const cluster = createCluster({ transport, clock: world.clock });
  const cordoned = async () =>
    (await world.run(cluster.freshNodes(NEVER))).flatMap((node) =>
      node.unschedulable ? node.name : [],
    );
  return { read, cordoned };
}

const cordon = (world: World, name: string) =>
  world.admin('PATCH', `/api/v1/nodes/${name}`, { spec: { unschedulable: true } });

describe('the fresh view of the Nodes', () => {
  for (const [what, gateway] of Object.entries<Gateway>({
    works: (lines) => lines,
    stalls: (lines, nth) => (nth === 1 ? stalled(lines) : lines),
    'stalls, as every other does': stalled,
    'is ended empty': empty,
  })) {
    it(`shows each change at once when the watch ${what}`, async () => {
      const world = new World();
      const { cordoned } = viewOf(world, gateway);
      expect(await cordoned()).to.deep.equal([]);
      cordon(world, 'win-2');
      expect(await cordoned()).to.deep.equal(['win-2']);
      cordon(world, 'win-1');
      world.admin('DELETE', '/api/v1/nodes/win-2');
      expect(await cordoned()).to.deep.equal(['win-1']);
    });
  }

  it('lists again when the server has forgotten the last change, or forbids watches', async () => {
    const world = new World();
    const { cordoned } = viewOf(world, (lines, nth) => (nth === 1 ? stalled(lines) : lines));
    await cordoned();
    cordon(world, 'win-1');
    world.sim.expireWatches();
    expect(await cordoned()).to.deep.equal(['win-1']);
    world.sim.authorize = ({ verb }) => verb !== 'watch';
    cordon(world, 'win-2');
    expect(await cordoned()).to.deep.equal(['win-1', 'win-2']);
  });

  it('costs the same in a fleet of any size, and leaves one watch open', async () => {
    const costs = [];
    for (const size of [3, 200]) {
      const world = new World(size);
      const { read, cordoned } = viewOf(world);
      await cordoned();
      const before = read.bytes;
      for (const name of ['win-1', 'win-2', 'win-3']) {
        await cordoned();
        cordon(world, name);
        await world.clock.advance(60_000);
      }
      expect([read.lists, world.sim.openWatches]).to.deep.equal([1, 1]);
      costs.push(read.bytes - before);
    }
    expect(costs[1]).to.be.below(costs[0] * 1.05);
  });
});
