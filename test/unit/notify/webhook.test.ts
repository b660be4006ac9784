import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { type AddressInfo, connect, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect } from 'chai';
import { loadInventory } from '../../../src/inventory/load.js';
import { postJson } from '../../../src/notify/webhook.js';
import { systemClock } from '../../../src/support/clock.js';
import { Secret } from '../../../src/support/secret.js';
import { newAuthority, newServer } from '../../harness/support/pki.js';
import { startReceiver } from '../../harness/support/receiver.js';
import { SECRET } from '../../harness/support/scenes.js';

const post = (url: string, env = {}) => postJson(new Secret(url), {}, { env, clock: systemClock });

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

describe('the webhook', () => {
  let folder: string;
  before(async () => void (folder = await mkdtemp(join(tmpdir(), 'wproxy-webhook-'))));
  after(() => rm(folder, { recursive: true }));

  function write(name: string, text: string): string {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  }

  it('says why it failed, with no part of the URL', async () => {
    const receiver = await startReceiver();
    const faults = [];
    for (const status of [204, 302, 400, 429, 500]) {
      receiver.behaviour.status = status;
      faults.push(await post(receiver.url));
    }
    await receiver.stop();
    expect([...faults, await post(receiver.url)]).to.eql([
      null,
      { reason: 'it answered with HTTP 302', isFinal: false },
      { reason: 'it answered with HTTP 400', isFinal: true },
      { reason: 'it answered with HTTP 429', isFinal: false },
      { reason: 'it answered with HTTP 500', isFinal: false },
      { reason: 'the connection failed (ECONNREFUSED)', isFinal: false },
    ]);
  });

  it("goes through HTTPS_PROXY, and checks the receiver's certificate", async () => {
    const authority = await newAuthority('Webhook CA');
    const { pem: cert, key } = await newServer(['hooks.localhost'], { by: authority });
    const receiver = createServer({ cert, key }, (_, response) => response.end('ok'));
    const port = await listen(receiver);
    const tunnels: unknown[] = [];
    const proxy = createProxy().on('connect', ({ url }, client) => {
      tunnels.push(url);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(client, connect(port, '127.0.0.1'), client, () => undefined);
    });
    const env = { https_proxy: `127.0.0.1:${await listen(proxy)}` };
    const url = `https://hooks.localhost:${port}/${SECRET}`;
    try {
      expect((await post(url, env))?.reason).to.match(
        /^the connection failed \(.*(CERT|SIGNATURE)/,
      );
      const NODE_EXTRA_CA_CERTS = write('ca.pem', authority.pem);
      expect(await post(url, { ...env, NODE_EXTRA_CA_CERTS })).to.equal(null);
      expect(tunnels).to.eql([`hooks.localhost:${port}`, `hooks.localhost:${port}`]);
    } finally {
      receiver.close();
      proxy.close();
    }
  });

  it('may be missing only for a command that an admin on call needs', async () => {
    const text =
      'proxy: {source: none}\nhosts: [win-1.example]\nnotify: {webhook: {fromEnv: HOOK}}\n';
    const load = (isUrgent: boolean) =>
      loadInventory(write('inventory.yaml', text), { env: {}, sourceNames: ['none'], isUrgent });
    expect((await load(true)).warnings.join()).to.match(/HOOK, which is not set. No notification/);
    expect(await load(false).catch(({ code }) => code)).to.equal('inventory-invalid');
  });

  it('is refused with its line if it is no URL, and is not shown', async () => {
    const text = `proxy: {source: none}\nhosts: [win-1.example]\nnotify: {webhook: ${SECRET}}\n`;
    const loading = loadInventory(write('inventory.yaml', text), {
      env: {},
      sourceNames: ['none'],
    });
    expect(await loading.catch(({ message }) => message))
      .to.include('inventory.yaml:3: notify.webhook is not a URL')
      .and.not.to.include(SECRET);
  });
});
