import { expect } from 'chai';
import { combineDesired } from '../../src/plan/desired.js';
import { expectHolding, expectNothingLeftBehind, expectSafe } from '../faults/invariants.js';
import { BAD, GOOD, NEWER, NO_PROXY_AT_ALL } from '../faults/settings.js';
import type { World } from '../faults/world.js';
import { SECOND_CA } from '../harness/support/certificates.js';
import { annotateLease, recordedWorld } from './recorded.js';

const ROLLBACK = { command: 'rollback', desired: NEWER } as const;

function expectEnded(world: World, restarted: string[]) {
  expect(world.hostsThat('shutdown'), 'restarted').to.deep.equal(restarted);
  expectSafe(world);
  expectNothingLeftBehind(world);
}

// `restarted` is the phase `restarting` once the host has booted. The host of a stuck turn is back.
describe('a turn that 2fdd91d left open', () => {
  const RESTARTS = {
    draining: ['win-1'],
    writing: ['win-1'],
    restarting: ['win-1'],
    restarted: [],
    stuck: [],
  };

  for (const [moment, restarts] of Object.entries(RESTARTS)) {
    it(`sync, ${moment}: is finished`, async () => {
      const world = await recordedWorld(`sync-${moment}`);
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

    it(`rollback, ${moment}: is finished, and the halt stands`, async () => {
      const world = await recordedWorld(`rollback-${moment}`);
      expect((await world.run(ROLLBACK)).result).to.equal('changed');
      expect((await world.run({ desired: NEWER })).error?.code).to.equal('halted');
      await expectHolding(world, GOOD);
      expectEnded(world, [...restarts, 'win-2']);
    });

    // 2fdd91d begins a restore in the phase `writing`.
    if (moment === 'draining') continue;

    it(`restore, ${moment}: is finished, and the halt stands`, async () => {
      const world = await recordedWorld(`restore-${moment}`);
      expect((await world.run({ desired: BAD })).error?.code).to.equal('halted');
      await expectHolding(world, NO_PROXY_AT_ALL);
      expectEnded(world, restarts);
    });
  }

  it('halts the rollout if its Node was deleted during the restart', async () => {
    const world = await recordedWorld('sync-restarted');
    world.api('DELETE', '/api/v1/nodes/win-1');
    const { error } = await world.run({ limit: ['win-2'] });
    expect(error?.code).to.equal('halted');
    expect(error?.message).to.include('win-1');
    expect(world.hostsThat('shutdown')).to.deep.equal([]);
  });
});

describe('the Lease that 2fdd91d left', () => {
  it('keeps halted settings out, with their cause, and lets others in', async () => {
    const world = await recordedWorld('halted');
    const { error } = await world.run({ desired: BAD });
    expect(error?.code).to.equal('halted');
    expect(error?.message).to.include('win-1').and.to.include('The Node is not Ready 1m after');
    expectEnded(world, []);

    expect((await world.run()).result).to.equal('changed');
    await expectHolding(world, GOOD);
  });

  it('lets settings be tried again after resume', async () => {
    const world = await recordedWorld('resumed');
    for (const { name } of world.hosts) {
      await world.misbehave(name, { notReadyWhenHolding: undefined });
    }
    expect((await world.run({ desired: BAD })).result).to.equal('changed');
    await expectHolding(world, BAD);
  });

  it('keeps out what was rolled back', async () => {
    const world = await recordedWorld('rolled-back');
    expect((await world.run({ desired: NEWER })).error?.code).to.equal('halted');
    await expectHolding(world, GOOD);
    expectEnded(world, []);
  });

  it("is not taken before its holder's time is up", async () => {
    const world = await recordedWorld('sync-draining');
    const started = world.clock.date().getTime();
    await world.run();
    const shutdown = world.log.find(({ event }) => event === 'shutdown');
    expect(shutdown!.at - started).to.be.at.least(30_000);
  });
});

describe('the ledger that 2fdd91d left', () => {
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
    const world = await recordedWorld('rolled-out');
    expect((await world.run({ desired })).result).to.equal('in-sync');
    expect(world.hosts.map(({ writes }) => writes)).to.deep.equal([0, 0]);
  });

  it('says what wproxy added, and so takes away again, and what was secret', async () => {
    const world = await recordedWorld('rolled-out');
    const result = await world.run();
    expect(result.result).to.equal('changed');
    expect(JSON.stringify(result)).to.include('LICENCE').and.not.to.include('k-1');
    await expectAsBefore(world);
  });

  it('has all that a rollback needs', async () => {
    const world = await recordedWorld('rolled-out');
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
      const world = await recordedWorld('sync-draining');
      const turn = spoil(world.node('win-1').metadata.annotations['wproxy/turn']);
      world.patchNode('win-1', { metadata: { annotations: { 'wproxy/turn': turn } } });
      await expectRefused(world, code);
    });
  }

  it('refuses a Lease of a later format, and touches nothing', async () => {
    const world = await recordedWorld('resumed');
    annotateLease(world, { 'lock.wproxy/format': '99' });
    await expectRefused(world, 'newer-format');
  });
});
