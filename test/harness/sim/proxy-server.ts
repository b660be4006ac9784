import { once } from 'node:events';
import {
  createServer,
  request as send,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import { connect, isIPv4, type AddressInfo } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';

export interface ProxyServer {
  readonly url: string;
  stop(): Promise<void>;
}

/** A forward proxy that takes any credentials, reaches loopback only and resolves no names. */
export async function startProxyServer(): Promise<ProxyServer> {
  const sockets = new Set<Duplex>();
  const server = createServer(forward).on('connect', tunnel);
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('error', () => undefined).on('close', () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function forward(request: IncomingMessage, response: ServerResponse): void {
  const target = loopbackTarget(request.url ?? '');
  if (!target) return void response.writeHead(403).end();
  const headers = Object.fromEntries(
    Object.entries(request.headers).filter(([name]) => !name.startsWith('proxy-')),
  );
  const upstream = send({ ...target, method: request.method, headers, agent: false }, (reply) => {
    pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), () => undefined);
  });
  upstream.on('error', () =>
    response.headersSent ? response.destroy() : response.writeHead(502).end(),
  );
  response.on('close', () => upstream.destroy());
  request.pipe(upstream);
}

function tunnel(request: IncomingMessage, client: Duplex, head: Buffer): void {
  const target = loopbackTarget(`http://${request.url}`);
  if (!target) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  const refuse = () => client.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
  const upstream = connect(target.port, target.host, () => {
    upstream.off('error', refuse).write(head);
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    pipeline(client, upstream, client, () => undefined);
  });
  upstream.on('error', refuse);
  client.on('close', () => upstream.destroy());
}

function loopbackTarget(url: string): { host: string; port: number; path: string } | undefined {
  if (!URL.canParse(url)) return undefined;
  const { hostname, port, pathname, search } = new URL(url);
  const host = hostname === 'localhost' ? '127.0.0.1' : hostname;
  if (!isIPv4(host) || !host.startsWith('127.')) return undefined;
  return { host, port: Number(port || 80), path: pathname + search };
}
