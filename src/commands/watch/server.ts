import { once } from 'node:events';
import { createServer } from 'node:http';
import { formatEndpoint } from '../../support/endpoint.js';
import { messageOf, WproxyError } from '../../support/errors.js';

export interface Pages {
  metrics(): string;
  isStuck(): boolean;
}

const SLOW_CLIENT_MS = 10_000;

/** Serves `/metrics` and `/healthz` from memory. Returns the function that stops it. */
export async function listen(
  endpoint: { address: string; port: number },
  pages: Pages,
): Promise<() => void> {
  const server = createServer({ requestTimeout: SLOW_CLIENT_MS }, ({ method, url }, response) => {
    const [status, text] = answer(method, url?.split('?')[0], pages);
    response.writeHead(status, { 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8' });
    response.end(text);
  }).setTimeout(SLOW_CLIENT_MS);
  // Without an address, Node listens on all of IPv6 and IPv4, or on whichever the machine has.
  server.listen(endpoint.port, endpoint.address || undefined);
  await once(server, 'listening').catch((error: unknown) => {
    throw new WproxyError(
      'usage',
      `Cannot listen on ${formatEndpoint(endpoint)}: ${messageOf(error)}`,
      'Give --listen a free port, and an address of this machine.',
    );
  });
  // A connection that cannot be accepted must not end a rollout.
  server.on('error', () => undefined);
  return () => server.close().closeAllConnections();
}

function answer(method = '', path = '', pages: Pages): [status: number, text: string] {
  if (path !== '/metrics' && path !== '/healthz') return [404, 'not found\n'];
  if (method !== 'GET' && method !== 'HEAD') return [405, 'method not allowed\n'];
  if (path === '/metrics') return [200, pages.metrics()];
  return pages.isStuck() ? [503, 'stuck\n'] : [200, 'ok\n'];
}
