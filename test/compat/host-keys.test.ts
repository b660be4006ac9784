import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { fingerprintOf } from '../harness/fleet/files.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';
import { ONLY_WIN_1 } from '../harness/support/scenes.js';
import { recorded } from './recorded.js';

const NODE = '/api/v1/nodes/win-1';
const FINGERPRINT = /SHA256:[\w+/]+/;

describe('the host key that 41f1955 recorded on a Node', () => {
  const fleet = useFleet();
  const { uid, annotations } = JSON.parse(recorded('41f1955/host-key.json'));
  const record: string = annotations['wproxy/host-key'];
  let ownKey: string;

  beforeEach(async () => {
    const knownHosts = join(fleet().dir, 'known_hosts');
    [ownKey] = /ecdsa.*/.exec(await readFile(knownHosts, 'utf8'))!;
    await writeFile(knownHosts, '');
    await editInventory(fleet(), { 'ssh.hostKeyChecking': 'per-node', 'hosts.0.node': 'win-1' });
  });

  /** Each fleet makes up its UIDs and keys anew. */
  async function diffWith(text: string) {
    const { metadata } = await admin(fleet(), 'GET', NODE);
    const annotations = { 'wproxy/host-key': text.replace(uid, metadata.uid) };
    await admin(fleet(), 'PATCH', NODE, { metadata: { annotations } });
    return (await wproxyJson(fleet(), ['diff', ...ONLY_WIN_1])).json.hosts[0];
  }

  it('lets that key in', async () => {
    const host = await diffWith(record.replace(FINGERPRINT, fingerprintOf(ownKey)));
    expect(host.status).to.equal('drift');
  });

  it('keeps another key out', async () => {
    const { error } = await diffWith(record);
    expect(error?.code).to.equal('ssh-host-key-changed');
    expect(error?.message).to.include(FINGERPRINT.exec(record)![0]);
  });
});
