import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { wproxy, wproxyJson } from '../harness/support/cli.js';
import { podsOn } from '../harness/support/cluster.js';
import {
  eventsOf,
  expectDisruptions,
  expectHeld,
  expectNothingLeft,
  HOSTS,
  leaseOf,
  LEDGER,
  logOf,
  nodeOf,
  stored,
  turnOf,
} from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1, wanted } from '../harness/support/scenes.js';

describe('three drifted nodes', () => {
  const fleet = useFleet({ reset: 'once' });
  let sync: Awaited<ReturnType<typeof wproxy>>;

  it('diff exits 2, folds the hosts together and lists NO_PROXY entry by entry', async () => {
    const { HTTP_PROXY, NO_PROXY } = await wanted(fleet());
    const diff = await wproxy(fleet(), ['diff']);
    expectExit(diff, 2);
    expect(diff.stdout.split('\n').map((line) => line.trim())).to.include.members([
      'win-1, win-2, win-3: drift',
      `+ HTTP_PROXY ${HTTP_PROXY}`,
      ...NO_PROXY.split(',').map((entry) => `+ ${entry}`),
    ]);
    expect(diff.stdout).to.include('A sync will restart 3, one at a time');
  });

  it('sync --dry-run gives the plan in the JSON contract', async () => {
    const desired = await wanted(fleet());
    const run = await wproxyJson(fleet(), ['sync', '--dry-run', ...ONLY_WIN_1]);
    expectExit(run, 2);
    expect(run.json).to.deep.include({ schemaVersion: 1, result: 'drift', desired, warnings: [] });
    expect(run.json).not.to.have.property('error');
    expect(run.json.hosts).to.have.length(1);

    const [host] = run.json.hosts;
    expect(host).to.include({ name: 'win-1', node: 'win-1', status: 'drift', restarted: false });
    expect(host).to.include.keys('address', 'port', 'user');
    expect(host).to.containSubset({
      changes: Object.entries(desired).map(([name, after]) => {
        return { kind: 'env', name, action: 'add', before: null, after };
      }),
      services: ['kubelet', 'containerd'].map((name) => ({ name, state: 'stale' })),
    });
  });

  it('diff and sync --dry-run look at the hosts, but write nothing and take no lock', async () => {
    const logged = (await logOf(fleet(), 'powershell')).length;
    expectExit(await wproxy(fleet(), ['diff', ...ONLY_WIN_1]), 2);
    expectExit(await wproxy(fleet(), ['sync', '--dry-run', ...ONLY_WIN_1]), 2);
    expect((await logOf(fleet(), 'powershell')).slice(logged)).to.have.length(2);

    expect(await leaseOf(fleet())).to.equal(undefined);
    expect(await eventsOf(fleet())).to.deep.equal([]);
    await expectDisruptions(fleet(), []);
    for (const name of HOSTS) {
      expect(await stored(fleet(), name)).to.deep.equal({});
      expect(await fleet().host(name).shutdownScripts()).to.deep.equal([]);
      expect(await fleet().host(name).readFile(LEDGER)).to.equal(null);
    }
  });

  it('sync cordons, restarts and uncordons once Ready, one node at a time', async () => {
    sync = await wproxy(fleet(), ['sync']);
    expectExit(sync, 0);
    await expectDisruptions(fleet(), HOSTS.flatMap(turnOf));
    await expectNothingLeft(fleet());
    expect(await podsOn(fleet(), 'win-3'), 'after its drain').to.deep.equal(['node-agent']);
  });

  it('has told its progress on stderr, in timestamped lines', () => {
    for (const line of sync.stderr.trimEnd().split('\n')) {
      expect(line).to.match(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ \P{Cc}+$/u);
    }
    expect(sync.stderr).to.include('Node 2 of 3, win-2: draining');
    expect(sync.stdout).to.include('3 hosts: 3 changed. 3 restarted.');
  });

  it('has given the running services the values', async () => {
    for (const name of HOSTS) await expectHeld(fleet(), name, await wanted(fleet()));
  });

  it("has had Antrea's cleanup run at the first shutdown, and never on a live node", async () => {
    const steps = ['cordon', 'antrea-cleanup', 'boot'] as const;
    expect(await logOf(fleet(), ...steps)).to.deep.equal(
      HOSTS.flatMap((name) => steps.map((step) => `${name} ${step}`)),
    );
    expect(sync.stdout).not.to.include('cleanup script');
  });

  it('has recorded each step as an Event on the Node', async () => {
    const steps = 'Cordon Drain Write Restart Wait Verify Settle Uncordon Done'.split(' ');
    const events = await eventsOf(fleet());
    for (const name of HOSTS) {
      const { uid } = (await nodeOf(fleet(), name)).metadata;
      const own = events.filter(({ involvedObject }) => involvedObject.uid === uid);
      expect(own.map(({ reason }) => reason)).to.have.members(
        ['ShutdownScript', ...steps].map((step) => `Proxy${step}`),
      );
    }
  });

  it('a second sync costs one connection and one PowerShell a node, and writes nothing', async () => {
    const cluster = () => Promise.all([leaseOf(fleet()), eventsOf(fleet())]);
    const [logged, before] = [(await fleet().log()).length, await cluster()];
    const again = await wproxyJson(fleet(), ['sync']);
    expectExit(again, 0);
    expect(again.json.result).to.equal('in-sync');

    const since = (await fleet().log()).slice(logged).map(({ host, event }) => `${host} ${event}`);
    expect(since).to.have.members(HOSTS.flatMap((h) => [`${h} ssh-connection`, `${h} powershell`]));
    expect(await cluster()).to.deep.equal(before);
  });

  it('verify exits 0 and shows what the services hold', async () => {
    const verify = await wproxy(fleet(), ['verify', ...ONLY_WIN_1]);
    expectExit(verify, 0);
    expect(verify.stdout).to.include((await wanted(fleet())).HTTPS_PROXY);
    expect(verify.stdout)
      .to.match(/kubelet +current/)
      .and.to.match(/containerd +current/);
  });
});
