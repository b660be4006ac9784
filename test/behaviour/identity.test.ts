import { once } from 'node:events';
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect } from 'chai';
import { parse } from 'yaml';
import { readKubeconfig } from '../harness/fleet/api.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';
import { expectDisruptions, leaseOf, logOf, stored } from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1 } from '../harness/support/scenes.js';

describe('hosts and clusters that are not what they should be', () => {
  const fleet = useFleet({ reset: 'once' });
  const originals = new Map<string, string>();
  const path = (file: string) => join(fleet().dir, file);
  const inventoryHosts = () => parse(originals.get('inventory.yaml') ?? '').hosts;

  before(async () => {
    for (const file of ['inventory.yaml', 'known_hosts']) {
      originals.set(file, await readFile(path(file), 'utf8'));
    }
  });

  // Cheaper than a reset, and enough while every run is refused.
  afterEach(async () => {
    for (const [file, text] of originals) await writeFile(path(file), text);
    await expectDisruptions(fleet(), []);
    expect((await leaseOf(fleet()))?.spec?.acquireTime).to.equal(undefined);
  });

  it('refuses an unknown host key and a changed one, and runs nothing there', async () => {
    const [first = '', , third = ''] = originals.get('known_hosts')?.split('\n') ?? [];
    await writeFile(path('known_hosts'), `${first.split(' ')[0]} ${third.replace(/^\S+ /, '')}\n`);
    const sync = await wproxyJson(fleet(), ['sync', '--limit', 'win-1,win-2']);
    expectExit(sync, 1);
    expect(sync.json.hosts.map(({ error }) => error?.code)).to.deep.equal([
      'ssh-host-key-changed',
      'ssh-host-key-unknown',
    ]);
    expect(await logOf(fleet(), 'powershell')).to.deep.equal([]);
  });

  it('dials no host when the cluster is not the one that cluster.expect pins', async () => {
    const dialled = await logOf(fleet(), 'ssh-connection');
    for (const other of ['0a0a0a0a-0000-4000-8000-00000000000f', 'https://other.example:6443']) {
      await editInventory(fleet(), { 'cluster.expect': other });
      const sync = await wproxyJson(fleet(), ['sync']);
      expectExit(sync, 1);
      expect(sync.json.error).to.include({ code: 'wrong-cluster' });
      expect(sync.json.error?.message).to.include(other);
    }
    expect(await logOf(fleet(), 'ssh-connection')).to.deep.equal(dialled);
  });

  it("accepts a cluster pinned by kube-system's UID or by its server", async () => {
    const { metadata } = await admin(fleet(), 'GET', '/api/v1/namespaces/kube-system');
    const { server } = await readKubeconfig(path('kubeconfig'));
    for (const identity of [metadata.uid, `${server}/`]) {
      await editInventory(fleet(), { 'cluster.expect': identity });
      expectExit(await wproxy(fleet(), ['history']), 0);
    }
  });

  it('refuses two hosts that are one machine', async () => {
    const [first] = inventoryHosts();
    // A second way in, so that only the machine itself can tell.
    const relay = createServer((socket) => {
      pipeline(socket, connect(first.port, first.address), socket, () => undefined);
    });
    await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
    const twin = {
      name: 'twin',
      address: '127.0.0.1',
      port: (relay.address() as AddressInfo).port,
    };
    const key = originals.get('known_hosts')?.split('\n')[0]?.replace(/^\S+ /, '');
    await appendFile(path('known_hosts'), `[${twin.address}]:${twin.port} ${key}\n`);
    await editInventory(fleet(), { hosts: [first, twin] });

    const sync = await wproxyJson(fleet(), ['sync']).finally(() => relay.close());
    expectExit(sync, 1);
    expect(sync.json.error?.message).to.equal('The hosts win-1 and twin are the same machine');
    expect(await stored(fleet(), 'win-1')).to.deep.equal({});
  });

  it('refuses a host that is said to be the Node of another', async () => {
    await editInventory(fleet(), { hosts: [{ ...inventoryHosts()[0], node: 'win-2' }] });
    const sync = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(sync, 1);
    expect(sync.json.hosts[0]?.error).to.include({ step: 'match', code: 'node-ambiguous' });
  });
});

describe('one unreachable host', () => {
  const fleet = useFleet({ reset: 'once' });
  const failure = { step: 'observe', code: 'ssh-unreachable' };

  before(() => fleet().host('win-1').misbehave({ sshDown: true }));

  it('hides no other from diff, and its exit code wins over drift', async () => {
    const diff = await wproxyJson(fleet(), ['diff']);
    expectExit(diff, 1);
    expect(diff.json.result).to.equal('failed');
    expect(diff.json).not.to.have.property('error');
    expect(diff.json.hosts.map(({ status }) => status)).to.deep.equal(['failed', 'drift', 'drift']);
    expect(diff.json.hosts[0]?.error).to.include(failure).and.to.include.keys('message', 'hint');
  });

  it('does not keep sync from the others', async () => {
    await editInventory(fleet(), { proxy: { source: 'none' } });
    const sync = await wproxyJson(fleet(), ['sync', '--limit', '!win-3']);
    expectExit(sync, 1);
    expect(sync.json.hosts).to.containSubset([{ error: failure }, { status: 'changed' }]);
    expect(await fleet().host('win-2').shutdownScripts()).to.have.length(1);
  });
});
