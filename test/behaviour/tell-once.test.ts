import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import type { StatusResult } from '../../src/results/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { admin, startPod } from '../harness/support/cluster.js';
import { leaseOf } from '../harness/support/evidence.js';
import { type Receiver, startReceiver } from '../harness/support/receiver.js';
import { expectExit, expectNoLeak } from '../harness/support/scenes.js';
import { startWatch } from '../harness/support/watch.js';
import { budgetFor, BUDGETS, podObject } from '../harness/support/workloads.js';

/** The inventory has only win-1, which is in sync. */
describe('a problem that lasts', () => {
  const fleet = useFleet({ reset: 'once' });
  const path = (name: string) => join(fleet().dir, name);
  const events = () => receiver.take().map(({ event }) => event);
  let receiver: Receiver;
  let hosts: object[];

  async function sync(code: number, ...flags: string[]) {
    expectExit(await wproxy(fleet(), ['sync', '--quiet', ...flags]), code);
  }

  /** Returns the function that mends the file. */
  async function spoil(name: string, change: (text: string) => string) {
    const text = await readFile(path(name), 'utf8');
    await writeFile(path(name), change(text));
    return () => writeFile(path(name), text);
  }

  before(async () => {
    receiver = await startReceiver();
    ({ hosts } = parse(await readFile(path('inventory.yaml'), 'utf8')));
    await editInventory(fleet(), {
      name: 'prod',
      hosts: hosts.slice(0, 1),
      proxy: { source: 'none' },
      'antrea.cleanup': 'off',
      'notify.webhook': receiver.url,
    });
  });

  after(async () => {
    await receiver.stop();
    await rm(path('.local'), { recursive: true, force: true });
  });

  it('leaves no trace while there is none', async () => {
    await sync(0);
    expect((await leaseOf(fleet()))?.metadata.annotations ?? {}).not.to.have.property(
      'wproxy/problems',
    );
    expect(events()).to.eql([]);
  });

  const FAULTS: [title: string, file: string, change: (text: string) => string, code: string][] = [
    ['a key that is not on record', 'known_hosts', () => '', 'ssh-host-key-unknown'],
    [
      'a mistyped key',
      'inventory.yaml',
      (text) => text.replace('hosts:', 'hots:'),
      'inventory-invalid',
    ],
    ['a syntax error', 'inventory.yaml', (text) => `env: "open\n${text}`, 'yaml-invalid'],
    [
      'a refused token',
      'kubeconfig',
      (text) => text.replace(/token: .*/, 'token: old'),
      'api-unauthorized',
    ],
  ];
  for (const [title, file, change, code] of FAULTS) {
    it(`is told once under cron, and so is its end: ${title}`, async () => {
      const mend = await spoil(file, change);
      await sync(1)
        .then(() => sync(1))
        .finally(mend);
      await sync(0);
      await sync(0);
      const [failed, ...rest] = receiver.take();
      expect(failed).to.containSubset({ event: 'failed', cluster: 'prod', problem: { code } });
      expect(failed.text).to.include(failed.problem?.hint);
      expect(rest.map(({ event }) => event)).to.eql(['recovered']);
    });
  }

  it('is kept for each inventory, and told again only if the receiver missed it', async () => {
    const inventory = parse(await readFile(path('inventory.yaml'), 'utf8'));
    await writeFile(path('pool.yaml'), stringify({ ...inventory, hosts: hosts.slice(1, 2) }));
    await fleet().host('win-1').misbehave({ sshDown: true });
    receiver.behaviour.status = 500;
    await sync(1);
    expect(events()).to.eql(['failed']);
    receiver.behaviour.status = 200;
    await sync(0, '-i', 'pool.yaml');
    expect(events()).to.eql([]);
    await sync(1);
    await sync(1);
    expect(receiver.take())
      .to.have.length(1)
      .and.to.containSubset([{ problem: { hosts: ['win-1'] } }]);
    await expectNoLeak(fleet());
    await writeFile(path('copy.yaml'), stringify({ ...inventory, name: 'laptop' }));
    const status = await wproxyJson<StatusResult>(fleet(), ['status', '-i', 'copy.yaml']);
    expectExit(status, 1);
    expect(status.json.problem).to.deep.include({ code: 'ssh-unreachable', hosts: ['win-1'] });
    expect((await wproxy(fleet(), ['status'])).stdout).to.match(/^Problem\n +! win-1: /m);
    expectExit(await wproxy(fleet(), ['status', '-i', 'pool.yaml']), 0);
    await fleet().host('win-1').misbehave({});
    await sync(0);
    expect(events()).to.eql(['recovered']);
  });

  it('is told once by a watch that can store nothing, and has lost the inventory', async () => {
    const watch = startWatch(fleet(), ['--interval', '1s'], { WPROXY_STATE_DIR: '/dev/null/x' });
    try {
      await watch.result(1);
      let mend = async () => {};
      await watch.after(async () => (mend = await spoil('inventory.yaml', () => '')), 'failed');
      await watch.after(async () => {}, 'failed');
      await watch.after(mend, 'in-sync');
    } finally {
      await watch.stop();
    }
    expect(events()).to.eql(['failed', 'recovered']);
  });

  it('is not told again by the retries of a blocked drain', async () => {
    await fleet().host('win-1').setMachineVariable('NO_PROXY', '.stale');
    await startPod(fleet(), podObject('db'));
    await admin(fleet(), 'POST', BUDGETS, budgetFor('db'));
    await editInventory(fleet(), { 'rollout.drainTimeout': '2s', 'rollout.waitForBudgets': true });
    await fleet().host('win-1').restart();
    await sync(1);
    expect(receiver.take().at(-1)?.text).to.match(/win-1: .*default\/db/);
    await sync(1);
    expect(events()).to.eql([]);
  });
});
