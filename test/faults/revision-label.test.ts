import { expect } from 'chai';
import { killedAt } from './faults.js';
import { expectNothingLeftBehind } from './invariants.js';
import { labels, quickWorld } from './scenes.js';
import { BAD, NEWER, WITH_CA } from './settings.js';
import type { World } from './world.js';

const relabel = (world: World, name: string, value: string | null) =>
  world.patchNode(name, { metadata: { labels: { 'wproxy/revision': value } } });
const lastWrites = ({ processes }: World) =>
  processes.at(-1)!.sent.filter(({ method }) => method !== 'GET');

describe('the label wproxy/revision', () => {
  it('says which Nodes have which revision', async () => {
    const world = quickWorld(3);
    const first = await world.run({ maxRestarts: 2 });
    const second = await world.run({ desired: NEWER, limit: ['win-1'] });
    expect(labels(world)).to.deep.equal([second.revision, first.revision, undefined]);
    expectNothingLeftBehind(world);
  });

  it('follows a change that needs no restart', async () => {
    const world = quickWorld(2, { restartOnCaChange: false });
    await world.run();
    const { revision } = await world.run({ desired: WITH_CA });
    expect(labels(world)).to.deep.equal([revision, revision]);
  });

  it('never names a revision that is not verified, or that was put back', async () => {
    const world = quickWorld(1);
    const { revision } = await world.run();
    await world.run({ desired: BAD });
    expect(labels(world)).to.deep.equal([revision]);
    await world.attempt({ desired: NEWER, ...killedAt('wait', 'win-1') });
    expect(labels(world)).to.deep.equal([revision]);
  });

  it('goes back with a rollback, to none where wproxy had verified none', async () => {
    const world = quickWorld(2);
    const { revision } = await world.run({ limit: ['win-1'] });
    await world.run({ desired: NEWER });
    await world.run({ command: 'rollback', desired: NEWER, limit: ['win-1', 'win-2'] });
    expect(labels(world)).to.deep.equal([revision, undefined]);
  });

  it('is corrected by sync, once and with no write to a host, and never by diff', async () => {
    const world = quickWorld(3);
    const { revision } = await world.run();
    const writes = world.hosts.map((host) => host.writes);
    relabel(world, 'win-1', null);
    relabel(world, 'win-2', '0123456789ab');

    expect((await world.run({ command: 'diff' })).result).to.equal('in-sync');
    expect(lastWrites(world)).to.deep.equal([]);

    expect((await world.run()).result).to.equal('in-sync');
    expect(labels(world)).to.deep.equal([revision, revision, revision]);
    expect(lastWrites(world).filter(({ path }) => path.includes('win-3'))).to.deep.equal([]);
    expect(world.hosts.map((host) => host.writes)).to.deep.equal(writes);

    await world.run();
    expect(lastWrites(world)).to.deep.equal([]);
  });
});
