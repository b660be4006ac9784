/** The servers and files that generated kubeconfigs name. The API server only says what it saw. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import type { RequestListener, Server } from 'node:http';
import http from 'node:http';
import https from 'node:https';
import { connect, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { run } from '../../harness/lab/processes.js';
import { IdentityProvider, subjectOf } from '../../harness/sim/identity-provider.js';
import { startSocksProxy } from '../../harness/sim/socks-proxy.js';

const CA = ['basicConstraints=critical,CA:true'];
const CERTIFICATES: [name: string, issuer: string | null, extensions: string[]][] = [
  ['root', null, CA],
  ['stranger', null, CA],
  ['intermediate', 'root', CA],
  ['server', 'intermediate', ['subjectAltName=IP:127.0.0.1,DNS:localhost,DNS:api.example']],
  ['client', 'root', []],
  ['issued', 'root', []],
];

/** Prints a token that shows what the plugin was given, or with `cert` a client certificate. */
const PLUGIN = `#!/bin/sh
if [ "$1" = cert ]; then exec cat "$(dirname "$0")/issued.json"; fi
case "$KUBERNETES_EXEC_INFO" in *'"server"'*) told=cluster;; *) told=nothing;; esac
echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential",
  "status":{"token":"plugin-'"$1-$FLAVOUR-$told"'"}}'
`;

export type Stage = Awaited<ReturnType<typeof setStage>>;

export async function setStage(dir: string) {
  const pem = (name: string) => readFileSync(join(dir, name), 'utf8');
  await makeCertificates(dir);
  await mkdir(join(dir, 'no-certificates'));
  await writeFile(join(dir, 'token'), 'from-file\n');
  await writeFile(join(dir, 'plugin'), PLUGIN, { mode: 0o755 });
  const status = { clientCertificateData: pem('issued.crt'), clientKeyData: pem('issued.key') };
  const credential = { apiVersion: 'client.authentication.k8s.io/v1', kind: 'ExecCredential' };
  await writeFile(join(dir, 'issued.json'), JSON.stringify({ ...credential, status }));

  const identityProvider = new IdentityProvider(() => new Date());
  const tls = { cert: pem('server.crt') + pem('intermediate.crt'), key: pem('server.key') };
  const asksForCertificate = { ca: pem('root.crt'), requestCert: true, rejectUnauthorized: false };
  const api = https.createServer({ ...tls, ...asksForCertificate }, (request, response) =>
    (request.url?.startsWith('/idp') ? identityProvider.serve : mirror)(request, response),
  );
  const socks = await startSocksProxy();
  /** What any of the proxies was asked to dial. */
  const tunnels = socks.asked;
  const proxies = [http.createServer(), https.createServer(tls)];
  for (const proxy of proxies) {
    proxy.on('connect', ({ url, headers }, client) => {
      tunnels.push(`${url} ${headers['proxy-authorization']}`);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(client, connect(port, '127.0.0.1'), client, () => undefined);
    });
  }
  const [port, httpPort, httpsPort] = await Promise.all([api, ...proxies].map(listen));
  return {
    dir,
    port,
    pem,
    identityProvider,
    tunnels,
    proxyUrls: {
      http: `http://svc:p%40ss@127.0.0.1:${httpPort}`,
      https: `https://127.0.0.1:${httpsPort}`,
      socks: socks.url,
    },
    stop() {
      for (const server of [api, ...proxies]) server.close().closeAllConnections();
      socks.stop();
    },
  };
}

const mirror: RequestListener = ({ url = '', headers, headersDistinct, socket }, response) => {
  if (url.startsWith('/moved')) {
    return response.writeHead(307, { location: url.replace('/moved', '/here') }).end();
  }
  const { authorization } = headers;
  const seen = {
    url,
    host: headers.host,
    name: (socket as TLSSocket & { servername: string | false }).servername,
    certificate: (socket as TLSSocket).getPeerCertificate().subject?.CN,
    authorization: authorization?.endsWith('.unsigned') ? subjectOf(authorization) : authorization,
    ...Object.fromEntries(
      Object.entries(headersDistinct).filter(([name]) => name.startsWith('impersonate-')),
    ),
  };
  const platform = `seen:${Buffer.from(JSON.stringify(seen)).toString('hex')}`;
  return response.end(JSON.stringify({ gitVersion: 'v1.34.0', platform }));
};

/** The server poses as `/version`, and puts what it saw into a field that kubectl prints. */
export function seenIn(output: string): object | undefined {
  const hex = /seen:(\w+)/.exec(output)?.[1];
  return hex && JSON.parse(Buffer.from(hex, 'hex').toString());
}

async function makeCertificates(cwd: string) {
  for (const [name, issuer, extensions] of CERTIFICATES) {
    const request = `req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.crt`;
    const signer = issuer ? ['-CA', `${issuer}.crt`, '-CAkey', `${issuer}.key`] : [];
    const added = extensions.flatMap((extension) => ['-addext', extension]);
    await run('openssl', [...request.split(' '), ...signer, ...added], { cwd });
  }
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
