import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import type { Json } from '../harness/sim/cluster/resources.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import {
  expectDisruptions,
  expectHeld,
  expectNothingLeft,
  leaseOf,
  nodeOf,
  stored,
  turnOf,
  waitForLog,
} from '../harness/support/evidence.js';
import {
  expectExit,
  expectNoLeak,
  plantPassword,
  SECRET,
  wanted,
} from '../harness/support/scenes.js';

const HOOK = `#!/bin/sh
echo "$WPROXY_HOOK $WPROXY_NODE $WPROXY_REVISION $WPROXY_RUN" >>hook-calls
env >hook-env
if [ "$1" = fail ]; then echo "2 alerts are firing, says ${SECRET}" >&2; exit 1; fi
`;
const ENV = { PROXY_PASSWORD: SECRET, OWN_SETTING: 'kept' };
const TWO_DAYS_MS = 2 * 24 * 3600_000;

describe('hooks, and a window with an exception for NotReady nodes', () => {
  const fleet = useFleet({ reset: 'once' });
  const file = (name: string) => join(fleet().dir, name);
  const sync = (...flags: string[]) =>
    wproxyJson(fleet(), ['sync', '--limit', 'win-1,win-2', ...flags], ENV);

  async function takeCalls() {
    const calls = await readFile(file('hook-calls'), 'utf8');
    await writeFile(file('hook-calls'), '');
    return calls.split('\n').filter(Boolean);
  }

  before(async () => {
    await writeFile(file('hook.sh'), HOOK, { mode: 0o755 });
    await writeFile(file('hook-calls'), '');
    await plantPassword(fleet(), SECRET);
    const day = new Date(Date.now() + TWO_DAYS_MS).toUTCString().slice(0, 3);
    await editInventory(fleet(), {
      'antrea.cleanup': 'off',
      'rollout.window': { days: day, start: '01:00', end: '02:00', exceptUnavailable: true },
      hooks: { beforeNode: ['./hook.sh', 'fail'], afterNode: ['./missing.sh'] },
    });
  });

  after(() => Promise.all(['hook.sh', 'hook-calls', 'hook-env'].map((name) => rm(file(name)))));

  it('writes nothing outside the window, in a dry run, or while a hook is missing', async () => {
    const [cron, dryRun, missing] = await Promise.all([
      sync(),
      wproxy(fleet(), ['sync', '--dry-run', '--limit', 'win-1']),
      sync('--ignore-window'),
    ]);
    expect([cron.code, cron.json.deferred?.code]).to.eql([3, 'outside-window']);
    expectExit(dryRun, 2);
    expect([missing.code, missing.json.error?.code]).to.eql([1, 'hook-missing']);
    expect((await leaseOf(fleet()))?.spec?.acquireTime).to.equal(undefined);
    expect(await takeCalls()).to.eql([]);
  });

  it('defers the run when beforeNode fails', async () => {
    await editInventory(fleet(), { 'hooks.afterNode': ['./hook.sh'] });
    const run = await sync('--ignore-window');
    expectExit(run, 3);
    expect(run.json.deferred?.message).to.include('exited with 1: 2 alerts are firing');
    expect(await takeCalls()).to.have.length(1);
    await expectDisruptions(fleet(), []);
    await expectNoLeak(fleet(), run);
  });

  it('gives only a NotReady node its turn outside the window, between its two hooks', async () => {
    await editInventory(fleet(), { 'hooks.beforeNode': ['./hook.sh'] });
    // Any path holds this, so the Node stays NotReady until its turn has begun.
    await fleet().host('win-2').misbehave({ notReadyWhenHolding: ':' });
    await waitFor('NotReady', async () => {
      const { conditions } = (await nodeOf(fleet(), 'win-2')).status;
      return conditions.find(({ type }: Json) => type === 'Ready').status !== 'True';
    });
    const running = sync();
    await waitForLog(fleet(), 'win-2', 'shutdown');
    await fleet().host('win-2').misbehave({});
    const run = await running;

    expectExit(run, 3);
    expect(run.json.hosts.map(({ status }) => status)).to.eql(['deferred', 'changed']);
    const about = `win-2 ${run.json.revision} ${run.json.run?.id}`;
    expect(await takeCalls()).to.eql([`beforeNode ${about}`, `afterNode ${about}`]);
    expect(await readFile(file('hook-env'), 'utf8'))
      .to.include('OWN_SETTING=kept')
      .and.not.to.include(SECRET);
    await expectDisruptions(fleet(), turnOf('win-2'));
    await expectHeld(fleet(), 'win-2', await wanted(fleet()));
  });

  it('puts the node back and halts when afterNode fails', async () => {
    await editInventory(fleet(), { 'hooks.afterNode': ['./hook.sh', 'fail'] });
    const previous = await stored(fleet(), 'win-1');
    const run = await sync('--ignore-window');
    expectExit(run, 1);
    expect(run.json).to.containSubset({
      halted: true,
      hosts: [{ name: 'win-1', restored: true, error: { code: 'after-node-failed' } }],
    });
    expect(await takeCalls()).to.have.length(2);
    expect(await stored(fleet(), 'win-1')).to.eql(previous);
    await expectNothingLeft(fleet());
    await expectNoLeak(fleet(), run);
  });
});
