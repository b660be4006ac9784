import { expect } from 'chai';
import { resume } from '../../src/commands/resume/resume.js';
import { addHalt, haltsIn } from '../../src/state/halts.js';
import { stateIn } from '../../src/state/notes.js';
import { lift, startHalt, statusOf } from './admin.js';
import { killedAt } from './faults.js';
import { expectHolding, expectNothingLeftBehind } from './invariants.js';
import type { ProcessOptions } from './process.js';
import { during, quickly, quickWorld, statuses, textOf } from './scenes.js';
import { BAD, GOOD, LOCK_MS, NEWER, NO_PROXY_AT_ALL } from './settings.js';
import { LEASE } from './world.js';

const A = { inventory: { path: 'a.yaml', hosts: ['win-1', 'win-2'] } };
const B = { inventory: { path: 'b.yaml', hosts: ['win-3'] } };

describe('a halt', () => {
  const trials: Record<string, ProcessOptions> = {
    'that is declined': { confirm: async () => false },
    'with --max-restarts 0': { maxRestarts: 0 },
    'that goes through': {},
  };
  for (const [how, options] of Object.entries(trials)) {
    it(`outlasts a sync of other settings ${how}`, async () => {
      const world = quickWorld(2);
      await world.run();
      await world.run({ command: 'rollback' });
      await world.run({ desired: NEWER, ...options });
      world.log.length = 0;
      expect((await world.run()).error?.code).to.equal('halted');
      expect(world.hostsThat('cordon')).to.deep.equal([]);
    });
  }

  it('lets a source that flips between a good and a bad value cost one node, once', async () => {
    const world = quickWorld(2);
    await world.run();
    world.log.length = 0;
    for (const desired of [BAD, GOOD, BAD, GOOD, BAD]) await world.run({ desired });
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-1']);
  });

  it('stops every inventory that wants its revision, and stays when another inventory resumes', async () => {
    const world = quickWorld(3);
    await world.run({ desired: BAD, ...A });
    expect((await lift(world, B)).lifted).to.deep.equal([]);
    expect((await world.run({ desired: BAD, ...B })).error?.code).to.equal('halted');
    expect((await lift(world, A)).lifted).to.have.length(1);
  });

  it("of one inventory's rollback stays when another rolls back and resumes", async () => {
    const world = quickWorld(3);
    for (const command of ['sync', 'rollback'] as const) {
      for (const each of [A, B]) await world.run({ command, ...each });
    }
    await lift(world, B);
    expect((await world.run(A)).error?.code).to.equal('halted');
  });

  it('is lifted by any inventory once its host is no Node, and by --all', async () => {
    for (const all of [false, true]) {
      const world = quickWorld(3);
      await world.run({ desired: BAD, ...A });
      if (!all) world.api('DELETE', '/api/v1/nodes/win-1');
      const { run } = world.start(B);
      expect(
        (await world.clock.run(resume(run, all ? 'all' : run.allHosts))).lifted,
      ).to.have.length(1);
    }
  });

  it("leaves a host's count of restarts alone when another inventory resumes", async () => {
    const world = quickWorld(3);
    const revertAndSync = async () => {
      await world.host('win-1').setMachineVariable('NO_PROXY', 'policy.example');
      return (await world.run({ ...A, limit: ['win-1'] })).hosts[0].error?.code;
    };
    for (let run = 0; run < 3; run++) await revertAndSync();
    await lift(world, B);
    expect(await revertAndSync()).to.equal('keeps-reverting');
    await lift(world, A);
    expect(await revertAndSync()).to.equal(undefined);
  });

  it('fails status only while it applies, and is listed all the same', async () => {
    const world = quickWorld(2);
    await world.run({ desired: BAD });
    expect((await statusOf(world, BAD)).result).to.equal('failed');
    const reverted = await statusOf(world, NO_PROXY_AT_ALL);
    expect(reverted.result).to.equal('in-sync');
    expect(textOf(reverted)).to.match(/Halts of other settings\n.*win-1/);
  });

  it('is named by diff, which then promises no restart', async () => {
    const world = quickWorld(2);
    await world.run({ desired: BAD });
    const diff = await world.run({ command: 'diff', desired: BAD });
    expect(diff).to.include({ result: 'drift', halted: true });
    expect(textOf(diff))
      .to.include('These settings are halted')
      .and.not.match(/will restart(:| \d)/i);
  });

  it('is kept among the latest 20, but that of wproxy halt for good', async () => {
    const world = quickWorld(1);
    const { lock } = world.start().run;
    await world.clock.run(startHalt(world));
    for (let n = 1; n <= 25; n++) {
      await world.clock.run(
        addHalt(lock, [{ name: `r${n}`, hash: `r${n}` }], { host: 'win-1', cause: '', since: '' }),
      );
    }
    const [first, second, ...rest] = haltsIn(stateIn((await world.clock.run(lock.read())).notes));
    expect([first.by, second.revisions, rest.length]).to.deep.equal(['halt', ['r6'], 19]);
  });

  it('is not made for a node that was NotReady before, once others run the revision', async () => {
    const world = quickWorld(3);
    await world.run({ limit: ['win-1'] });
    await quickly(world, 'win-2', { notReadyWhenHolding: '=' });
    // Until it has been down for an hour, it takes up the budget.
    await world.clock.advance(2 * 3600_000);
    const result = await world.run();
    expect(statuses(result)).to.deep.equal(['in-sync', 'failed', 'changed']);
    expect(result).to.include({ halted: false }).and.not.have.property('error');
    expect(result.hosts[1].restored).to.equal(true);
    await world.run();
    expect(world.hostsThat('shutdown')).to.deep.equal(['win-1', 'win-2', 'win-2', 'win-3']);
    expectNothingLeftBehind(world);
  });
});

describe('wproxy halt', () => {
  it('lets a run finish the node in progress, and stops every revision until resume', async () => {
    const world = quickWorld(3);
    let halting: ReturnType<typeof startHalt> | undefined;
    const result = await world.run(
      during('win-1 write', () => (halting = startHalt(world, { reason: 'pulls fail' }))),
    );
    expect((await halting)?.lock?.identity).to.equal('run-1');
    expect(statuses(result)).to.deep.equal(['changed', 'drift', 'drift']);
    expect(result.error?.message).to.include('Halted by run-2: pulls fail');
    expect((await world.run({ desired: NEWER })).error?.code).to.equal('halted');
    expectNothingLeftBehind(world);

    await lift(world);
    expect((await world.run()).result).to.equal('changed');
  });

  it('returns with --wait only once that run has ended', async () => {
    const world = quickWorld(2, { settleMs: 20_000 });
    const running = world.start();
    void running.ended;
    await world.clock.advance(8000);
    await world.clock.run(startHalt(world, { waitMs: 60_000 }));
    expect(running.result?.error?.code).to.equal('halted');
    expect(world.hostsThat('uncordon')).to.deep.equal(['win-1']);
  });

  it('gives up waiting after its time', async () => {
    const world = quickWorld(1, { settleMs: 30_000 });
    const running = world.start().ended;
    await world.clock.advance(8000);
    const waiting = startHalt(world, { waitMs: 1000 }).catch((error) => error.code);
    expect(await world.clock.run(waiting)).to.equal('lock-held');
    await world.clock.run(running);
  });

  it('stops a rollback that is still finishing an open turn', async () => {
    const world = quickWorld(2);
    await world.attempt(killedAt('wait', 'win-2'));
    const onEvent: ProcessOptions['onEvent'] = (event) =>
      void (event.type === 'step' && event.step === 'verify' && startHalt(world));
    expect((await world.run({ command: 'rollback', onEvent })).error?.code).to.equal('halted');
    await expectHolding(world, GOOD);
  });

  it('gives the remedy after a later rollback, since other settings would not lift it', async () => {
    const world = quickWorld(1);
    await world.run();
    await world.clock.run(startHalt(world));
    await world.run({ command: 'rollback' });
    for (const result of [await statusOf(world), await world.run()]) {
      expect(textOf(result)).to.include('Run wproxy resume').and.not.include('Change the desired');
    }
  });

  it('does not keep a rollback from starting, but stops one that is under way', async () => {
    const world = quickWorld(2);
    await world.run();
    await world.clock.run(startHalt(world));
    const stopped = await world.run({
      command: 'rollback',
      ...during('win-1 write', () => startHalt(world)),
    });
    expect(statuses(stopped)).to.deep.equal(['changed', 'drift']);
    await world.run({ command: 'rollback' });
    await expectHolding(world, NO_PROXY_AT_ALL);
  });
});

describe('two inventories with different values for one node', () => {
  const a = { desired: GOOD, inventory: { path: 'a.yaml', hosts: ['win-1'] } };
  const b = { desired: NEWER, inventory: { path: 'b.yaml', hosts: ['win-1'] } };

  it('are named as a conflict in place of the fourth restart', async () => {
    const world = quickWorld(2);
    const codes = [];
    for (const each of [a, b, a, b, a, b])
      codes.push((await world.run(each)).hosts[0].error?.code ?? 'ok');
    expect(codes.join(' ')).to.equal('ok ok ok inventory-conflict ok inventory-conflict');
    expect(world.hostsThat('shutdown')).to.have.length(3);
  });

  it('are not suspected when one inventory changes its mind as often', async () => {
    const world = quickWorld(1);
    for (const desired of [GOOD, NEWER, GOOD, NEWER, GOOD]) {
      expect((await world.run({ desired })).result).to.equal('changed');
    }
  });
});

describe('wproxy status', () => {
  it("gives a killed holder's last renewal, and how many nodes are done, to do and failed", async () => {
    const world = quickWorld(4);
    await world.attempt(killedAt('gate', 'win-2'));
    await world.clock.advance(2 * LOCK_MS);
    const status = await statusOf(world);
    expect(status.lock).to.include({ identity: 'run-1', lapsed: true });
    expect(status.progress).to.deep.equal({
      goal: 'sync',
      revision: status.revision,
      done: 1,
      toDo: 3,
      failed: 0,
    });
    expect(textOf(status))
      .to.match(/Lapsed: run-1 last renewed it at 2030/)
      .and.not.include('holds the lock');
  });

  it('adds up runs that --limit kept to a part of the fleet', async () => {
    const world = quickWorld(4);
    await world.run({ limit: ['win-1'] });
    await quickly(world, 'win-3', { sshDown: true });
    await world.run({ limit: ['win-2', 'win-3'] });
    expect(textOf(await statusOf(world))).to.include('2 done, 1 to do, 1 failed');
  });
});

describe('a note on the lock that cannot be read', () => {
  for (const note of ['rollouts', 'restarting', 'halted', 'halts', 'progress', 'resumes']) {
    for (const [text, code] of [
      ['{', 'damaged-state'],
      ['{"version":99}', 'newer-format'],
    ]) {
      it(`is ${code} in ${note} for status and sync, before any write`, async () => {
        const world = quickWorld(1);
        await lift(world);
        world.api('PATCH', LEASE, { metadata: { annotations: { [`wproxy/${note}`]: text } } });
        expect(await statusOf(world).catch((error) => error.code)).to.equal(code);
        expect((await world.run()).error?.code).to.equal(code);
        expect(world.host('win-1').writes).to.equal(0);
      });
    }
  }
});
