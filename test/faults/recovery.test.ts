import { expect } from 'chai';
import { abandon } from '../../src/commands/resume/resume.js';
import { lift, statusOf } from './admin.js';
import { killedAfter, killedAt } from './faults.js';
import {
  expectEachRestartedOnce,
  expectHolding,
  expectNothingLeftBehind,
  expectSafe,
} from './invariants.js';
import type { ProcessOptions } from './process.js';
import { BAD, GOOD, NEWER, NO_PROXY_AT_ALL } from './settings.js';
import { World } from './world.js';

describe('a rollout that goes wrong', () => {
  it('puts the node back and stays halted until the settings change', async () => {
    const world = new World(3);
    await world.run();
    const { error, hosts } = await world.run({ desired: BAD });
    expect(error?.code).to.equal('halted');
    expect(hosts[0]).to.include({ status: 'failed', restarted: true, restored: true });
    expect(hosts[0].error?.code).to.equal('node-not-ready');
    await expectHolding(world, GOOD);
    expectNothingLeftBehind(world);

    expect((await world.run({ desired: BAD })).error?.message).to.include('NotReady');
    expect(world.hostsThat('shutdown').slice(3)).to.deep.equal(['win-1', 'win-1']);
    expect((await world.run()).result).to.equal('in-sync');
    expect(await statusOf(world)).to.include({ result: 'in-sync', halted: false });
  });

  it('leaves a host that never returns cordoned, and touches no other', async () => {
    const world = new World(3);
    await world.misbehave('win-1', { neverReturns: true });
    expect((await world.run()).hosts[0].error?.code).to.equal('host-not-back');
    expect((await world.run()).error?.code).to.equal('halted');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1']);
    expect(world.cordoned()).to.deep.equal(['win-1']);
    expect((await statusOf(world)).turns[0]).to.include({ host: 'win-1', phase: 'stuck' });

    await world.misbehave('win-1');
    await world.clock.advance(1000);
    expect((await world.run()).error?.code).to.equal('halted');
    expectNothingLeftBehind(world);
    await lift(world);
    expect((await world.run()).result).to.equal('changed');
    expectEachRestartedOnce(world);
    expectSafe(world);
  });

  it('restarts no other node while one is down, halt or no halt', async () => {
    const world = new World(3);
    await world.misbehave('win-1', { neverReturns: true });
    await world.run();
    expect((await world.run({ desired: NEWER })).error?.code).to.equal('node-stuck');
    await lift(world);
    expect((await world.run()).error?.code).to.equal('node-stuck');
    expect(world.hostsThat('cordon')).to.deep.equal(['win-1']);
  });

  it('goes on without a node that an admin has given up', async () => {
    const world = new World(3);
    await world.misbehave('win-1', { neverReturns: true });
    await world.run();
    await world.clock.run(abandon(world.start().run, 'win-1'));
    expect((await world.run()).error?.code).to.equal('halted');
    await lift(world);
    // Until it has been down for an hour, it takes up the budget.
    expect((await world.run()).hosts[1].deferred?.code).to.equal('max-unavailable');
    await world.clock.advance(3600_000);
    await world.run();
    await expectHolding(world, GOOD, world.hosts.slice(1));
    expectNothingLeftBehind(world, { cordonedByAdmin: ['win-1'] });
  });

  it('restarts once for values that policy puts back at boot', async () => {
    const world = new World(3);
    const policyAtBoot = { HTTP_PROXY: null, HTTPS_PROXY: null, NO_PROXY: null };
    await world.misbehave('win-1', { policyAtBoot });
    expect((await world.run()).hosts[0].error?.code).to.equal('values-reverted');
    for (let run = 0; run < 3; run++) expect((await world.run()).error?.code).to.equal('halted');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1']);
    expectNothingLeftBehind(world);
  });

  it('gives up on values that policy puts back later, until told to resume', async () => {
    const world = new World(2);
    const revertAndSync = async () => {
      await world.host('win-1').setMachineVariable('NO_PROXY', 'policy.example');
      return (await world.run({ limit: ['win-1'] })).hosts[0].error?.code ?? 'ok';
    };
    const outcomes = [];
    for (let run = 0; run < 5; run++) outcomes.push(await revertAndSync());
    expect(outcomes.join(' ')).to.equal('ok ok ok keeps-reverting keeps-reverting');
    await lift(world);
    expect(await revertAndSync()).to.equal('ok');
  });

  it('redoes a write that broke off, and can still roll all of it back', async () => {
    const world = new World(2);
    world.host('win-1').breakNextWrite();
    await world.attempt(killedAfter('win-1 write'));
    expect(await world.host('win-1').machineVariables())
      .to.include.keys('HTTP_PROXY')
      .and.not.include.keys('NO_PROXY');
    await world.run();
    await expectHolding(world, GOOD);
    expectEachRestartedOnce(world);
    await world.run({ command: 'rollback' });
    await expectHolding(world, NO_PROXY_AT_ALL);
  });

  it('takes a write back, and halts, when the host refuses to restart', async () => {
    const world = new World(2);
    world.host('win-1').refuseNext('restart', 'restart-refused');
    const { hosts } = await world.run();
    expect(hosts[0].error).to.include({ step: 'restart', code: 'restart-refused' });
    await expectHolding(world, NO_PROXY_AT_ALL);
    expectNothingLeftBehind(world);
    expect((await world.run()).error?.code).to.equal('halted');
    expect(world.hostsThat('cordon')).to.deep.equal(['win-1']);
  });

  it('finishes an open turn first, even outside --limit', async () => {
    const world = new World(3);
    await world.attempt(killedAt('wait', 'win-1'));
    const { hosts } = await world.run({ limit: ['win-3'] });
    expect(hosts.map(({ name, status }) => `${name} ${status}`)).to.deep.equal([
      'win-1 changed',
      'win-3 changed',
    ]);
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-3']);
    expectSafe(world);
  });

  it('tells a second run who holds the lock, and has it dial no host', async () => {
    const world = new World(3);
    const first = world.start().ended;
    await world.clock.advance(20_000);
    const second = world.start();
    const result = await world.clock.run(second.ended);
    expect(result?.result).to.equal('deferred');
    expect(result?.deferred?.message).to.match(/run-1, since 2030-01-07T12:00/);
    expect(second.calls.filter(({ channel }) => channel === 'ssh')).to.deep.equal([]);
    expect((await world.clock.run(first))?.result).to.equal('changed');
  });

  it('halts when the Node is deleted while no run is watching its restart', async () => {
    const world = new World(3);
    await world.misbehave('win-1', { neverReturns: true });
    await world.attempt(killedAfter('win-1 restart'));
    world.api('DELETE', '/api/v1/nodes/win-1');
    expect((await world.run()).error?.message).to.include('win-1 was deleted or replaced');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1']);
    await lift(world);
    await world.run();
    await expectHolding(world, GOOD, world.hosts.slice(1));
  });

  for (const [step, options] of [
    ['write', killedAfter('win-1 write')],
    [
      'restart',
      { onCall: ({ name }, process) => void (name === 'win-1 restart' && process.kill()) },
    ],
  ] satisfies [string, ProcessOptions][]) {
    it(`passes the gates again with a node that was put back to work before its ${step}`, async () => {
      const world = new World(2);
      await world.attempt(options);
      world.patchNode('win-1', { spec: { unschedulable: false } });
      world.patchNode('win-2', { spec: { unschedulable: true } });
      expect((await world.run({ limit: ['win-1'] })).result).to.equal('deferred');
      expect(world.hostsThat('shutdown')).to.deep.equal([]);
    });
  }

  it('does not report drift for a released host outside --limit', async () => {
    const world = new World(3);
    await world.attempt(killedAt('drain', 'win-1'));
    expect((await world.run({ limit: ['win-2'] })).result).to.equal('changed');
    expectNothingLeftBehind(world);
  });

  it('waits for a host that is busy with an earlier call', async () => {
    const world = new World(1);
    world.host('win-1').refuseNext('write', 'host-busy');
    expect((await world.run()).result).to.equal('changed');
  });

  it('releases a node whose launcher sets a variable, before the turn as after it', async () => {
    const world = new World(2);
    const launch = () =>
      world.host('win-1').machine.service('kubelet').environment.unshift('NO_PROXY=own.example');
    launch();
    world.host('win-1').onPower((up) => up && launch());
    const { hosts } = await world.run();
    expect(hosts[0]).to.containSubset({ restored: true, error: { code: 'service-stale' } });
    expectNothingLeftBehind(world);
    expect(await world.host('win-1').machineVariables()).not.to.have.property('NO_PROXY');
  });

  it('restores what the services ran on, not a later edit of the registry', async () => {
    const world = new World(2);
    await world.run();
    await world.host('win-1').setMachineVariable('HTTP_PROXY', 'http://bad.example:8080');
    await world.run({ desired: BAD });
    await expectHolding(world, GOOD);
    expectNothingLeftBehind(world);
  });

  it('puts back a host that returns late with a bad value', async () => {
    const world = new World(2);
    await world.misbehave('win-1', { neverReturns: true });
    await world.run({ desired: BAD });
    await world.misbehave('win-1');
    expect((await world.run({ desired: BAD })).hosts[0].restored).to.equal(true);
    await expectHolding(world, NO_PROXY_AT_ALL);
    expectNothingLeftBehind(world);
  });

  it('goes straight on to corrected settings once such a host is put back', async () => {
    const world = new World(2);
    await world.misbehave('win-1', { neverReturns: true });
    await world.run({ desired: BAD });
    await world.misbehave('win-1');
    expect((await world.run()).result).to.equal('changed');
    await expectHolding(world, GOOD);
    expectSafe(world);
  });

  it('gives corrected settings to a node that its previous values cannot bring back', async () => {
    const world = new World(2);
    await world.run();
    const bothDead = () => world.misbehave('win-1', { notReadyWhenHolding: 'd.example' });
    world.host('win-1').onPower((up) => up || void bothDead());
    await world.run({ desired: BAD });
    expect((await statusOf(world)).turns[0]).to.include({ goal: 'restore', phase: 'stuck' });
    expect((await world.run({ desired: NEWER })).result).to.equal('changed');
    await expectHolding(world, NEWER);
    expectNothingLeftBehind(world);
    expectSafe(world);
  });

  it('passes over a node that is NotReady whatever it holds, after one try', async () => {
    const world = new World(3);
    await world.misbehave('win-2', { notReadyWhenHolding: '=' });
    await world.clock.advance(1000);
    expect((await world.run()).error?.code).to.equal('halted');
    await lift(world);
    await world.clock.advance(3600_000);
    expect((await world.run()).hosts[1].error?.code).to.equal('node-not-ready');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-2', 'win-2', 'win-1', 'win-3']);
  });

  it("leaves another inventory's halt in place", async () => {
    const world = new World(2);
    await world.run({ desired: BAD });
    const { lifted, warnings } = await lift(world, {
      inventory: { path: 'b.yaml', hosts: ['win-2'] },
    });
    expect([lifted.length, warnings.length]).to.deep.equal([0, 1]);
    expect((await statusOf(world)).halts).to.have.length(1);
  });
});
