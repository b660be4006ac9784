import { expect } from 'chai';
import { LEDGER } from '../harness/sim/host/machine.js';
import { BUDGETS, budgetFor, podObject, PODS, podStatus } from '../harness/support/workloads.js';
import { statusOf } from './admin.js';
import { atStep, GATEWAY_REPLIES, killedAt } from './faults.js';
import { expectHolding, expectNothingLeftBehind, expectSafe } from './invariants.js';
import type { ProcessOptions } from './process.js';
import { during, quickly, quickWorld, textOf, UNCORDON } from './scenes.js';
import { BAD, GOOD, NO_PROXY_AT_ALL } from './settings.js';
import { World } from './world.js';

describe('a write whose reply is lost, on a host that then reboots by itself', () => {
  function losingReply(world: World): ProcessOptions {
    let lost = false;
    return {
      onCall: ({ name }) => {
        if (name !== 'win-1 write' || lost) return;
        lost = true;
        return { answer: 'reset', delivered: true };
      },
      ...during('win-1 write', () => world.strayReboot('win-1')),
    };
  }

  for (const [seenAs, downtimeMs] of [
    ['wrong-boot', 0],
    ['ssh-unreachable', 7000],
  ] as const) {
    it(`is verified, with no second restart, when the retry meets ${seenAs}`, async () => {
      const world = quickWorld(2);
      await quickly(world, 'win-1', { downtimeMs });
      const result = await world.run(losingReply(world));
      expect(result.hosts[0]).to.include({ status: 'changed', restarts: 0, cameBack: true });
      expect(world.restartedByWproxy()).to.deep.equal(['win-2']);
      await expectHolding(world, GOOD);
    });

    it(`is put back and halted if it is bad, when the retry meets ${seenAs}`, async () => {
      const world = quickWorld(2, { rebootTimeoutMs: 20_000 });
      await quickly(world, 'win-1', { downtimeMs });
      const { hosts } = await world.run({ desired: BAD, ...losingReply(world) });
      expect(hosts[0]).to.containSubset({ restored: true, error: { code: 'node-not-ready' } });
      expect((await world.run({ desired: BAD })).error?.code).to.equal('halted');
      expect(world.restartedByWproxy()).to.deep.equal(['win-1']);
      await expectHolding(world, NO_PROXY_AT_ALL);
      expectNothingLeftBehind(world);
    });
  }
});

describe('a request to restart that gets no connection', () => {
  it('is not counted as a restart', async () => {
    const world = quickWorld(1);
    const isAtRestart = atStep('restart', 'win-1');
    const { hosts } = await world.run({
      onCall({ name }, process) {
        if (!isAtRestart(process)) return;
        if (name === 'win-1 connect') return { answer: 'reset', delivered: false };
        // After so long, the connection of the write is not used again.
        if (name === 'GET /api/v1/nodes/win-1' && !process.hasStalled) process.stall(60_000);
      },
    });
    expect(world.hostsThat('shutdown')).to.deep.equal([]);
    expect(hosts[0]).to.include({ restarted: false, restarts: 0 });
  });
});

describe('a Node that someone uncordons during the write', () => {
  const putToWork = (world: World) => () => {
    world.patchNode('win-1', UNCORDON);
    world.api('POST', PODS, podObject('newcomer'));
  };

  it('of a sync is not restarted, and its write is undone', async () => {
    const world = quickWorld(2);
    const { error } = await world.run(during('win-1 write', putToWork(world)));
    expect(error?.code).to.equal('cordon-lifted');
    expect(world.hostsThat('shutdown')).to.deep.equal([]);
    await expectHolding(world, NO_PROXY_AT_ALL);
    expectNothingLeftBehind(world);
  });

  it('of a restore is drained again before its restart', async () => {
    const world = quickWorld(2);
    const { hosts } = await world.run({
      desired: BAD,
      ...during('win-1 write', putToWork(world), 2),
    });
    expect(hosts[0].restored).to.equal(true);
    expect(world.hostsThat('cordon')).to.deep.equal(['win-1', 'win-1']);
    expect(world.crushedPods).to.deep.equal([]);
    expectNothingLeftBehind(world);
  });
});

describe('a turn that meets something else', () => {
  it('stops when the drain of a restore is blocked, and names the halt and the pod', async () => {
    const world = quickWorld(3, { drainTimeoutMs: 3000 });
    const block = () => {
      world.api('POST', PODS, podObject('guard'));
      world.api('PATCH', `${PODS}/guard/status`, podStatus('Running', true));
      world.api('POST', BUDGETS, budgetFor('guard'));
    };
    world.host('win-1').onPower((up) => up && world.hostsThat('boot').length === 1 && block());
    const { error } = await world.run({ desired: BAD });
    expect(error?.code).to.equal('halted');
    expect(error?.message).to.match(/halted at win-1.*not Ready.*not put back.*default\/guard/);
    expect(world.hostsThat('cordon')).to.deep.equal(['win-1']);

    world.api('DELETE', `${BUDGETS}/guard`);
    expect((await world.run({ desired: BAD })).hosts[0].restored).to.equal(true);
    expectNothingLeftBehind(world);
  });

  for (const [kind, answer] of Object.entries(GATEWAY_REPLIES)) {
    it(`reads a restarting Node again after a gateway's ${kind}`, async () => {
      const world = quickWorld(1);
      let spoilt = 0;
      const { result } = await world.run({
        onCall: ({ name }) => {
          const restarting = world.hostsThat('shutdown').length > 0;
          if (name !== 'GET /api/v1/nodes/win-1' || !restarting || spoilt++ > 0) return;
          return { answer, delivered: false };
        },
      });
      expect([result, spoilt > 1]).to.deep.equal(['changed', true]);
      expect((await statusOf(world)).halts).to.deep.equal([]);
    });
  }

  it('does not blame the node for a read of it that hangs until the deadline', async () => {
    const world = quickWorld(1, { rebootTimeoutMs: 5000 });
    let settling = false;
    const { error } = await world.run({
      onEvent: (event) => void (event.type === 'step' && (settling = event.step === 'settle')),
      onCall: ({ name }) =>
        settling && name === 'GET /api/v1/nodes/win-1'
          ? { answer: 'silence', delivered: false }
          : undefined,
    });
    expect(error?.code).to.equal('api-unavailable');
    expect((await world.run()).result).to.equal('changed');
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1']);
  });

  for (const killed of [false, true]) {
    it(`follows the Node to a new address${killed ? ', also in the next run' : ''}`, async () => {
      const world = quickWorld(2);
      const host = world.host('win-1');
      const known = host.address;
      host.onPower((up) => up || (host.address = '127.0.9.9'));
      if (killed) await world.attempt(killedAt('wait', 'win-1'));
      await world.clock.advance(killed ? 5000 : 0);
      const process = world.start({ limit: ['win-2'].concat(killed ? [] : 'win-1') });
      expect((await world.clock.run(process.ended))?.result).to.equal('changed');
      expect(process.dialled.findLast(({ address }) => address === '127.0.9.9')).to.include({
        hostKeyAlias: known,
        hostKeyChecking: 'strict',
      });
      expectNothingLeftBehind(world);
    });
  }

  it("does not blame Antrea's cleanup when the node reboots once more while it settles", async () => {
    const world = quickWorld(1, { settleMs: 5000 });
    const { warnings } = await world.run({
      onEvent: (event) => {
        const settling = event.type === 'step' && event.step === 'settle';
        if (settling && world.hostsThat('boot').length === 1) world.strayReboot('win-1');
      },
    });
    expect(world.hostsThat('antrea-cleanup')).to.have.length(2);
    expect(warnings.join()).not.to.include('cleanup');
  });

  it('releases and halts a node on which policy sets a third value, and names the variable', async () => {
    const world = quickWorld(2);
    await quickly(world, 'win-1', { policyAtBoot: { NO_PROXY: 'policy.example' } });
    const { error, warnings } = await world.run();
    expect(error).to.include({ code: 'halted' });
    expect(error?.message).to.include('NO_PROXY');
    expect(warnings.join()).to.match(/only partly put back.*NO_PROXY/);
    expectNothingLeftBehind(world);
  });

  it('cuts a refusal of 300 KB, undoes the write and stores the halt', async () => {
    const world = quickWorld(2);
    world.host('win-1').refuseNext('restart', 'restart-refused', 'x'.repeat(300_000));
    expect(JSON.stringify(await world.run())).to.have.length.below(10_000);
    expect((await statusOf(world)).halts[0].cause).to.have.length(500);
    await expectHolding(world, NO_PROXY_AT_ALL);
    expectNothingLeftBehind(world);
  });

  it('says at once that the ledger was zeroed during the restart', async () => {
    const world = new World(2);
    const host = world.host('win-1');
    host.onPower((up) => up || host.machine.setFile(LEDGER, Buffer.alloc(900)));
    expect((await world.run()).hosts[0].error?.code).to.equal('ledger-damaged');
    expect(world.clock.now()).to.be.below(60_000);
    expect((await world.run()).hosts[0].error?.code).to.equal('ledger-damaged');
    expectSafe(world);
  });

  it('stops at once when asked to while a host is silent', async () => {
    for (const [call, nth] of [
      ['win-2 observe', 1],
      ['win-2 probe', 1],
      ['win-1 observe', 3],
    ] as const) {
      const world = quickWorld(2);
      let [seen, askedAt] = [0, Infinity];
      const { deferred } = await world.run({
        onCall: ({ name }, process) => {
          if (name !== call || ++seen < nth) return;
          askedAt = world.clock.now();
          process.interrupt();
          return { answer: 'silence', delivered: false };
        },
      });
      expect(deferred?.code, call).to.equal('interrupted');
      expect(world.clock.now() - askedAt, call).to.be.within(0, 100);
    }
  });
});

describe('what a run says that it did', () => {
  it('counts both restarts of a node that was put back', async () => {
    const result = await quickWorld(2).run({ desired: BAD });
    expect(result.hosts[0]).to.include({ restarted: true, restarts: 2 });
    expect(textOf(result)).to.include('Restarted 2 times').and.include('with 2 restarts in all');
  });

  it('says that a stuck node came back', async () => {
    const world = quickWorld(1);
    await quickly(world, 'win-1', { neverReturns: true });
    await world.run();
    await quickly(world, 'win-1');
    await world.clock.advance(1000);
    expect(textOf(await world.run()))
      .to.include('Came back from a restart')
      .and.not.include('without a restart');
  });

  it('shows a node that another run is restarting as such, and by whom', async () => {
    const world = new World(2);
    const first = world.start().ended;
    await world.clock.advance(20_000);
    const diff = await world.run({ command: 'diff' });
    expect(diff.hosts[0].status).to.equal('deferred');
    expect(diff.hosts[0].deferred?.message).to.match(/^Restarting.*run-1/);
    await world.clock.run(first);
  });
});
