import { expect } from 'chai';
import { uninstall } from '../../src/commands/uninstall/uninstall.js';
import { LEDGER } from '../harness/support/evidence.js';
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
    expect((await leftIn(world)).records).to.include('wproxy/history');

    await world.misbehave('win-2');
    expect(await attempt(world, killedAfter('win-2 shutdown-script'))).to.equal(null);
    expect((await attempt(world))?.result).to.equal('changed');
    expect(await leftIn(world)).to.eql({ ledgers: 0, records: [] });
  });

  it('keeps the records if its plan said so, even when the host is back by then', async () => {
    const world = await synced();
    await world.misbehave('win-2', { sshDown: true });
    const result = await attempt(world, {}, () => world.misbehave('win-2').then(() => true));
    expect(result?.records.status).to.equal('kept');
    expect((await leftIn(world)).records).to.include('wproxy/history');
  });

  it('leaves a host that is no Node of this cluster, and the records', async () => {
    const world = await synced();
    world.api('DELETE', '/api/v1/nodes/win-2');
    const result = await attempt(world);
    expect(result?.hosts[1].error?.code).to.equal('node-not-found');
    expect(result?.records.status).to.equal('kept');
    expect(await world.host('win-2').readFile(LEDGER)).not.to.equal(null);
  });

  it('reports the removals that were under way when it was asked to stop', async () => {
    const world = await synced();
    const result = await attempt(world, {
      onCall: ({ name }, process) => void (name === 'win-2 uninstall' && process.interrupt()),
    });
    expect(result).to.containSubset({
      deferred: { code: 'interrupted' },
      hosts: [{ name: 'win-2', status: 'changed' }],
    });
  });

  it('refuses while the removal of a CA is unproven', async () => {
    const world = await synced();
    const trial = JSON.stringify({ version: 1, host: 'win-1', revision: 'any' });
    world.api('PATCH', LEASE, { metadata: { annotations: { 'wproxy/trial': trial } } });
    expect((await attempt(world))?.error?.code).to.equal('unfinished-turn');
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
