import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect } from 'chai';
import { readKubeconfig } from '../harness/fleet/api.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { expectExit } from '../harness/support/scenes.js';

describe('diff and verify dial the hosts before the cluster has answered', () => {
  const fleet = useFleet({ reset: 'once' });
  const originals = new Map<string, string>();
  const path = (file: string) => join(fleet().dir, file);
  const servers: Server[] = [];

  async function listen(onSocket: (socket: Socket) => void) {
    const server = createServer((socket) => onSocket(socket.on('error', () => undefined)));
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { server, port: (server.address() as AddressInfo).port };
  }

  before(async () => {
    for (const file of ['inventory.yaml', 'kubeconfig']) {
      originals.set(file, await readFile(path(file), 'utf8'));
    }
  });

  /** The one host never answers, and the API server only does once that host has been dialled. */
  beforeEach(async () => {
    const host = await listen((socket) => socket.resume());
    const dialled = once(host.server, 'connection');
    const api = new URL((await readKubeconfig(path('kubeconfig'))).server);
    const gate = await listen(async (socket) => {
      await dialled;
      pipeline(socket, connect(Number(api.port), api.hostname), socket, () => undefined);
    });
    const kubeconfig = originals.get('kubeconfig') ?? '';
    await writeFile(path('kubeconfig'), kubeconfig.replace(api.host, `127.0.0.1:${gate.port}`));
    await editInventory(fleet(), {
      hosts: [{ name: 'silent', address: '127.0.0.1', port: host.port }],
      'ssh.connectTimeout': '1h',
    });
  });

  afterEach(async () => {
    for (const server of servers.splice(0)) server.close();
    for (const [file, text] of originals) await writeFile(path(file), text);
  });

  for (const command of ['diff', 'verify']) {
    it(`${command} ends without waiting for the host if the source fails`, async () => {
      await editInventory(fleet(), {
        proxy: { source: 'configmap', namespace: 'default', name: 'missing' },
      });
      const run = await wproxyJson(fleet(), [command]);
      expectExit(run, 1);
      expect(run.json).to.deep.include({ command: 'error', hosts: [] });
      expect(run.json.error?.message).to.include('missing');
      expect(run.stderr).not.to.include('Observing');
    });
  }

  it('refuses another cluster than cluster.expect, though the source needs none', async () => {
    await editInventory(fleet(), {
      proxy: { source: 'none' },
      'cluster.expect': '0a0a0a0a-0000-4000-8000-00000000000f',
    });
    const run = await wproxyJson(fleet(), ['diff']);
    expectExit(run, 1);
    expect(run.json.error).to.include({ code: 'wrong-cluster' });
    expect(run.json.hosts).to.deep.equal([]);
  });
});
