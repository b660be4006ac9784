import { expect } from 'chai';
import { resume } from '../../src/rollout/resume.js';
import { status } from '../../src/rollout/status.js';
import { killedAfter, killedAt } from './faults.js';
import {
  expectEachRestartedOnce,
  expectHolding,
  expectNothingLeftBehind,
  expectSafe,
} from './invariants.js';
import { BAD, GOOD, NEWER, NO_PROXY_AT_ALL } from './settings.js';
import { LEASE, World } from './world.js';

const lift = (world: World, abandon?: string) =>
  world.clock.run(resume(world.start().run, abandon));
const statusOf = (world: World) => world.clock.run(status(world.start().run));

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
    expect((await statusOf(world)).halts).to.deep.equal([]);
  });

  it('leaves a host that never returns cordoned, and touches no other', async () => {
    const world = new World(3);
    await world.misbehave('win-1', { neverReturns: true });
    expect((await world.run()).hosts[0].error?.code).to.equal('host-not-back');
    expect((await world.run()).error?.code).to.equal('halted');
    expect((await world.run({ desired: NEWER })).result).to.equal('failed');
    await lift(world);
    expect((await world.run()).result).to.equal('failed');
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

  it('goes on without a node that an admin has given up', async () => {
    const world = new World(3);
    await world.misbehave('win-1', { neverReturns: true });
    await world.run();
    expect((await lift(world, 'win-1')).abandoned).to.have.length(1);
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

  it('completes a write that broke off, and can still roll all of it back', async () => {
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

  it('waits out a host that restarts again by itself while it settles', async () => {
    const world = new World(2, { settleMs: 30_000 });
    const { result } = await world.run({
      onEvent: (event) => {
        const settling = event.type === 'step' && event.step === 'settle';
        if (settling && world.hostsThat('shutdown').length === 1)
          void world.host('win-1').restart();
      },
    });
    expect(result).to.equal('changed');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-1', 'win-2']);
    expectSafe(world);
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

  it('rolls back only the hosts that the last change reached, and only once', async () => {
    const world = new World(3);
    await world.run();
    await world.run({ desired: NEWER, maxRestarts: 1 });
    const rollBack = async () => (await world.run({ command: 'rollback', desired: NEWER })).result;
    expect([await rollBack(), await rollBack()]).to.deep.equal(['changed', 'in-sync']);
    expect(world.hostsThat('shutdown').slice(3)).to.deep.equal(['win-1', 'win-1']);
    await expectHolding(world, GOOD);
    expect((await world.run({ desired: NEWER })).error?.code).to.equal('halted');
  });
});

describe('state in format version 1', () => {
  const turn = {
    version: 1,
    host: 'win-1',
    goal: 'sync',
    phase: 'draining',
    owner: 'ops@runner (pid 7, run 0a1b2c3d)',
    since: '2030-01-07T11:00:00.000Z',
    revision: '0123456789ab',
    machine: 'WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001',
    boot: '1',
    staleBootIds: ['1'],
    services: ['kubelet', 'containerd'],
    wasReady: true,
    stoppedServices: [],
    cordoned: true,
    holdsAutoscaler: false,
  };

  function worldWithTurn(text: string) {
    const world = new World(2);
    const annotations = { 'wproxy/turn': text };
    world.patchNode('win-1', { metadata: { annotations }, spec: { unschedulable: true } });
    return world;
  }

  it('opens a turn', async () => {
    const world = worldWithTurn(JSON.stringify(turn));
    expect((await world.run()).result).to.equal('changed');
    expectNothingLeftBehind(world);
  });

  it('opens a halt', async () => {
    const world = new World(1);
    await lift(world);
    const halt = {
      revisions: ['0123456789ab'],
      host: 'win-1',
      cause: 'a cause',
      since: turn.since,
    };
    const annotations = { 'wproxy/halts': JSON.stringify({ version: 1, halts: [halt] }) };
    world.api('PATCH', LEASE, { metadata: { annotations } });
    expect((await statusOf(world)).halts).to.deep.equal([halt]);
  });

  for (const [text, code] of [
    [JSON.stringify({ version: 2 }), 'newer-format'],
    [JSON.stringify({ ...turn, phase: 'resting' }), 'damaged-state'],
    ['{', 'damaged-state'],
  ]) {
    it(`refuses ${text.slice(0, 13)} as ${code}, and touches nothing`, async () => {
      const world = worldWithTurn(text);
      expect((await world.run()).error?.code).to.equal(code);
      expect(world.hosts.map(({ writes }) => writes)).to.deep.equal([0, 0]);
    });
  }
});
