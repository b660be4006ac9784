import { expect } from 'chai';
import { drainOptions, hold, PROXY, watching } from '../../harness/support/cluster.js';
import { STRICT } from '../../harness/support/workloads.js';
import { World } from './world.js';

const PAGE = '<html>\n<body>planted</body>\n</html>';
const PLAIN_404 = { status: 404, body: '404 page not found\n' };
const json = (status: number, body: unknown) => ({ status, body: JSON.stringify(body) });

const ANSWERS = {
  'a web page': { status: 200, body: PAGE },
  'a 404 page': { status: 404, body: PAGE },
  'a 403 page': { status: 403, body: PAGE },
  'a 409 page': { status: 409, body: PAGE },
  "Go's plain 404": PLAIN_404,
  'a message': json(200, { message: 'ok' }),
  'a message with 404': json(404, { message: 'planted' }),
  'an empty array': json(200, []),
  null: json(200, null),
  'a list without a kind': json(200, { metadata: {}, items: [] }),
  'a list without items': json(200, { apiVersion: 'v1', kind: 'PodList', metadata: {} }),
  'another kind': json(200, { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'win-1' } }),
  'another Node': json(200, { apiVersion: 'v1', kind: 'Node', metadata: { name: 'other' } }),
  'a Status about its own objects': json(404, { kind: 'Status', details: { kind: 'tenants' } }),
};

describe('a gateway in front of the API server', () => {
  let world: World;
  beforeEach(() => (world = new World()));

  for (const [what, answer] of Object.entries(ANSWERS)) {
    it(`that keeps answering with ${what} makes the server unavailable`, async () => {
      world.intercept = () => answer;
      const { message } = await world.refusal(world.cluster.node('win-1'), 'api-unavailable');
      expect(message).to.include(`not from a Kubernetes API server (HTTP ${answer.status})`);
      expect(message).not.to.include('planted');
      await world.refusal(world.cluster.drain('win-1', drainOptions()), 'api-unavailable');
    });

    it(`that answers the first try of each call with ${what} changes no result`, async () => {
      const { cluster } = world;
      const tried = new Set<string>();
      world.intercept = ({ method, path }) =>
        tried.size < tried.add(method + path).size ? answer : undefined;
      expect(await world.run(cluster.node('win-2'))).to.include({ name: 'win-2' });
      expect(await world.run(cluster.windowsNodes())).to.have.length(3);
      expect(await world.run(cluster.identity())).to.match(/^[\da-f-]{36}$/);
      expect(
        await world.run(cluster.allows({ verb: 'get', group: '', resource: 'pods' })),
      ).to.equal(true);
      expect((await world.run(cluster.drainBlockers(['win-1'], STRICT))).get('win-1')).to.eql([]);
      const held = await world.run(hold(cluster, 'run'));
      await world.run(held.updateNotes(() => ({ note: 'kept' })));
      expect(held.notes()).to.deep.equal({ note: 'kept' });
      const node = await world.run(cluster.updateNode('win-1', () => ({ unschedulable: true })));
      expect(node.unschedulable).to.equal(true);
      await world.run(cluster.drain('win-1', drainOptions()));
      expect(world.count('POST', /eviction$/)).to.equal(2);
    });

    it(`that answers a watch with ${what} is reported, and is no change`, async () => {
      world.intercept = ({ path }) => (path.includes('watch=') ? answer : undefined);
      const seen = watching(world.cluster, 'windows-nodes');
      await world.clock.advance(5000);
      expect(seen.changes).to.equal(1);
      expect(seen.errors[0]).to.include({ code: 'api-unavailable' });
    });
  }

  it('is not blamed for the plain 404 of a custom resource that is not installed', async () => {
    world.intercept = () => PLAIN_404;
    for (const apiVersion of [PROXY.apiVersion, 'cluster.x-k8s.io/v1beta1']) {
      await world.refusal(world.cluster.getObject({ ...PROXY, apiVersion }), 'api-not-found');
    }
    world.intercept = () => ANSWERS['a 404 page'];
    await world.refusal(world.cluster.getObject(PROXY), 'api-unavailable');
  });
});
