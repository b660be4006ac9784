import { expect } from 'chai';
import { previewRollback } from '../../src/commands/rollback/rollback.js';
import { LEDGER } from '../harness/sim/host/machine.js';
import { statusOf } from './admin.js';
import { atStep, killedAt, suffering } from './faults.js';
import { expectHolding } from './invariants.js';
import type { ProcessOptions } from './process.js';
import { CLOSED_WINDOW, quickly, quickWorld, setRollout, statuses, textOf } from './scenes.js';
import { BAD, GOOD, NEWER, NO_PROXY_AT_ALL, WITH_CA, WITH_OTHER_CA } from './settings.js';
import type { World } from './world.js';

const rollBack = (world: World, options: ProcessOptions = {}) =>
  world.run({ command: 'rollback', desired: NEWER, ...options });

describe('the plan of a rollback', () => {
  it('is made again under the lock, since cron may have gone on during the question', async () => {
    const world = quickWorld(3);
    await world.run({ maxRestarts: 1 });
    const confirm = async () => (await world.start().ended)?.result === 'changed';
    expect(statuses(await rollBack(world, { confirm }))).to.deep.equal(Array(3).fill('changed'));
    await expectHolding(world, NO_PROXY_AT_ALL);
  });

  it('is given up if another rollout began during the question', async () => {
    const world = quickWorld(1);
    await world.run();
    const confirm = async () => (await world.start({ desired: NEWER }).ended)?.result === 'changed';
    expect((await rollBack(world, { confirm })).deferred?.code).to.equal('superseded');
    await expectHolding(world, NEWER);
  });

  it('passes over a rollout that was stopped in its first drain', async () => {
    const world = quickWorld(2);
    await world.run();
    const { options } = suffering({
      fault: 'interrupted',
      delivered: false,
      when: atStep('drain', 'win-1'),
    });
    await world.run({ desired: NEWER, ...options });
    expect((await rollBack(world)).result).to.equal('changed');
    await expectHolding(world, NO_PROXY_AT_ALL);
  });

  it('finds the rollout after its first ten hosts have left the inventory', async () => {
    const world = quickWorld(12);
    await world.run();
    await world.run({ desired: NEWER });
    await rollBack(world, { inventory: { path: 'inventory.yaml', hosts: ['win-11', 'win-12'] } });
    await expectHolding(world, GOOD, world.hosts.slice(10));
  });

  it('is only shown by a dry run', async () => {
    const world = quickWorld(2);
    await world.run({ limit: ['win-1'] });
    const process = world.start();
    const preview = await world.clock.run(previewRollback(process.run, GOOD));
    expect([preview.result, ...statuses(preview)]).to.deep.equal(['drift', 'drift', 'in-sync']);
    expect(textOf(preview)).to.include('- HTTP_PROXY').and.include('A rollback will restart 1');
    expect(process.sent.filter(({ method }) => method !== 'GET')).to.deep.equal([]);
    await expectHolding(world, GOOD, world.hosts.slice(0, 1));
  });

  it('passes over a re-imaged host, also the second time, until --limit names it', async () => {
    const world = quickWorld(3);
    await world.run();
    await world.run({ desired: NEWER });
    const reimaged = world.host('win-3');
    reimaged.machine.setFile(LEDGER, null);
    for (const { name } of NEWER.variables) await reimaged.setMachineVariable(name, null);
    await world.clock.run(reimaged.restart());
    await world.clock.advance(1000);
    await world.run({ desired: NEWER });

    for (let run = 0; run < 2; run++) {
      expect((await rollBack(world)).warnings.join()).to.match(/Skipped.*no proxy: win-3/);
    }
    await expectHolding(world, GOOD, world.hosts.slice(0, 2));
    await expectHolding(world, NEWER, [reimaged]);
    await rollBack(world, { limit: ['win-1', 'win-2', 'win-3'] });
    await expectHolding(world, NO_PROXY_AT_ALL, [reimaged]);
  });

  it('does not give a wrong CA back to the one host that had it', async () => {
    const world = quickWorld(3);
    await world.run();
    await world.run({ desired: WITH_OTHER_CA, maxRestarts: 1 });
    await world.run({ desired: WITH_CA });
    const result = await rollBack(world, { desired: WITH_CA });
    expect(statuses(result)).to.deep.equal(['deferred', 'changed', 'changed']);
    expect(await world.host('win-1').rootCertificates()).not.to.include(
      WITH_OTHER_CA.certificates[0].thumbprint,
    );
  });
});

describe('a rollback that meets an open turn', () => {
  it('puts that node back, and then the others', async () => {
    const world = quickWorld(3);
    await quickly(world, 'win-1', { notReadyWhenHolding: undefined });
    await world.attempt({ desired: BAD, ...killedAt('wait', 'win-2') });
    expect((await rollBack(world, { desired: BAD })).result).to.equal('changed');
    await expectHolding(world, NO_PROXY_AT_ALL);
  });

  it('goes on beside a stuck node where the budget has room', async () => {
    const world = quickWorld(3, { maxUnavailable: { count: 2 } });
    await quickly(world, 'win-2', { neverReturns: true });
    await world.run({ maxRestarts: 2 });
    expect(statuses(await rollBack(world, { desired: GOOD }))).to.deep.equal([
      'changed',
      'failed',
      'in-sync',
    ]);
  });

  it('gives a stuck node no newer settings', async () => {
    const world = quickWorld(2);
    await world.run();
    world
      .host('win-1')
      .onPower((up) => up || void quickly(world, 'win-1', { notReadyWhenHolding: 'd.example' }));
    await world.run({ desired: BAD });
    expect((await rollBack(world)).error?.code).to.equal('node-stuck');
    await expectHolding(world, GOOD);
  });
});

describe('a rollback outside the window', () => {
  it('has status and sync say how many hosts are left, until --ignore-window finishes it', async () => {
    const world = quickWorld(2);
    await world.run();
    setRollout(world, { window: CLOSED_WINDOW });
    expect((await rollBack(world, { desired: GOOD })).deferred?.code).to.equal('outside-window');
    for (const result of [await statusOf(world), await world.run(), await statusOf(world)]) {
      expect(textOf(result)).to.include('has 2 hosts left').and.include('wproxy rollback');
      expect(textOf(result)).not.to.match(/Rolled back|in sync/);
    }

    const { warnings } = await rollBack(world, { desired: GOOD, ignoreWindow: true });
    expect(warnings.join()).to.include('outside the maintenance window');
    const { items } = world.api('GET', '/api/v1/namespaces/default/events');
    expect(JSON.stringify(items)).to.include('with --ignore-window');
    expect(textOf(await statusOf(world)))
      .to.include('Rolled back by')
      .and.include('2 done, 0 to do');
  });
});
