import { createHash } from 'node:crypto';
import { mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { expectHeld, LEDGER, logOf } from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1 } from '../harness/support/scenes.js';
import { recorded } from './recorded.js';

describe('the local state that 2fdd91d left with cluster: none', () => {
  const fleet = useFleet({ reset: 'once' });

  before(async () => {
    await editInventory(fleet(), {
      cluster: 'none',
      proxy: { source: 'none' },
      env: { SITE: 'ams' },
      'antrea.cleanup': 'off',
      'rollout.settle': '0s',
    });
    const inventory = await realpath(join(fleet().dir, 'inventory.yaml'));
    const name = createHash('sha256').update(inventory).digest('hex').slice(0, 16);
    const folder = join(fleet().dir, '.local', 'state', 'wproxy', name);
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, 'state.json'), recorded('standalone-state.json'));
    await fleet().host('win-1').setMachineVariable('SITE', 'ams');
    await fleet().host('win-1').writeFile(LEDGER, recorded('standalone-ledger.json'));
  });

  after(() => rm(join(fleet().dir, '.local'), { recursive: true, force: true }));

  it('is found by status', async () => {
    const status = await wproxyJson(fleet(), ['status']);
    expectExit(status, 3);
    expect(status.json).to.containSubset({
      turns: [{ host: 'win-1', node: null, goal: 'sync', phase: 'restarting' }],
    });
  });

  it('has its turn finished by sync, with one restart', async () => {
    expectExit(await wproxy(fleet(), ['sync', ...ONLY_WIN_1]), 0);
    await expectHeld(fleet(), 'win-1', { SITE: 'ams' }, ['SITE']);
    expect(await logOf(fleet(), 'shutdown')).to.deep.equal(['win-1 shutdown']);
  });

  it('has its rollout undone by rollback', async () => {
    expectExit(await wproxy(fleet(), ['rollback', ...ONLY_WIN_1]), 0);
    await expectHeld(fleet(), 'win-1', {}, ['SITE']);
  });
});
