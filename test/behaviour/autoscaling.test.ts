import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import type { HistoryResult } from '../../src/results/history.js';
import { fingerprintOf, hostAddress, newKeyPair } from '../harness/fleet/files.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { nodeObject } from '../harness/fleet/objects.js';
import { applyManifests, deleteManifests, useAccount } from '../harness/lab/accounts.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';
import { expectExit, wanted } from '../harness/support/scenes.js';
import { startWatch } from '../harness/support/watch.js';

const NODES = '/api/v1/nodes';
const RECORD = 'wproxy/host-key';
const OTHER_KEY = newKeyPair().public;

describe('autoscaled nodes, with hostKeyChecking: per-node', () => {
  const fleet = useFleet({ reset: 'once' });
  const file = (name: string) => join(fleet().dir, name);
  const metadataOf = async (name: string) =>
    (await admin(fleet(), 'GET', `${NODES}/${name}`)).metadata;
  const recordOf = async (name: string) => (await metadataOf(name)).annotations?.[RECORD];
  const annotate = (name: string, annotations: object) =>
    admin(fleet(), 'PATCH', `${NODES}/${name}`, { metadata: { annotations } });
  const recordFor = (uid: string, key: string) =>
    `${uid} ecdsa-sha2-nistp256 ${fingerprintOf(key)}`;
  let keys: string[];
  let staleKnownHosts: string;

  /** Only the lab's API server knows RBAC. */
  async function logInAs(account: string): Promise<void> {
    if (fleet().kind === 'lab') await useAccount(fleet(), account);
  }

  before(async () => {
    const { hosts } = parse(await readFile(file('inventory.yaml'), 'utf8'));
    const blocks = hosts.map(
      ({ address, port }: Record<string, string>, index: number) =>
        `Host ${hostAddress(index + 1)}\n  HostName ${address}\n  Port ${port}\n`,
    );
    await writeFile(file('ssh_config'), blocks.join(''));
    const knownHosts = await readFile(file('known_hosts'), 'utf8');
    keys = knownHosts.match(/ecdsa.*/g) ?? [];
    // Every address has had another machine before.
    staleKnownHosts = knownHosts.replace(/ecdsa.*/g, OTHER_KEY.trim());
    await writeFile(file('known_hosts'), staleKnownHosts);
    await editInventory(fleet(), {
      hosts: [{ selector: 'kubernetes.io/hostname!=win-2' }],
      'ssh.config': './ssh_config',
      'ssh.hostKeyChecking': 'per-node',
      'antrea.cleanup': 'off',
      'rollout.settle': '0s',
    });
    if (fleet().kind === 'lab') await applyManifests(fleet(), ['rbac', 'source-openshift']);
  });

  after(async () => fleet().kind === 'lab' && (await deleteManifests(fleet())));

  it('stores nothing in a command that only reads', async () => {
    await logInAs('wproxy-sync');
    expectExit(await wproxy(fleet(), ['sync', '--dry-run', '--limit', 'win-1']), 2);
    expect(await recordOf('win-1')).to.equal(undefined);
  });

  it('refuses another key on the same Node', async () => {
    const record = recordFor((await metadataOf('win-3')).uid, OTHER_KEY);
    await annotate('win-3', { [RECORD]: record });
    for (const [account, command] of [
      ['wproxy-read', 'diff'],
      ['wproxy-sync', 'sync'],
    ]) {
      await logInAs(account);
      const { error } = (await wproxyJson(fleet(), [command, '--limit', 'win-3'])).json.hosts[0];
      expect(error?.code).to.equal('ssh-host-key-changed');
      expect(error?.hint).to.include(`kubectl annotate node win-3 ${RECORD}-`);
    }
    expectExit(await wproxy(fleet(), ['trust', '--yes', '--limit', 'win-3']), 1);
    expect(await recordOf('win-3')).to.equal(record);
  });

  it('lets trust record a key on its Node, and in the history', async () => {
    await annotate('win-1', { [RECORD]: null });
    expectExit(await wproxy(fleet(), ['trust', '--yes', '--limit', 'win-1']), 0);
    expect(await recordOf('win-1')).to.equal(recordFor((await metadataOf('win-1')).uid, keys[0]));
    const [run] = (await wproxyJson<HistoryResult>(fleet(), ['history'])).json.runs;
    expect(run).to.include({ command: 'trust', detail: 'Recorded the host key of win-1' });
  });

  it('lets watch take on a Node that joins at a reused address', async () => {
    await annotate('win-1', { 'wproxy/exclude': 'true' });
    const { uid } = await metadataOf('win-3');
    await admin(fleet(), 'DELETE', `${NODES}/win-3`);
    const watch = startWatch(fleet(), []);
    try {
      expect((await watch.result(1)).hosts.map(({ name }) => name)).to.eql(['win-1']);
      const node = nodeObject({ name: 'win-3', address: hostAddress(3) }, '1');
      // Not even a copy of the old Node's record stands in its way.
      const metadata = { ...node.metadata, annotations: { [RECORD]: recordFor(uid, OTHER_KEY) } };
      await admin(fleet(), 'POST', NODES, { ...node, metadata });
      const { hosts } = await watch.result(2);
      expect(hosts[1], JSON.stringify(hosts)).to.include({ status: 'changed', restarts: 1 });
    } finally {
      expectExit(await watch.stop(), 0);
    }
    const held = await fleet().host('win-3').serviceEnvironment('kubelet');
    expect(held).to.include(await wanted(fleet()));
    expect(await recordOf('win-3')).to.equal(recordFor((await metadataOf('win-3')).uid, keys[2]));
    expect(await readFile(file('known_hosts'), 'utf8')).to.equal(staleKnownHosts);
  });

  it("names an old Node that still has the new machine's address, and stops", async () => {
    await admin(fleet(), 'POST', NODES, nodeObject({ name: 'old', address: hostAddress(3) }, '1'));
    try {
      const [{ error }] = (await wproxyJson(fleet(), ['sync', '--limit', 'old'])).json.hosts;
      expect(error?.message).to.include('Nodes old and win-3 both have the address');
      expect(error?.hint).to.include('Delete the Node whose machine is gone');
    } finally {
      await admin(fleet(), 'DELETE', `${NODES}/old`);
    }
  });

  it('is refused outside Kubernetes', async () => {
    await editInventory(fleet(), { cluster: 'none', hosts: ['win-1'], 'proxy.source': 'none' });
    const { error } = (await wproxyJson(fleet(), ['config'])).json;
    expect(error?.message).to.match(/inventory\.yaml:\d+.*per-node/);
  });
});
