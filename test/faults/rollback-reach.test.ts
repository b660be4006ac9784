import { expect } from 'chai';
import { combineDesired } from '../../src/plan/desired.js';
import { LEDGER } from '../harness/sim/host/machine.js';
import { PROXY_CA } from '../harness/support/certificates.js';
import { lift, statusOf } from './admin.js';
import { expectHolding, expectNothingLeftBehind } from './invariants.js';
import type { ProcessOptions } from './process.js';
import { quickWorld, statuses, textOf } from './scenes.js';
import { BAD, desiredFor, GOOD, NEWER, WITH_CA } from './settings.js';
import type { World } from './world.js';

const rollBack = (world: World, options: ProcessOptions = {}) =>
  world.run({ command: 'rollback', desired: NEWER, ...options });

/** All have had GOOD, and NEWER has reached the first few. */
async function rolledOut(nodes: number, reached = nodes) {
  const world = quickWorld(nodes);
  await world.run();
  await world.run({ desired: NEWER, maxRestarts: reached });
  return world;
}

describe('a rollback of a rollout that other settings interrupted', () => {
  it('takes back all six hosts, though a typo was tried after the fourth', async () => {
    const world = await rolledOut(6, 4);
    await world.run({ desired: BAD });
    expect((await world.run({ desired: NEWER })).result).to.equal('changed');
    await expectHolding(world, NEWER);

    expect(statuses(await rollBack(world))).to.deep.equal(Array(6).fill('changed'));
    await expectHolding(world, GOOD);
    expectNothingLeftBehind(world);
  });

  it('leaves the rollout before a typo alone, if the typo came last', async () => {
    const world = await rolledOut(3);
    const { revision } = await world.run({ desired: BAD });
    const { result, warnings } = await rollBack(world);
    expect(result).to.equal('in-sync');
    expect(warnings.join()).to.include(`no host holds revision ${revision}`);
    await expectHolding(world, NEWER);
  });

  it('takes back all hosts, though one had other settings and was rolled back', async () => {
    const world = await rolledOut(3, 2);
    const other = { desired: desiredFor('other.example'), limit: ['win-3'] };
    await world.run(other);
    await rollBack(world, other);
    await lift(world);
    await world.run({ desired: NEWER });
    expect((await rollBack(world)).result).to.equal('changed');
    await expectHolding(world, GOOD);
  });
});

describe('a rollback to a revision that is halted', () => {
  it('is deferred until resume', async () => {
    const world = await rolledOut(2);
    await rollBack(world, { limit: ['win-1'] });
    await world.run();
    const { hosts } = await rollBack(world, { desired: GOOD });
    expect(hosts[1].deferred?.code).to.equal('halted');
    await expectHolding(world, GOOD);

    await lift(world);
    expect((await rollBack(world, { desired: GOOD })).hosts[1].status).to.equal('changed');
  });
});

describe('a second rollback', () => {
  async function rolledBack() {
    const world = await rolledOut(2, 1);
    await rollBack(world);
    await lift(world);
    return world;
  }

  it('goes no step further back with a --limit that leaves out the hosts of the first', async () => {
    const world = await rolledBack();
    expect((await rollBack(world, { limit: ['win-2'] })).result).to.equal('in-sync');
    await expectHolding(world, GOOD);
  });

  it('leaves no host said to await it that holds the desired settings instead', async () => {
    const world = await rolledBack();
    await rollBack(world, { desired: GOOD });
    const result = await world.run();
    expect([result.error?.code, ...statuses(result)]).to.eql(['halted', 'in-sync', 'in-sync']);
    expect(result.error?.message).not.to.include('left');
  });
});

describe('a rollback after a re-imaged host was synced with --limit', () => {
  it('takes the others back, and passes over that one', async () => {
    const world = await rolledOut(3);
    const reimaged = world.host('win-2');
    reimaged.machine.setFile(LEDGER, null);
    for (const { name } of NEWER.variables) await reimaged.setMachineVariable(name, null);
    await world.clock.run(reimaged.restart());
    await world.clock.advance(1000);
    await world.run({ desired: NEWER, limit: ['win-2'] });
    expect(statuses(await rollBack(world))).to.deep.equal(['changed', 'deferred', 'changed']);
  });
});

describe('a rollback that meets a host without a ledger', () => {
  it('fails that host if it holds the revision, each time, and takes the others back', async () => {
    const world = await rolledOut(3);
    await world.host('win-2').writeFile(LEDGER, null);
    const first = await rollBack(world);
    expect(statuses(first)).to.deep.equal(['changed', 'failed', 'changed']);
    for (const { result, hosts } of [first, await rollBack(world)]) {
      expect([result, hosts[1].error?.code]).to.deep.equal(['failed', 'no-previous-values']);
    }
    await expectHolding(world, GOOD, [world.host('win-1'), world.host('win-3')]);
    await expectHolding(world, NEWER, [world.host('win-2')]);
  });

  it('fails it also when the source has changed since', async () => {
    const world = await rolledOut(2);
    await world.host('win-1').writeFile(LEDGER, null);
    const { result, hosts } = await rollBack(world, { desired: GOOD });
    expect([result, hosts[0].error?.code]).to.deep.equal(['failed', 'no-previous-values']);
    await expectHolding(world, GOOD, [world.host('win-2')]);
  });

  it('fails it also when one of its values has drifted', async () => {
    const world = await rolledOut(2);
    await world.host('win-2').writeFile(LEDGER, null);
    await world.host('win-2').setMachineVariable('NO_PROXY', '.cluster.example,extra.example');
    const { result, hosts } = await rollBack(world);
    expect([result, hosts[1].error?.code]).to.deep.equal(['failed', 'no-previous-values']);
  });

  it('passes it once an admin has put its values back by hand', async () => {
    const world = await rolledOut(2);
    await world.host('win-2').writeFile(LEDGER, null);
    await rollBack(world);
    for (const { name, value } of GOOD.variables) {
      await world.host('win-2').setMachineVariable(name, value);
    }
    expect((await rollBack(world)).result).to.equal('in-sync');
  });

  it('leaves it alone if the rollout never reached it', async () => {
    const world = await rolledOut(2, 1);
    await world.host('win-2').writeFile(LEDGER, null);
    expect((await rollBack(world)).result).to.equal('changed');
    await expectHolding(world, GOOD);
  });
});

describe("a rollback's report", () => {
  it('says what was restored, and does not call an untouched host in sync', async () => {
    const text = textOf(await rollBack(await rolledOut(2, 1)));
    expect(text).to.include('good.example').and.not.to.include('in sync');
  });

  it('names the revision that the hosts are back on', async () => {
    const world = quickWorld(2);
    const { revision } = await world.run();
    await world.run({ desired: NEWER });
    expect(textOf(await rollBack(world))).to.include(revision);
  });
});

describe('a rollback, when the only host that got the revision has lost its Node', () => {
  async function withoutCanaryNode() {
    const world = await rolledOut(3, 1);
    world.api('DELETE', '/api/v1/nodes/win-1');
    return world;
  }

  it('fails that host, and leaves the rollout before it alone', async () => {
    const result = await rollBack(await withoutCanaryNode());
    expect(statuses(result)).to.deep.equal(['failed', 'in-sync', 'in-sync']);
    expect(result.warnings.join()).to.include('1 host left: win-1');
  });

  it('does so too if the Lease was replaced', async () => {
    const world = await withoutCanaryNode();
    world.replaceLease();
    expect(statuses(await rollBack(world))).to.deep.equal(['failed', 'in-sync', 'in-sync']);
  });

  it('does so too if the host no longer answers', async () => {
    const world = await withoutCanaryNode();
    await world.misbehave('win-1', { downtimeMs: 86_400_000 });
    world.strayReboot('win-1');
    const result = await rollBack(world);
    expect(statuses(result)).to.deep.equal(['failed', 'in-sync', 'in-sync']);
    expect(result.warnings.join()).to.include('1 host left: win-1');
  });

  it('changes nothing if the host has left the inventory as well', async () => {
    const world = await withoutCanaryNode();
    const inventory = { path: world.inventory.path, hosts: ['win-2', 'win-3'] };
    const { result, warnings } = await rollBack(world, { inventory });
    expect(result).to.equal('in-sync');
    expect(warnings.join()).to.include('no host holds revision');
  });

  it('halts nothing in a cluster that knows none of the hosts', async () => {
    const world = await rolledOut(2);
    for (const { name } of world.hosts) world.api('DELETE', `/api/v1/nodes/${name}`);
    world.replaceLease();
    expect((await rollBack(world)).error?.code).to.equal('no-previous-values');
    expect((await statusOf(world, NEWER)).halts).to.deep.equal([]);
  });
});

describe('a rollback of a sync that was killed just before its first write', () => {
  it('closes the turn and leaves the rollout before it alone, each time', async () => {
    const world = quickWorld(3);
    await world.run();
    await world.attempt({
      desired: NEWER,
      onCall: (call, process) => void (call.name === 'win-1 write' && process.kill()),
    });
    for (const time of ['first', 'second']) {
      expect((await rollBack(world)).error, time).to.equal(undefined);
      await expectHolding(world, GOOD);
    }
    expectNothingLeftBehind(world);
  });
});

describe('a rollback whose --limit leaves out a host without a label', () => {
  it("reads that host's ledger, and so leaves the rollout before alone", async () => {
    const world = await rolledOut(2, 1);
    const labels = { 'wproxy/revision': null, 'wproxy/changed-at': null };
    world.patchNode('win-1', { metadata: { labels } });
    const { warnings } = await rollBack(world, { limit: ['win-2'] });
    await expectHolding(world, GOOD, [world.host('win-2')]);
    expect(warnings.join()).to.include('1 host left: win-1');
  });
});

describe("a rollback that meets other people's settings", () => {
  it('has nothing to undo on a host that had the new CA already', async () => {
    const world = quickWorld(2);
    await world.run();
    await world.host('win-2').addRootCertificate(PROXY_CA.der);
    await world.run({ desired: WITH_CA });
    expect(statuses(await rollBack(world, { desired: WITH_CA }))).to.eql(['changed', 'in-sync']);
    expect((await rollBack(world, { desired: WITH_CA })).result).to.equal('in-sync');
  });

  it('leaves a variable that the rollout added and someone has set since, each time', async () => {
    const world = quickWorld(1, { minAvailable: { count: 0 } });
    await world.run();
    const env = [{ name: 'API_KEY', value: 'ours', secret: false }];
    const desired = combineDesired({ env, serviceOverrides: 'report' }, NEWER.proxy);
    await world.run({ desired });
    await world.host('win-1').setMachineVariable('API_KEY', 'theirs');
    for (const expected of ['changed', 'in-sync']) {
      expect((await rollBack(world, { desired })).result).to.equal(expected);
      expect((await world.host('win-1').machineVariables()).API_KEY?.value).to.equal('theirs');
    }
    await expectHolding(world, GOOD);
  });
});
