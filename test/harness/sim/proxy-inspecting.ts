import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { createSecureContext, type TlsOptions } from 'node:tls';
import { INSIDE, OUTSIDE } from '../fleet/names.js';
import type { InspectingProxySettings } from '../fleet/types.js';

const NAMES = [OUTSIDE, INSIDE];

/** Does for https:// URLs what the lab's Squid does. It keeps its port from one start to the next. */
export class SimInspectingProxy {
  readonly #sockets = new Set<Duplex>();
  #port = 0;
  #server?: http.Server;

  async start(settings: InspectingProxySettings): Promise<string> {
    await this.stop();
    // Loaded late, since most fleets never need it.
    const { newServer } = await import('../support/pki.js');
    const { signer, serverCA } = settings;
    const { pem, key } = await newServer(NAMES, { by: signer });
    // As Squid does, it signs for any name, so that the client gets to read the refusal.
    const SNICallback: TlsOptions['SNICallback'] = (name, use) =>
      void newServer([name], { by: signer }).then((own) =>
        use(null, createSecureContext({ cert: own.pem + signer.pem, key: own.key })),
      );
    const inspector = https.createServer(
      { cert: pem + signer.pem, key, SNICallback },
      (request, response) => forward(request, response, serverCA),
    );
    const server = http.createServer().on('connect', (request, client) => {
      const refusal = refusalOf(request, settings);
      if (refusal) return void client.end(`HTTP/1.1 ${refusal}\r\n\r\n`);
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      inspector.emit('connection', client);
    });
    server.on('connection', (socket) => this.#sockets.add(socket.on('error', () => undefined)));
    await once(server.listen(this.#port, '127.0.0.1'), 'listening');
    this.#server = server;
    this.#port = (server.address() as AddressInfo).port;
    return `http://127.0.0.1:${this.#port}`;
  }

  async stop(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    this.#sockets.clear();
    if (this.#server) await once(this.#server.close(), 'close');
    this.#server = undefined;
  }
}

/** Only a login is refused before the tunnel. Any other refusal is a page inside it. */
function refusalOf({ headers }: http.IncomingMessage, settings: InspectingProxySettings) {
  const { login, ntlm } = settings;
  if (
    ntlm ||
    headers['proxy-authorization'] !== `Basic ${btoa(`${login.user}:${login.password}`)}`
  ) {
    const challenge = ntlm ? 'NTLM' : 'Basic realm="proxy"';
    return `407 Proxy Authentication Required\r\nProxy-Authenticate: ${challenge}`;
  }
  return null;
}

function forward(request: http.IncomingMessage, response: http.ServerResponse, ca: string): void {
  const { hostname, port, pathname } = new URL(`https://${request.headers.host}${request.url}`);
  if (!NAMES.includes(hostname) || pathname.startsWith('/forbidden')) {
    return void response.writeHead(403).end();
  }
  const target = { host: '127.0.0.1', port, servername: hostname, path: pathname };
  https
    .get({ ...target, ca, agent: false }, (reply) => {
      pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), () => undefined);
    })
    .on('error', () => response.writeHead(503).end());
}
