import { expect } from 'chai';
import { PROXY, PROXY_PATH, watching } from '../../harness/support/cluster.js';
import { World } from './world.js';

const CONFIG_MAPS = '/api/v1/namespaces/default/configmaps';

describe('watch', () => {
  let world: World;
  let edits = 0;
  beforeEach(() => (world = new World()));

  const edit = () => world.admin('PATCH', PROXY_PATH, { spec: { noProxy: `.${edits++}.example` } });
  const lists = () => world.count('GET', /limit=/);

  async function start(target: Parameters<typeof watching>[1] = PROXY) {
    const seen = watching(world.cluster, target);
    await world.clock.advance(1000);
    expect(seen.changes).to.equal(1);
    return seen;
  }

  it('follows only the named object, from before it exists', async () => {
    const ref = { apiVersion: 'v1', resource: 'configmaps', namespace: 'default', name: 'ca' };
    const seen = await start(ref);
    world.admin('POST', CONFIG_MAPS, { metadata: { name: 'other' } });
    world.admin('POST', CONFIG_MAPS, { metadata: { name: 'ca' } });
    world.admin('PATCH', `${CONFIG_MAPS}/ca`, { data: { a: 'b' } });
    world.admin('DELETE', `${CONFIG_MAPS}/ca`);
    await world.clock.advance(0);
    expect(seen.changes).to.equal(4);
    expect(world.count('GET', /fieldSelector=metadata.name%3Dca&/)).to.equal(world.sent.length);
  });

  it('counts only a change in the set of Windows Nodes', async () => {
    const seen = await start('windows-nodes');
    world.admin('PATCH', '/api/v1/nodes/win-1', { spec: { unschedulable: true } });
    world.admin('POST', '/api/v1/nodes', { metadata: { name: 'linux-1' } });
    world.hosts[1].power(true);
    await world.clock.advance(1000);
    world.sim.expireWatches();
    await world.clock.advance(5000);
    expect(seen.changes).to.equal(1);
    world.sim.expireWatches();
    const { metadata } = world.admin('DELETE', '/api/v1/nodes/win-3');
    world.admin('POST', '/api/v1/nodes', { metadata: { name: 'win-3', labels: metadata.labels } });
    await world.clock.advance(5000);
    expect(seen.changes).to.equal(2);
  });

  it('resumes from bookmarks for hours without listing again', async () => {
    const seen = await start();
    for (let round = 0; round < 300; round++) {
      for (let n = 0; n < 10; n++)
        world.admin('POST', CONFIG_MAPS, { metadata: { generateName: 'a' } });
      await world.clock.advance(30_000);
    }
    expect([seen.changes, lists(), seen.errors.length]).to.deep.equal([1, 1, 0]);
    await world.run(seen.stop());
    expect(world.sim.openWatches).to.equal(0);
  });

  it('misses nothing across 410 Gone, and does not call it an error', async () => {
    const seen = await start();
    world.sim.expireWatches();
    edit();
    await world.clock.advance(1000);
    expect(seen).to.deep.include({ changes: 2, errors: [] });
  });

  it('backs off through an outage, reports it once, and is back within 5 s', async () => {
    const seen = await start();
    world.intercept = () => 503;
    world.sim.expireWatches();
    await world.clock.advance(600_000);
    edit();
    expect(world.sent.length).to.be.below(600);
    world.intercept = () => {};
    await world.clock.advance(5000);
    expect(seen.changes).to.equal(2);
    expect(seen.errors).to.have.length(1);
  });

  it('gives up a silent connection', async () => {
    world.intercept = ({ path }) => (path.includes('watch=') ? 'hang' : undefined);
    const seen = await start();
    edit();
    await world.clock.advance(25_000);
    expect(seen.changes).to.equal(2);
  });

  it('misses nothing and does not spin when a gateway ends each watch at once', async () => {
    world.intercept = ({ path }) =>
      path.includes('watch=') ? { status: 200, body: '' } : undefined;
    const seen = await start();
    edit();
    await world.clock.advance(60_000);
    expect(seen.changes).to.equal(2);
    expect(world.sent.length).to.be.below(60);
  });

  it('says so when it may list but not watch', async () => {
    world.sim.authorize = ({ verb }) => verb !== 'watch';
    const seen = await start();
    expect(seen.errors).to.have.length(1);
    expect(seen.errors[0]).to.have.property('hint').that.includes('watch proxies');
  });
});
