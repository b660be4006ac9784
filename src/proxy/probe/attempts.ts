import { bareHost } from '../../support/endpoint.js';
import type { Attempt } from '../../windows/types.js';

/**
 * Tests the login with a tunnel to the proxy's own address, so that no other server is involved.
 */
export function loginAttempt(proxy: URL): Attempt {
  return { ...endpointOf(proxy), request: connect(proxy, basicLogin(proxy)), tunnel: null };
}

/** Gets an https:// proxy's certificates. Sends no login, since they are yet to be judged. */
export function greetingAttempt(proxy: URL): Attempt {
  return { ...endpointOf(proxy), request: connect(proxy, []), tunnel: null };
}

/**
 * Tests whether an https:// proxy speaks plain HTTP. Sends no login, which would be unencrypted.
 */
export function plainAttempt(proxy: URL): Attempt {
  return { ...greetingAttempt(proxy), tls: false };
}

/** Without a proxy, the host goes straight to the URL's server. */
export function fetchAttempt(url: URL, proxy: URL | null): Attempt {
  if (proxy === null) return { ...endpointOf(url), request: get(url, '', []), tunnel: null };
  const [to, login] = [endpointOf(proxy), basicLogin(proxy)];
  if (url.protocol === 'http:') {
    return { ...to, request: get(url, url.origin, login), tunnel: null };
  }
  const tunnel = { host: bareHost(url), request: get(url, '', []) };
  return { ...to, request: connect(url, login), tunnel };
}

/** `proxy.example:3128`, which holds no password. */
export function authorityOf(url: URL): string {
  return `${url.hostname}:${portOf(url)}`;
}

function endpointOf(url: URL): Pick<Attempt, 'host' | 'port' | 'tls'> {
  return { host: bareHost(url), port: portOf(url), tls: url.protocol === 'https:' };
}

function connect(to: URL, headers: readonly string[]): string {
  const authority = authorityOf(to);
  return head([`CONNECT ${authority} HTTP/1.1`, `Host: ${authority}`, ...headers]);
}

function get(url: URL, origin: string, headers: readonly string[]): string {
  return head([
    `GET ${origin}${url.pathname}${url.search} HTTP/1.1`,
    `Host: ${url.host}`,
    'Connection: close',
    ...headers,
  ]);
}

function head(lines: readonly string[]): string {
  return [...lines, 'User-Agent: wproxy', '', ''].join('\r\n');
}

function basicLogin({ username, password }: URL): string[] {
  if (username === '' && password === '') return [];
  const login = percentDecode(`${username}:${password}`).toString('base64');
  return [`Proxy-Authorization: Basic ${login}`];
}

/** To bytes, since a password need not be UTF-8. URL has already made the text ASCII. */
function percentDecode(text: string): Buffer {
  const bytes = text.replace(/%([\da-f]{2})/gi, (_escape, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
  return Buffer.from(bytes, 'latin1');
}

function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}
