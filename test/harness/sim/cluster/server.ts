import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../../../src/support/errors.js';
import type { SimCluster } from './cluster.js';
import { Refusal, type Reply } from './resources.js';

const JSON_TYPE = { 'content-type': 'application/json' };

interface ServerOptions {
  readonly token?: string;
  /** Told of each request's URL and body, each reply's body, and each line of a watch. */
  readonly onTraffic?: (text: string) => void;
}

/** Serves the cluster over plain HTTP on loopback. With a token, other callers get 401. */
export async function serveCluster(
  cluster: SimCluster,
  { token, onTraffic = () => undefined }: ServerOptions = {},
): Promise<{ url: string; close: () => Promise<void> }> {
  const server = createServer((request, response) => {
    if (token && request.headers.authorization !== `Bearer ${token}`) {
      return send(response, new Refusal(401, 'Unauthorized', 'Unauthorized').reply);
    }
    respond(cluster, request, response, onTraffic).catch((error) => {
      if (response.headersSent) response.destroy();
      else send(response, new Refusal(400, 'BadRequest', messageOf(error)).reply);
    });
  });
  server.keepAliveTimeout = 90_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

async function respond(
  cluster: SimCluster,
  request: IncomingMessage,
  response: ServerResponse,
  onTraffic: (text: string) => void,
) {
  const { method = 'GET', url = '/', headers } = request;
  const body = await text(request);
  onTraffic(url + body);
  if (!/[?&]watch=(true|1)/.test(url)) {
    const parsed = body === '' ? undefined : JSON.parse(body);
    return onTraffic(
      send(response, cluster.handle(method, url, parsed, headers['content-type'] ?? '')),
    );
  }
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const { status, lines } = cluster.watch(url, gone.signal);
  response.writeHead(status, JSON_TYPE).flushHeaders();
  for await (const line of lines) {
    onTraffic(line);
    response.write(`${line}\n`);
  }
  response.end();
}

function send(response: ServerResponse, { status, body }: Reply): string {
  const json = JSON.stringify(body);
  response.writeHead(status, JSON_TYPE).end(json);
  return json;
}
