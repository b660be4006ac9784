import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { INSIDE, OUTSIDE } from '../harness/fleet/names.js';
import { NO_PROXY } from '../harness/fleet/objects.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';
import { imageFor } from '../harness/support/images.js';
import { newAuthority, newServer } from '../harness/support/pki.js';
import { expectExit, expectNoLeak, ONLY_WIN_1, SECRET } from '../harness/support/scenes.js';

const { manifest, config } = imageFor('windows');

describe('a registry whose blobs come from a host that only the proxy reaches', () => {
  const fleet = useFleet({ reset: 'once' });
  let registry: Server;
  const at = (name: string) => `${name}:${(registry.address() as AddressInfo).port}`;

  before(async () => {
    const [servers, signer] = [await newAuthority('Servers'), await newAuthority('Proxy')];
    const { pem: cert, key } = await newServer([OUTSIDE, INSIDE], { by: servers });
    registry = createServer({ cert, key }, ({ url }, response) => {
      const location = `https://${at(OUTSIDE)}/blob?signature=${SECRET}`;
      if (url === `/v2/app/manifests/${manifest.digest}`) response.end(manifest.text);
      else if (url === `/v2/app/blobs/${config.digest}`)
        response.writeHead(307, { location }).end();
      else if (url?.startsWith('/blob')) response.end(config.text);
      else response.writeHead(url === '/v2/' ? 200 : 404).end();
    });
    await once(registry.listen(0, '127.0.0.1'), 'listening');

    const login = { user: 'svc', password: SECRET };
    const url = await fleet().inspectingProxy({ signer, serverCA: servers.pem, login });
    await writeFile(join(fleet().dir, 'ca.pem'), signer.pem);
    const httpsProxy = url.replace('//', `//svc:${SECRET}@`);
    await editInventory(fleet(), {
      proxy: { httpsProxy, noProxy: NO_PROXY, trustedCA: './ca.pem' },
      'antrea.cleanup': 'off',
    });
    const images = [{ names: [`${at(INSIDE)}/app@${manifest.digest}`] }];
    await admin(fleet(), 'PATCH', '/api/v1/nodes/win-1/status', { status: { images } });
  });

  after(() => registry.close().closeAllConnections());

  it("is proved by containerd's client at the first sync", async () => {
    const sync = await wproxy(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(sync, 0);
    expect(sync.stdout).to.include(`Pull proved with containerd's client: ${at(INSIDE)}.`);
  });

  it('has the node put back when NO_PROXY cuts that host off', async () => {
    await editInventory(fleet(), { 'proxy.extraNoProxy': [OUTSIDE] });
    const sync = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(sync, 1);
    await expectNoLeak(fleet(), sync);
    const [host] = sync.json.hosts;
    expect(host).to.containSubset({ restored: true, error: { code: 'pull-failed' } });
    expect(host.error?.message).to.include('such host');
    const held = await fleet().host('win-1').serviceEnvironment('containerd');
    expect(held.NO_PROXY).to.equal(NO_PROXY);
  });
});
