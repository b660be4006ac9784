import { expect } from 'chai';
import { expectSafe } from './invariants.js';
import { BAD, GOOD } from './settings.js';
import { World } from './world.js';

const OLD = 'HTTP_PROXY=http://old.example:3128';

function verifiedByBoot(): World {
  const world = new World(2);
  world.inventory = { ...world.inventory, verification: 'boot' };
  for (const service of world.host('win-1').machine.services.values()) service.unreadable = true;
  return world;
}

describe('a rollout that is verified by boot', () => {
  it('restores a failed node, which is then in sync with the old values', async () => {
    const world = verifiedByBoot();
    await world.run({ desired: GOOD });
    const failed = await world.run({ desired: BAD });
    expect(failed.hosts[0]).to.include({ status: 'failed', restored: true });
    expect(world.cordoned()).to.eql([]);
    expect((await world.run({ desired: GOOD })).result).to.equal('in-sync');
    expectSafe(world);
  });

  it('is not halted by a task that writes another variable after each boot', async () => {
    const world = verifiedByBoot();
    const host = world.host('win-1');
    host.onPower(() => host.machine.setVariable('LAST_BOOT', host.bootId));
    expect((await world.run({ desired: GOOD })).result).to.equal('changed');
    expect((await world.run({ desired: GOOD })).result).to.equal('in-sync');
  });
});

describe('a service with a proxy of its own', () => {
  async function syncWith(name: string) {
    const world = new World(2);
    const service = { launchedBy: [], overrides: { Environment: [OLD] }, environment: [OLD] };
    world.host('win-1').machine.services.set(name, service);
    return world.run({ desired: GOOD });
  }

  it('fails its host if it is a known one', async () => {
    const { hosts } = await syncWith('caliconode');
    expect(hosts[0].error?.message).to.match(/^CalicoNode takes HTTP_PROXY from/);
  });

  it('keeps the turn from being reported as verified', async () => {
    const world = new World(2);
    world.host('win-1').machine.setOverride('containerd', 'Environment', [OLD]);
    const run = world.start({ desired: GOOD });
    await world.clock.run(run.ended);
    const [first, second] = run.events
      .filter((event) => event.type === 'turn-ended')
      .filter(({ turn }) => !turn.inPlace);
    expect(world.restartedByWproxy()).to.deep.equal(['win-1', 'win-2']);
    expect(first.ok).to.equal(false);
    expect(first.text).to.match(/^containerd takes HTTP_PROXY from/);
    expect(second).to.include({ ok: true, text: 'restarted and verified' });
  });

  it('is otherwise only warned of', async () => {
    const { result, warnings } = await syncWith('backup');
    expect(result).to.equal('changed');
    expect(warnings.join()).to.match(/win-1.*backup is not verified, and takes HTTP_PROXY/);
  });
});

describe("Antrea's cleanup", () => {
  it('is not missed when the node reboots once more while it settles', async () => {
    const world = new World(2, { settleMs: 30_000 });
    let rebooted = false;
    const { hosts, warnings } = await world.run({
      limit: ['win-1'],
      onEvent: (event) => {
        if (event.type !== 'step' || event.step !== 'settle' || rebooted) return;
        rebooted = true;
        void world.host('win-1').restart();
      },
    });
    expect(hosts[0].status).to.equal('changed');
    expect(world.log.filter(({ event }) => event === 'antrea-cleanup')).to.have.length(2);
    expect(warnings.join()).not.to.include('cleanup');
  });
});
