import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Notification } from '../../../src/notify/notification.js';
import { SECRET } from './scenes.js';

/** A webhook on loopback, whose URL holds the secret that tests look for. */
export async function startReceiver() {
  const received: Notification[] = [];
  const behaviour = { status: 200 as number | 'silence' };
  const server = createServer(async (request, response) => {
    const isJson = request.headers['content-type'] === 'application/json';
    if (request.method !== 'POST' || !isJson || request.url !== `/services/${SECRET}`) {
      return void response.writeHead(400).end();
    }
    received.push((await json(request)) as Notification);
    if (behaviour.status !== 'silence') response.writeHead(behaviour.status).end('ok');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/services/${SECRET}`,
    behaviour,
    /** What has arrived since the last call. */
    take: () => received.splice(0),
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;
