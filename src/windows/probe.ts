import { bareHost } from '../support/endpoint.js';
import { maskPassword } from '../support/secret.js';
import type { Attempt, AttemptResult } from './protocol.js';
import type { ProxyProbe, ProxyProbeResult } from './types.js';

export const ATTEMPT_TIMEOUT_MS = 10_000;

/**
 * First a tunnel from the proxy to its own address, which tests the credentials without sending
 * it anywhere else; then one attempt for each URL to check.
 */
export function attemptsFor({ proxyUrl, checkUrls }: ProxyProbe): Attempt[] {
  const proxy = new URL(proxyUrl);
  const to = { host: bareHost(proxy), port: portOf(proxy), tls: proxy.protocol === 'https:' };
  const login = basicLogin('Proxy-Authorization', proxy);
  const checks = checkUrls.map((typed): Attempt => {
    const url = new URL(typed);
    if (url.protocol !== 'https:') {
      return { ...to, request: get(url, url.origin, login), tunnel: null };
    }
    const tunnel = { host: bareHost(url), request: get(url, '', []) };
    return { ...to, request: connect(url, login), tunnel };
  });
  return [{ ...to, request: connect(proxy, login), tunnel: null }, ...checks];
}

/** `results` answer `attemptsFor(probe)`. Where there are URLs to check, they decide. */
export function judgeProbe(probe: ProxyProbe, results: readonly AttemptResult[]): ProxyProbeResult {
  const [own, ...checks] = results;
  const url = new URL(probe.proxyUrl);
  const proxy = `${url.hostname}:${portOf(url)}`;
  const unreachable = {
    outcome: 'unreachable',
    detail: `${proxy}: ${own?.problem ?? 'no answer'}`,
  } as const;
  if (!own || own.stage === 'connect') return unreachable;

  const failed = checks.length === 0 ? own : checks.find((check) => !passed(check));
  if (!failed) return { outcome: 'ok', detail: `${proxy} fetched every URL` };
  // Some proxies answer a wrong password with 401, which a web server may also send.
  if (failed.stage === 'proxy' && (failed.status === 407 || [failed, own].every(wantsLogin))) {
    const cause = url.username === '' ? 'requires credentials' : 'refused the credentials';
    return { outcome: 'credentials-refused', detail: `${proxy} ${cause} (${answer(failed)})` };
  }
  if (failed === own) {
    return own.status === null ? unreachable : { outcome: 'ok', detail: `${proxy} answers` };
  }
  const checked = withoutPassword(probe.checkUrls[checks.indexOf(failed)] ?? '');
  return { outcome: 'check-failed', detail: `${checked} through ${proxy}: ${answer(failed)}` };
}

function passed({ status }: AttemptResult): boolean {
  return status !== null && status >= 200 && status < 400;
}

function wantsLogin({ status }: AttemptResult): boolean {
  return status === 401 || status === 407;
}

function answer({ status, problem }: AttemptResult): string {
  return status === null ? (problem ?? 'no answer') : `HTTP ${status}`;
}

function connect(to: URL, headers: readonly string[]): string {
  const authority = `${to.hostname}:${portOf(to)}`;
  return head([`CONNECT ${authority} HTTP/1.1`, `Host: ${authority}`, ...headers]);
}

function get(url: URL, origin: string, headers: readonly string[]): string {
  return head([
    `GET ${origin}${url.pathname}${url.search} HTTP/1.1`,
    `Host: ${url.host}`,
    'Connection: close',
    ...basicLogin('Authorization', url),
    ...headers,
  ]);
}

function head(lines: readonly string[]): string {
  return [...lines, 'User-Agent: wproxy', '', ''].join('\r\n');
}

function basicLogin(header: string, { username, password }: URL): string[] {
  if (username === '' && password === '') return [];
  return [`${header}: Basic ${percentDecode(`${username}:${password}`).toString('base64')}`];
}

/** To bytes, since a password need not be UTF-8. URL has already made the text ASCII. */
function percentDecode(text: string): Buffer {
  const bytes = text.replace(/%([\da-f]{2})/gi, (_escape, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
  return Buffer.from(bytes, 'latin1');
}

function withoutPassword(url: string): string {
  return new URL(url).password === '' ? url : maskPassword(url);
}

function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}
