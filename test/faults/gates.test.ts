import { expect } from 'chai';
import {
  BUDGETS,
  budgetFor,
  EMPTY_DIR,
  ownedBy,
  podObject,
  PODS,
} from '../harness/support/workloads.js';
import { atStep, killedAt, suffering } from './faults.js';
import { expectHolding, expectNothingLeftBehind, expectSafe } from './invariants.js';
import { GOOD, NEWER } from './settings.js';
import { World } from './world.js';

const annotate = (annotations: object) => ({ metadata: { annotations } });
const CORDON = { spec: { unschedulable: true } };
const statuses = ({ hosts }: { hosts: readonly { status: string }[] }) =>
  hosts.map(({ status }) => status);

describe('the gates before each node', () => {
  it('never takes down the last available node, but repairs the unavailable ones', async () => {
    const world = new World(2);
    world.patchNode('win-2', CORDON);
    const { result, hosts } = await world.run();
    expect(result).to.equal('deferred');
    expect(hosts[0].deferred?.code).to.equal('min-available');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-2']);
    expectNothingLeftBehind(world, { cordonedByAdmin: ['win-2'] });
  });

  it('restarts a fleet of one', async () => {
    const world = new World(1);
    expect((await world.run()).result).to.equal('changed');
    await expectHolding(world, GOOD);
  });

  for (const [minAvailable, restarts] of [
    [{ count: 2 }, 3],
    [{ count: 3 }, 0],
    [{ percent: 66 }, 3],
    [{ percent: 67 }, 0],
  ] as const) {
    it(`restarts ${restarts} of 3 with minAvailable ${JSON.stringify(minAvailable)}`, async () => {
      const world = new World(3, { minAvailable });
      await world.run();
      expect(world.hostsThat('shutdown')).to.have.length(restarts);
    });
  }

  it('starts with a node that its stale proxy keeps NotReady', async () => {
    const world = new World(3);
    await world.host('win-3').setMachineVariable('HTTPS_PROXY', 'http://bad.example:3128');
    await world.clock.run(world.host('win-3').restart());
    await world.clock.advance(1000);
    world.log.length = world.crushedPods.length = 0;
    expect((await world.run()).result).to.equal('changed');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-3', 'win-1', 'win-2']);
  });

  it('stops when the window closes, and carries on when it opens again', async () => {
    const noon = 12 * 60;
    const window = { days: [1, 2], start: noon, end: noon + 1, timeZone: 'UTC' };
    const world = new World(3, { window });
    const first = await world.run();
    expect(first.deferred?.code).to.equal('outside-window');
    expect(statuses(first)).to.deep.equal(['changed', 'changed', 'deferred']);

    const outside = world.start();
    await world.clock.run(outside.ended);
    expect(outside.sent.filter(({ method }) => method !== 'GET')).to.deep.equal([]);

    await world.clock.advance(24 * 3600_000 - world.clock.now());
    expect(statuses(await world.run())).to.deep.equal(['in-sync', 'in-sync', 'changed']);
  });

  it('stops at the restart limit, and is done when the limit is just enough', async () => {
    const world = new World(3);
    const { deferred, hosts } = await world.run({ maxRestarts: 0 });
    expect(deferred?.code).to.equal('restart-limit');
    expect(hosts[2].changes.map(({ kind }) => kind)).to.deep.equal(['env', 'env', 'env']);
    expect(await world.host('win-3').shutdownScripts()).to.have.length(1);
    expect((await world.run({ maxRestarts: 2 })).deferred?.code).to.equal('restart-limit');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-2']);
    expect((await world.run({ maxRestarts: 1 })).result).to.equal('changed');
  });

  it('leaves an excluded node alone, even one excluded midway or switched off', async () => {
    const world = new World(4);
    const exclude = (name: string) => world.patchNode(name, annotate({ 'wproxy/exclude': 'true' }));
    exclude('win-2');
    exclude('win-3');
    await world.misbehave('win-3', { sshDown: true });
    const result = await world.run({
      onEvent: (event) => event.type === 'turn-ended' && exclude('win-4'),
    });
    expect(statuses(result)).to.deep.equal(['changed', 'deferred', 'deferred', 'deferred']);
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1']);
    expect(world.host('win-2').writes).to.equal(0);
  });

  it('passes over a node whose pods block a drain, without a cordon', async () => {
    const world = new World(3);
    world.api('POST', PODS, podObject('cache', ownedBy(), EMPTY_DIR));
    const diff = await world.run({ command: 'diff' });
    expect(diff.hosts[0].blockers.map(({ pod }) => pod)).to.deep.equal(['default/cache']);

    const result = await world.run();
    expect(statuses(result)).to.deep.equal(['failed', 'changed', 'changed']);
    expect(result.hosts[0].error).to.include({ step: 'gate', code: 'drain-blocked' });
    expect(world.hostsThat('cordon')).to.deep.equal(['win-2', 'win-3']);
  });

  it('lifts its cordon and writes nothing when a drain times out, then goes on', async () => {
    const world = new World(3);
    world.api('POST', PODS, podObject('guard'));
    const result = await world.run({
      onEvent: (event) => {
        if (event.type !== 'step' || event.step !== 'cordon' || event.turn.index !== 1) return;
        world.api('POST', BUDGETS, budgetFor('guard'));
      },
    });
    expect(result.hosts[0].error).to.include({ step: 'drain', code: 'drain-timeout' });
    expect(result.hosts[0].error?.message).to.match(/default\/guard.*budget guard/);
    expect(await world.host('win-1').machineVariables()).not.to.have.property('HTTP_PROXY');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-2', 'win-3']);
    expectNothingLeftBehind(world);
  });

  it('does not restart a node that someone uncordoned during its drain', async () => {
    const world = new World(2);
    const result = await world.run({
      onEvent: (event) =>
        event.type === 'step-detail' &&
        world.patchNode('win-1', { spec: { unschedulable: false } }),
    });
    expect(result.error?.code).to.equal('cordon-lifted');
    expect(world.hostsThat('shutdown')).to.deep.equal([]);
    expectNothingLeftBehind(world);
  });

  it('refuses a Ready Node that is on another boot than its host', async () => {
    const world = new World(2);
    world.api('PATCH', '/api/v1/nodes/win-1/status', { status: { nodeInfo: { bootID: '77' } } });
    expect((await world.run()).hosts[0].error?.code).to.equal('boot-mismatch');
    expect(world.hostsThat('cordon')).to.deep.equal(['win-2']);
  });

  it('rolls no further once the source has changed', async () => {
    const world = new World(3);
    const latest = () => (world.hostsThat('shutdown').length > 0 ? NEWER : GOOD);
    expect((await world.run({ latest })).deferred?.code).to.equal('superseded');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1']);
  });

  it('writes nothing when the question is answered with no', async () => {
    const world = new World(3);
    const questions: string[] = [];
    const process = world.start({ confirm: async (question) => !questions.push(question) });
    expect((await world.clock.run(process.ended))?.deferred?.code).to.equal('declined');
    expect(questions).to.deep.equal(['Change 3 hosts and restart 3, one at a time?']);
    expect(process.sent.filter(({ method }) => method !== 'GET')).to.deep.equal([]);
    expect(world.hosts.map(({ writes }) => writes)).to.deep.equal([0, 0, 0]);
  });

  it('asks about no more restarts than the limit allows', async () => {
    let asked = '';
    await new World(3).run({ maxRestarts: 1, confirm: async (question) => !(asked = question) });
    expect(asked).to.equal('Change 3 hosts, restarting at most 1 in this run?');
  });

  it('stops a drain when interrupted, but finishes a node that is past it', async () => {
    for (const [step, restarted] of [
      ['drain', []],
      ['write', ['win-1']],
    ] as const) {
      const world = new World(3);
      const strike = suffering({
        fault: 'interrupted',
        delivered: false,
        when: atStep(step, 'win-1'),
      });
      expect((await world.run(strike.options)).deferred?.code).to.equal('interrupted');
      expect(world.hostsThat('shutdown')).to.deep.equal(restarted);
      expectNothingLeftBehind(world);
    }
  });

  it("keeps an admin's cordon through a killed run", async () => {
    const world = new World(3);
    world.patchNode('win-2', CORDON);
    await world.attempt(killedAt('wait', 'win-2'));
    await world.run();
    expectSafe(world, { cordonedByAdmin: ['win-2'] });
    expectNothingLeftBehind(world, { cordonedByAdmin: ['win-2'] });
    await expectHolding(world, GOOD);
  });
});
