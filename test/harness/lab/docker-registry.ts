/** Debian's docker-registry, with TLS, for the fleet's own names. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { join } from 'node:path';
import { statePath } from '../fleet/ledger.js';
import { OUTSIDE } from '../fleet/names.js';
import type { ImageObject } from '../support/images.js';
import { newServer, type Signer } from '../support/pki.js';
import { unpackDebianPackage } from './debian.js';
import { freePort, startServer } from './processes.js';

/** A private one knows no user, so it asks everyone for a login. */
export async function startRegistry(dir: string, ca: Signer, { isPrivate = false } = {}) {
  const program = join(await unpackDebianPackage('docker-registry'), 'docker-registry');
  const port = await freePort();
  const name = `registry-${port}`;
  const file = (path: string) => join(statePath(dir, name), path);
  const { pem, key } = await newServer([OUTSIDE], { by: ca });
  const settings = {
    version: '0.1',
    storage: { inmemory: {} },
    http: {
      addr: `127.0.0.1:${port}`,
      tls: { certificate: file('tls.pem'), key: file('tls.pem') },
    },
    ...(isPrivate && { auth: { htpasswd: { realm: 'lab', path: file('users') } } }),
  };
  await mkdir(file('.'));
  await writeFile(file('tls.pem'), pem + key);
  await writeFile(file('users'), '');
  await writeFile(file('config.yml'), JSON.stringify(settings));
  const server = startServer(dir, name, [program, 'serve', file('config.yml')]);
  await server.until(() => readFileSync(statePath(dir, `${name}.log`)).includes('listening on'));

  async function send(method: string, path: string, type: string, body = '') {
    const to = { host: '127.0.0.1', port, servername: OUTSIDE, ca: ca.pem, agent: false };
    const sent = request({ ...to, method, path, headers: { 'content-type': type } }).end(body);
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    if (reply.resume().statusCode! >= 300) throw new Error(`${path}: HTTP ${reply.statusCode}`);
    return new URL(reply.headers.location ?? '');
  }

  return {
    host: `${OUTSIDE}:${port}`,
    stop: () => server.stop(),
    async pushBlob(repository: string, { digest, text }: ImageObject) {
      const type = 'application/octet-stream';
      const { pathname, search } = await send('POST', `/v2/${repository}/blobs/uploads/`, type);
      await send('PUT', `${pathname}${search}&digest=${digest}`, type, text);
    },
    async pushManifest(repository: string, object: ImageObject, tag = object.digest) {
      await send('PUT', `/v2/${repository}/manifests/${tag}`, object.mediaType, object.text);
    },
  };
}
