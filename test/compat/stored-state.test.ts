import { expect } from 'chai';
import { combineDesired, type Desired } from '../../src/plan/desired.js';
import { historyOf, lift, statusOf } from '../faults/admin.js';
import { expectHolding, expectNothingLeftBehind, expectSafe } from '../faults/invariants.js';
import { BAD, GOOD, NEWER, NO_PROXY_AT_ALL, WITH_CA, WITH_OTHER_CA } from '../faults/settings.js';
import type { World } from '../faults/world.js';
import { SECOND_CA } from '../harness/support/certificates.js';
import { annotateLease, recordedWorld, RELEASES } from './recorded.js';

const ROLLBACK = { command: 'rollback', desired: NEWER } as const;

function expectEnded(world: World, restarted: string[]) {
  expect(world.hostsThat('shutdown'), 'restarted').to.deep.equal(restarted);
  expectSafe(world);
  expectNothingLeftBehind(world);
}

async function expectRolledBack(world: World, from: Desired, to: Desired) {
  const { result } = await world.run({ command: 'rollback', desired: from });
  expect(result).to.be.oneOf(['changed', 'in-sync']);
  expect((await world.run({ desired: from })).error?.code).to.equal('halted');
  await expectHolding(world, to);
  expectNothingLeftBehind(world);
}

async function expectTriedAgain(world: World) {
  for (const { name } of world.hosts) {
    await world.misbehave(name, { notReadyWhenHolding: undefined });
  }
  expect((await world.run({ desired: BAD })).result).to.equal('changed');
  await expectHolding(world, BAD);
}

for (const release of RELEASES) {
  const open = (name: string) => recordedWorld(`${release}/${name}`);

  // `restarted` is the phase `restarting` once the host has booted. The host of a stuck turn is back.
  describe(`a turn that ${release} left open`, () => {
    const RESTARTS = {
      draining: ['win-1'],
      writing: ['win-1'],
      restarting: ['win-1'],
      restarted: [],
      stuck: [],
    };

    for (const [moment, restarts] of Object.entries(RESTARTS)) {
      it(`sync, ${moment}: is finished`, async () => {
        const world = await open(`sync-${moment}`);
        const { result, error } = await world.run();
        // The run that gave up on the turn also halted the rollout.
        if (moment === 'stuck') {
          expect(error?.code).to.equal('halted');
          await expectHolding(world, GOOD, [world.host('win-1')]);
          return expectEnded(world, []);
        }
        expect(result).to.equal('changed');
        await expectHolding(world, GOOD);
        expectEnded(world, [...restarts, 'win-2']);
      });

      it(`sync, ${moment}: is rolled back once it is finished`, async () => {
        const world = await open(`sync-${moment}`);
        await world.run();
        await expectRolledBack(world, GOOD, NO_PROXY_AT_ALL);
      });

      it(`rollback, ${moment}: is finished, and the halt stands`, async () => {
        const world = await open(`rollback-${moment}`);
        expect((await world.run(ROLLBACK)).result).to.equal('changed');
        expect((await world.run({ desired: NEWER })).error?.code).to.equal('halted');
        await expectHolding(world, GOOD);
        expectEnded(world, [...restarts, 'win-2']);
      });

      // A restore begins in the phase `writing`.
      if (moment === 'draining') continue;

      it(`restore, ${moment}: is finished, and the halt stands`, async () => {
        const world = await open(`restore-${moment}`);
        expect((await world.run({ desired: BAD })).error?.code).to.equal('halted');
        await expectHolding(world, NO_PROXY_AT_ALL);
        expectEnded(world, restarts);
      });
    }

    for (const moment of ['writing', 'restarting', 'restarted', 'stuck']) {
      it(`sync, ${moment}: is rolled back at once`, async () => {
        await expectRolledBack(await open(`sync-${moment}`), GOOD, NO_PROXY_AT_ALL);
      });
    }

    it('halts the rollout if its Node was deleted during the restart', async () => {
      const world = await open('sync-restarted');
      world.api('DELETE', '/api/v1/nodes/win-1');
      const { error } = await world.run({ limit: ['win-2'] });
      expect(error?.code).to.equal('halted');
      expect(error?.message).to.include('win-1');
      expect(world.hostsThat('shutdown')).to.deep.equal([]);
    });
  });

  describe(`the Lease that ${release} left`, () => {
    it('keeps halted settings out, with their cause, and lets others in', async () => {
      const world = await open('halted');
      const { error } = await world.run({ desired: BAD });
      expect(error?.code).to.equal('halted');
      expect(error?.message).to.include('win-1').and.to.include('The Node is not Ready 1m after');
      expectEnded(world, []);

      expect((await world.run()).result).to.equal('changed');
      await expectHolding(world, GOOD);
    });

    it('has its halt shown by status, and lifted by resume', async () => {
      const world = await open('halted');
      const { result, halts } = await statusOf(world, BAD);
      expect(result).to.equal('failed');
      expect(halts)
        .to.have.length(1)
        .and.to.containSubset([{ host: 'win-1' }]);
      expect((await lift(world)).lifted).to.have.length(1);
      await expectTriedAgain(world);
    });

    it('lets settings be tried again after resume', async () => {
      await expectTriedAgain(await open('resumed'));
    });

    it('keeps out what was rolled back', async () => {
      const world = await open('rolled-back');
      expect((await world.run({ desired: NEWER })).error?.code).to.equal('halted');
      await expectHolding(world, GOOD);
      expectEnded(world, []);
    });

    it('gives a second rollback nothing to do', async () => {
      const world = await open('rolled-back');
      expect((await world.run(ROLLBACK)).result).to.equal('in-sync');
      await expectHolding(world, GOOD);
      expectEnded(world, []);
    });

    it("is not taken before its holder's time is up", async () => {
      const world = await open('sync-draining');
      const started = world.clock.date().getTime();
      await world.run();
      const shutdown = world.log.find(({ event }) => event === 'shutdown');
      expect(shutdown!.at - started).to.be.at.least(30_000);
    });
  });

  describe(`the ledger that ${release} left`, () => {
    const env = [
      { name: 'SITE', value: 'ams', secret: false },
      { name: 'LICENCE', value: 'k-1', secret: true },
    ];
    const desired = combineDesired(
      { env, serviceOverrides: 'align' },
      { ...GOOD.proxy, certificates: [SECOND_CA] },
    );

    async function expectAsBefore(world: World) {
      for (const host of world.hosts) {
        const held = await host.serviceEnvironment('kubelet');
        expect(held).to.include({ SITE: 'before' }).and.not.to.have.property('LICENCE');
        expect(await host.rootCertificates()).to.deep.equal([]);
      }
    }

    it('gives a sync of the same settings nothing to write', async () => {
      const world = await open('rolled-out');
      expect((await world.run({ desired })).result).to.equal('in-sync');
      expect(world.hosts.map(({ writes }) => writes)).to.deep.equal([0, 0]);
    });

    it('says what wproxy added, and so takes away again, and what was secret', async () => {
      const world = await open('rolled-out');
      const result = await world.run();
      expect(result.result).to.equal('changed');
      expect(JSON.stringify(result)).to.include('LICENCE').and.not.to.include('k-1');
      await expectAsBefore(world);
    });

    it('has all that a rollback needs', async () => {
      const world = await open('rolled-out');
      expect((await world.run({ command: 'rollback', desired })).result).to.equal('changed');
      await expectAsBefore(world);
      for (const host of world.hosts) {
        expect(await host.machineVariables()).not.to.have.any.keys('HTTP_PROXY', 'NO_PROXY');
        expect(await host.serviceOverride('containerd', 'Environment')).to.deep.equal([
          'HTTP_PROXY=http://own.example:8080',
        ]);
      }
    });
  });
}

describe('the unfinished work of 41f1955', () => {
  it('a wave with three open turns: is finished with no further restart', async () => {
    const world = await recordedWorld('41f1955/wave', { maxUnavailable: { count: 3 } });
    const { turns } = await statusOf(world);
    expect(turns.map(({ host }) => host)).to.deep.equal(['win-2', 'win-3', 'win-4']);
    expect((await world.run()).result).to.equal('changed');
    await expectHolding(world, GOOD);
    expectEnded(world, []);
    await expectRolledBack(world, GOOD, NO_PROXY_AT_ALL);
  });

  it('a wave with three open turns: is rolled back at once', async () => {
    await expectRolledBack(await recordedWorld('41f1955/wave'), GOOD, NO_PROXY_AT_ALL);
  });

  it('the correction of a stuck node: is finished, and the bad value stays out', async () => {
    const world = await recordedWorld('41f1955/correction-restarted');
    expect((await world.run()).result).to.equal('changed');
    expect((await world.run({ desired: BAD })).error?.code).to.equal('halted');
    await expectHolding(world, GOOD);
    expectEnded(world, ['win-2']);
  });

  it('half a sync: is finished, and rolled back as one rollout', async () => {
    const world = await recordedWorld('41f1955/sync-half-done');
    expect((await world.run({ desired: NEWER })).result).to.equal('changed');
    await expectHolding(world, NEWER);
    expectEnded(world, ['win-3']);
    await expectRolledBack(world, NEWER, GOOD);
  });

  it('half a sync: is rolled back only where it arrived', async () => {
    const world = await recordedWorld('41f1955/sync-half-done');
    await expectRolledBack(world, NEWER, GOOD);
    expectEnded(world, ['win-1', 'win-2']);
  });

  it('half a rollback: keeps sync out, and is finished', async () => {
    const world = await recordedWorld('41f1955/rollback-half-done');
    expect((await world.run({ desired: NEWER })).error?.code).to.equal('halted');
    await expectRolledBack(world, NEWER, GOOD);
    expectEnded(world, ['win-2', 'win-3']);
  });
});

describe('the removal of a CA that 41f1955 left unchecked on win-1', () => {
  const open = () => recordedWorld('41f1955/trial', { restartOnCaChange: false });

  async function expectTrusting(world: World, { certificates: [{ thumbprint }] }: Desired) {
    for (const host of world.hosts) {
      expect(await host.rootCertificates(), host.name).to.deep.equal([thumbprint]);
    }
    expectEnded(world, []);
  }

  it('is finished by sync, and can then be rolled back', async () => {
    const world = await open();
    expect((await world.run({ desired: WITH_OTHER_CA })).result).to.equal('changed');
    await expectTrusting(world, WITH_OTHER_CA);
    await expectRolledBack(world, WITH_OTHER_CA, WITH_CA);
    await expectTrusting(world, WITH_CA);
  });

  it('is undone by rollback', async () => {
    const world = await open();
    await expectRolledBack(world, WITH_OTHER_CA, WITH_CA);
    await expectTrusting(world, WITH_CA);
  });
});

describe("the admin's commands that 41f1955 recorded", () => {
  it('halt: keeps every revision out, with its reason, until resume', async () => {
    const world = await recordedWorld('41f1955/halted-by-command');
    for (const desired of [GOOD, NEWER]) {
      const { error } = await world.run({ desired });
      expect(error?.code).to.equal('halted');
      expect(error?.message).to.include('change freeze');
    }
    await lift(world);
    expect((await world.run()).result).to.equal('changed');
    await expectHolding(world, GOOD);
    expectEnded(world, ['win-2']);
  });

  it('resume --all: lets the settings be tried again', async () => {
    await expectTriedAgain(await recordedWorld('41f1955/resumed-all'));
  });

  it('resume after a rollback: lets the settings out again', async () => {
    const world = await recordedWorld('41f1955/rolled-back-resumed');
    expect((await world.run({ desired: NEWER })).result).to.equal('changed');
    await expectHolding(world, NEWER);
    await expectRolledBack(world, NEWER, GOOD);
  });

  it('are all in the history, from both Leases, also after another run', async () => {
    const world = await recordedWorld('41f1955/history');
    const before = await historyOf(world);
    expect(before.warnings).to.deep.equal([]);
    const commands = ['sync', 'resume', ...Array(34).fill('halt'), 'sync'];
    expect(before.runs.map(({ command }) => command)).to.deep.equal(commands);
    expect(before.runs[2].reason).to.match(/^CHG-34 /);
    expect(before.runs[36].hosts).to.containSubset([
      { name: 'win-1', outcome: 'changed', restarts: 1 },
      { name: 'win-2', outcome: 'changed', restarts: 1 },
    ]);

    await world.run(ROLLBACK);
    const [latest, ...earlier] = (await historyOf(world)).runs;
    expect(latest).to.include({ command: 'rollback', result: 'changed' });
    expect(earlier).to.deep.equal(before.runs);
    await expectHolding(world, GOOD);
  });
});

describe('stored state that cannot be read', () => {
  const CASES: [string, (turn: string) => string, string][] = [
    ['a later version', () => '{"version":99}', 'newer-format'],
    ['an unknown phase', (turn) => turn.replace('draining', 'resting'), 'damaged-state'],
    ['broken JSON', () => '{', 'damaged-state'],
  ];

  async function expectRefused(world: World, code: string) {
    expect((await world.run()).error?.code).to.equal(code);
    expect(world.hosts.map(({ writes }) => writes)).to.deep.equal([0, 0]);
  }

  for (const [what, spoil, code] of CASES) {
    it(`refuses a turn with ${what} as ${code}, and touches nothing`, async () => {
      const world = await recordedWorld('2fdd91d/sync-draining');
      const turn = spoil(world.node('win-1').metadata.annotations['wproxy/turn']);
      world.patchNode('win-1', { metadata: { annotations: { 'wproxy/turn': turn } } });
      await expectRefused(world, code);
    });
  }

  it('refuses a Lease of a later format, and touches nothing', async () => {
    const world = await recordedWorld('2fdd91d/resumed');
    annotateLease(world, { 'lock.wproxy/format': '99' });
    await expectRefused(world, 'newer-format');
  });
});
