import { expect } from 'chai';
import type { HookName } from '../../src/inventory/types.js';
import type { Hooks } from '../../src/rollout/gates/hooks.js';
import { WproxyError } from '../../src/support/errors.js';
import { startHalt } from './admin.js';
import { killedAt } from './faults.js';
import { expectHolding, expectNothingLeftBehind, expectSafe } from './invariants.js';
import { BAD, GOOD, NO_PROXY_AT_ALL } from './settings.js';
import { World } from './world.js';

/** Gets `beforeNode win-1`, and says how the hook fails. */
type Script = (call: string, signal: AbortSignal) => Promise<string | void> | string | void;

function scripted(script: Script = () => undefined) {
  const calls: string[] = [];
  const hooks: Hooks = {
    has: () => true,
    check: async () => undefined,
    async run(name: HookName, { host }, signal) {
      calls.push(`${name} ${host}`);
      return (await script(`${name} ${host}`, signal)) ?? null;
    },
  };
  return { hooks, calls };
}

const failing = (call: string) => scripted((each) => (each === call ? 'It failed' : undefined));

describe('hooks', () => {
  it('run once for each node: before its cordon, and between its boot and its uncordon', async () => {
    const world = new World(2);
    const seen: string[] = [];
    const { hooks } = scripted((call) => {
      seen.push(`${call}: cordoned [${world.cordoned()}], booted [${world.hostsThat('boot')}]`);
    });
    expect((await world.run({ hooks })).result).to.equal('changed');
    expect(seen).to.eql([
      'beforeNode win-1: cordoned [], booted []',
      'afterNode win-1: cordoned [win-1], booted [win-1]',
      'beforeNode win-2: cordoned [], booted [win-1]',
      'afterNode win-2: cordoned [win-2], booted [win-1,win-2]',
    ]);
    expect((await world.run({ hooks })).result).to.equal('in-sync');
    expect(seen).to.have.length(4);
  });

  it('defer the run when beforeNode fails, and halt nothing', async () => {
    const world = new World(3);
    const { result, deferred, hosts } = await world.run(failing('beforeNode win-2'));
    expect([result, deferred?.code]).to.eql(['deferred', 'before-node-failed']);
    expect(hosts.map(({ status }) => status)).to.eql(['changed', 'deferred', 'deferred']);
    expect(world.hostsThat('cordon')).to.eql(['win-1']);
    expect((await world.run(scripted())).result).to.equal('changed');
  });

  it('are not asked about a node that another gate holds back', async () => {
    const { hooks, calls } = scripted();
    await new World(2, { minAvailable: { count: 2 } }).run({ hooks });
    expect(calls).to.eql([]);
  });

  it('have the gates asked again after a slow beforeNode', async () => {
    const changes: Record<string, (world: World) => unknown> = {
      'min-available': (world) => world.patchNode('win-2', { spec: { unschedulable: true } }),
      halted: (world) => startHalt(world),
    };
    for (const [code, change] of Object.entries(changes)) {
      const world = new World(2);
      const { hooks } = scripted(async () => {
        await change(world);
        await world.clock.sleep(60_000);
      });
      const { error, hosts } = await world.run({ hooks, limit: ['win-1'] });
      expect((error ?? hosts[0].deferred)?.code).to.equal(code);
      expect(world.hostsThat('shutdown')).to.eql([]);
    }
  });

  it('put the node back and halt when afterNode fails, and stay out of the restore', async () => {
    const world = new World(2);
    const { hooks, calls } = failing('afterNode win-1');
    const { error, hosts } = await world.run({ hooks });
    expect(error?.code).to.equal('halted');
    expect(hosts[0].error).to.include({ code: 'after-node-failed', step: 'verify' });
    expect(hosts[0].restored).to.equal(true);
    expect(calls).to.eql(['beforeNode win-1', 'afterNode win-1']);
    await expectHolding(world, NO_PROXY_AT_ALL);
    expectSafe(world);
    expectNothingLeftBehind(world);
  });

  it('run afterNode in a turn that a later run takes over', async () => {
    const world = new World(2);
    expect(await world.attempt(killedAt('wait', 'win-1'))).to.equal(null);
    const { hooks, calls } = failing('afterNode win-1');
    expect((await world.run({ hooks })).error?.code).to.equal('halted');
    expect(calls).to.eql(['afterNode win-1']);
    await expectHolding(world, NO_PROXY_AT_ALL);
    expectNothingLeftBehind(world);
  });

  it('skip afterNode for a node that fails its own verification', async () => {
    const { hooks, calls } = scripted();
    await new World(2).run({ hooks, desired: BAD, minSleepMs: 20_000 });
    expect(calls).to.eql(['beforeNode win-1']);
  });

  it('cannot hold up a rollback, even when they are missing', async () => {
    const world = new World(2);
    await world.run();
    const { hooks, calls } = scripted(() => 'It failed');
    hooks.check = () => Promise.reject(new WproxyError('hook-missing', 'Missing', ''));
    expect((await world.run({ hooks, command: 'rollback' })).result).to.equal('changed');
    expect(calls).to.eql([]);
    await expectHolding(world, NO_PROXY_AT_ALL);
  });

  for (const [hook, done] of [
    ['beforeNode', []],
    ['afterNode', ['win-1']],
  ] as const) {
    it(`finish ${done.length} nodes at a Ctrl-C during ${hook}`, async () => {
      const world = new World(2);
      const { hooks } = scripted((call, signal) => {
        if (call.startsWith(hook)) world.processes[0].interrupt();
        return world.clock.sleep(60_000, signal);
      });
      expect((await world.run({ hooks })).deferred?.code).to.equal('interrupted');
      expect(world.hostsThat('shutdown')).to.eql(done);
      expectNothingLeftBehind(world);
    });
  }
});

describe('window.exceptUnavailable', () => {
  const NEVER = { days: [], start: 0, end: 1, timeZone: 'UTC' };

  async function withNotReady(exceptUnavailable: boolean) {
    const world = new World(3, { window: { ...NEVER, exceptUnavailable } });
    // Registering the shutdown script does not wait for the window.
    const antrea = { ...world.inventory.antrea, cleanup: 'off' } as const;
    world.inventory = { ...world.inventory, antrea };
    await world.host('win-3').setMachineVariable('HTTPS_PROXY', 'http://bad.example:3128');
    await world.clock.run(world.host('win-3').restart());
    await world.clock.advance(1000);
    world.log.length = world.crushedPods.length = 0;
    return world;
  }

  async function expectNoWrite(world: World) {
    const cron = world.start();
    expect((await world.clock.run(cron.ended))?.deferred?.code).to.equal('outside-window');
    expect(cron.sent.filter(({ method }) => method !== 'GET')).to.eql([]);
    expect(cron.calls.filter(({ name }) => / (write|restart)$/.test(name))).to.eql([]);
  }

  it('lets only the NotReady node go, also past a cordoned one, and then writes nothing', async () => {
    const world = await withNotReady(true);
    world.patchNode('win-1', { spec: { unschedulable: true } });
    const { deferred, hosts } = await world.run();
    expect(deferred?.code).to.equal('outside-window');
    expect(hosts.map(({ status }) => status)).to.eql(['deferred', 'deferred', 'changed']);
    expect(world.hostsThat('shutdown')).to.eql(['win-3']);
    await expectHolding(world, GOOD, [world.host('win-3')]);
    await expectNoWrite(world);
  });

  it('keeps a node waiting that has turned Ready since the plan', async () => {
    const world = await withNotReady(true);
    const confirm = async () => {
      await world.host('win-3').misbehave({});
      await world.clock.sleep(20_000);
      return true;
    };
    expect((await world.run({ confirm })).deferred?.code).to.equal('outside-window');
    expect(world.hostsThat('shutdown')).to.eql([]);
  });

  it('is off unless it is asked for', async () => expectNoWrite(await withNotReady(false)));
});
