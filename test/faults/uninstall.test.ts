import { expect } from 'chai';
import { uninstall } from '../../src/uninstall/uninstall.js';
import { LEDGER } from '../support/evidence.js';
import { killedAfter, killedAt } from './faults.js';
import { expectHolding } from './invariants.js';
import type { ProcessOptions } from './process.js';
import { GOOD } from './settings.js';
import { LEASE, World } from './world.js';

function attempt(world: World, options: ProcessOptions = {}, confirm = async () => true) {
  const process = world.start(options);
  return world.clock.run(process.unlessKilled(uninstall({ ...process.run, confirm })));
}

async function leftIn(world: World) {
  const ledgers = await Promise.all(world.hosts.map((host) => host.readFile(LEDGER)));
  const objects = [world.api('GET', LEASE), ...world.hosts.map(({ name }) => world.node(name))];
  return {
    ledgers: ledgers.filter((ledger) => ledger !== null).length,
    records: objects
      .flatMap(({ metadata }) => Object.keys(metadata.annotations ?? {}))
      .filter((key) => key.startsWith('wproxy/')),
  };
}

async function synced() {
  const world = new World(2);
  await world.run({ minSleepMs: 5000 });
  return world;
}

describe('uninstall', () => {
  it("leaves the values and the admin's annotations, and writes nothing the second time", async () => {
    const world = await synced();
    const annotations = { 'wproxy/exclude': 'true', 'wproxy/host-key': 'a key' };
    world.patchNode('win-1', { metadata: { annotations } });
    expect((await attempt(world))?.result).to.equal('changed');
    expect(await leftIn(world)).to.eql({ ledgers: 0, records: ['wproxy/exclude'] });
    await expectHolding(world, GOOD);
    expect(world.hostsThat('shutdown')).to.have.length(2);

    expect((await attempt(world))?.result).to.equal('in-sync');
    expect(world.processes.at(-1)?.sent.filter(({ method }) => method !== 'GET')).to.eql([]);
  });

  it('refuses while a turn is open, also one that began after its plan', async () => {
    const world = new World(2);
    await world.run({ limit: ['win-1'], minSleepMs: 5000 });
    const openATurn = async () => (await world.start(killedAt('wait', 'win-2')).ended) === null;
    expect((await attempt(world, {}, openATurn))?.error?.code).to.equal('unfinished-turn');
    expect((await attempt(world))?.error?.code).to.equal('unfinished-turn');
    expect((await leftIn(world)).ledgers).to.equal(2);
    expect((await world.run()).result).to.equal('changed');
  });

  it('keeps the records until it has reached every host', async () => {
    const world = await synced();
    await world.misbehave('win-2', { sshDown: true });
    expect(await attempt(world)).to.containSubset({
      result: 'failed',
      records: { status: 'kept' },
      hosts: [{ status: 'changed' }, { status: 'failed', error: { code: 'ssh-unreachable' } }],
    });
    expect((await leftIn(world)).records).to.include('wproxy/rollouts');

    await world.misbehave('win-2');
    expect(await attempt(world, killedAfter('win-2 shutdown-script'))).to.equal(null);
    expect((await attempt(world))?.result).to.equal('changed');
    expect(await leftIn(world)).to.eql({ ledgers: 0, records: [] });
  });

  it('warns of Nodes that another inventory may hold, and does nothing on a no', async () => {
    const world = await synced();
    const before = await leftIn(world);
    const inventory = { path: 'a.yaml', hosts: ['win-1'] };
    const result = await attempt(world, { inventory }, async () => false);
    expect(result?.deferred?.code).to.equal('declined');
    expect(result?.warnings.join()).to.include('not in this inventory: win-2');
    expect(await leftIn(world)).to.eql(before);
  });
});
