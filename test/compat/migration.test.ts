import { expect } from 'chai';
import { historyOf, statusOf, uninstallFrom } from '../faults/admin.js';
import { expectHolding } from '../faults/invariants.js';
import type { ProcessOptions } from '../faults/process.js';
import { labels } from '../faults/scenes.js';
import { GOOD, NEWER, WITH_OTHER_CA } from '../faults/settings.js';
import { LEASE } from '../faults/world.js';
import { recordedWorld } from './recorded.js';

const ROLLBACK = { command: 'rollback', desired: NEWER } as const;

describe('the Lease of an earlier release', () => {
  const NEXT_RUNS: Record<string, ProcessOptions> = {
    '2fdd91d/sync-restarting': {},
    '41f1955/sync-restarting': {},
    '41f1955/rollback-half-done': ROLLBACK,
    '41f1955/trial': { desired: WITH_OTHER_CA, rollout: { restartOnCaChange: false } },
  };

  for (const [name, next] of Object.entries(NEXT_RUNS)) {
    it(`${name}: is only read by diff and status, and migrated by the first write`, async () => {
      const world = await recordedWorld(name);
      const before = world.api('GET', LEASE);
      await world.run({ command: 'diff' });
      await statusOf(world);
      expect(world.api('GET', LEASE)).to.deep.equal(before);

      expect((await world.run(next)).result).to.equal('changed');
      const { annotations } = world.api('GET', LEASE).metadata;
      expect(annotations['lock.wproxy/format']).to.equal('2');
      expect(annotations).not.to.have.any.keys(
        'wproxy/rollouts',
        'wproxy/progress',
        'wproxy/trial',
      );
    });
  }
});

describe('the Nodes of 41f1955, which have no label', () => {
  it('keep their history when another inventory is uninstalled, whatever it calls them', async () => {
    const world = await recordedWorld('41f1955/history');
    const second = world.node('win-2');
    world.api('DELETE', '/api/v1/nodes/win-2');
    const metadata = { name: 'named-otherwise', labels: second.metadata.labels };
    world.api('POST', '/api/v1/nodes', { metadata, spec: {}, status: second.status });
    const { length } = (await historyOf(world)).runs;
    await uninstallFrom(world, { inventory: { path: 'one.yaml', hosts: ['win-1'] } });
    expect((await historyOf(world)).runs).to.have.length.at.least(length);
  });

  it('get one from a sync that has nothing to change, and can still be rolled back', async () => {
    const world = await recordedWorld('41f1955/history');
    const { result, revision } = await world.run({ desired: NEWER });
    expect([result, ...labels(world)]).to.deep.equal(['in-sync', revision, revision]);
    expect((await world.run(ROLLBACK)).result).to.equal('changed');
    await expectHolding(world, GOOD);
  });

  it('are named by status where half a rollback has left them', async () => {
    const { hosts } = await statusOf(await recordedWorld('41f1955/rollback-half-done'), NEWER);
    expect(hosts.map(({ state }) => state)).to.deep.equal(['done', 'to-do', 'to-do']);
  });
});

describe('what an earlier release rolled back', () => {
  for (const name of ['2fdd91d/rolled-back', '41f1955/rolled-back']) {
    it(`${name}: stays halted once the Lease is lost`, async () => {
      const world = await recordedWorld(name);
      world.replaceLease();
      expect((await world.run({ desired: NEWER })).error?.code).to.equal('halted');
      await expectHolding(world, GOOD);
    });
  }
});
