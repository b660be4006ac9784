import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { addressOf } from './proxy-probe.js';

interface Stores {
  readonly roots: readonly string[];
  readonly intermediates: readonly string[];
}

type Environment = Record<string, string | undefined>;

/** Stands in for the lab's Go program. */
export async function fetchLikeGo(url: string, environment: Environment, stores: Stores) {
  try {
    return `HTTP ${(await getLikeGo(url, environment, stores)).status}`;
  } catch (error) {
    const { message } = error as Error;
    return /certificate/.test(message) ? 'x509: certificate signed by unknown authority' : message;
  }
}

/**
 * For an https:// URL and a NO_PROXY of plain names. OpenSSL judges the certificates, and like
 * Windows it wants a chain up to a self-signed root.
 */
export async function getLikeGo(
  url: string,
  { HTTPS_PROXY, NO_PROXY = '' }: Environment,
  { roots, intermediates }: Stores,
) {
  const { hostname, host, port, pathname } = new URL(url);
  const ca = [...roots, ...intermediates].map((der) =>
    new X509Certificate(Buffer.from(der, 'base64')).toString(),
  );
  const way =
    HTTPS_PROXY && !NO_PROXY.split(',').includes(hostname)
      ? { socket: await tunnel(new URL(HTTPS_PROXY), host) }
      : { host: addressOf(hostname), port: Number(port) };
  const createConnection = () => tls.connect({ ...way, ca, servername: hostname });
  const request = https.get({ path: pathname, headers: { host }, createConnection });
  const [reply] = (await once(request, 'response')) as [http.IncomingMessage];
  const body = await text(reply);
  request.destroy();
  const { statusCode: status, statusMessage, headers } = reply;
  return { status, text: statusMessage, location: headers.location, body };
}

async function tunnel({ hostname, port, username, password }: URL, to: string): Promise<Socket> {
  const login = btoa(decodeURIComponent(`${username}:${password}`));
  const headers = { 'proxy-authorization': `Basic ${login}` };
  const request = http.request({
    host: addressOf(hostname),
    port,
    method: 'CONNECT',
    path: to,
    headers,
  });
  const [{ statusCode, statusMessage }, socket] = await once(request.end(), 'connect');
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(statusMessage);
}
