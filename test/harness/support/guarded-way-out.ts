import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { OUTSIDE } from '../fleet/names.js';
import type { Fleet } from '../fleet/types.js';
import { editInventory } from './cli.js';
import { startPod } from './cluster.js';
import { newAuthority, newServer } from './pki.js';
import { SECRET, setProxy } from './scenes.js';
import { ownedBy, podObject } from './workloads.js';

/** A registry that a pod pulls from, behind a proxy with a password. The source names that proxy. */
export async function startGuardedWayOut(fleet: Fleet) {
  const [servers, signer] = [await newAuthority('Servers CA'), await newAuthority('Proxy CA')];
  const { pem: cert, key } = await newServer([OUTSIDE], { by: servers });
  const registry = createServer({ cert, key }, (_, response) => response.writeHead(401).end());
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  const image = `${OUTSIDE}:${(registry.address() as AddressInfo).port}/shop:1`;
  const spec = { nodeName: 'win-2', containers: [{ name: 'shop', image }] };
  await startPod(fleet, podObject('shop', ownedBy(), spec));

  const accept = (password: string) =>
    fleet.inspectingProxy({ signer, serverCA: servers.pem, login: { user: 'svc', password } });
  const url = (await accept(SECRET)).replace('//', `//svc:${SECRET}@`);
  await setProxy(fleet, { httpProxy: url, httpsProxy: url });
  await writeFile(join(fleet.dir, 'ca.pem'), signer.pem);
  await editInventory(fleet, { 'proxy.trustedCA': './ca.pem', 'antrea.cleanup': 'off' });
  return {
    revoke: () => accept('another'),
    restore: () => accept(SECRET),
    stop: () => registry.close().closeAllConnections(),
  };
}
