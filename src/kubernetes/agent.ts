import http from 'node:http';
import https from 'node:https';
import { WproxyError } from '../support/errors.js';
import { maskPassword } from '../support/secret.js';
import type { Environment } from './auth/kubeconfig.js';
import { machineRoots } from './trust.js';

/** Idle connections are closed before a firewall silently drops them. */
const IDLE_MS = 15_000;
const POOL = { keepAlive: true, maxFreeSockets: 4 };

export function directAgent(server: URL): http.Agent {
  const options = { ...POOL, timeout: IDLE_MS };
  return server.protocol === 'https:' ? new https.Agent(options) : new http.Agent(options);
}

/**
 * For a kubeconfig's `proxy-url`. As in kubectl, the cluster's `ca` may also sign an HTTPS proxy.
 */
export async function proxyAgent(
  proxyUrl: string,
  { ca, env, signal }: { ca?: string; env: Environment; signal: AbortSignal },
): Promise<http.Agent> {
  const proxy = parseProxyUrl(proxyUrl);
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // Go lets the proxy resolve names with either scheme. This library does so only with socks5h.
    proxy.protocol = 'socks5h:';
    return new SocksProxyAgent(proxy, POOL);
  }
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  const tls = proxy.protocol === 'https:' && {
    ca: (await machineRoots(env)).concat(ca ?? []),
    allowPartialTrustChain: true,
  };
  return new HttpsProxyAgent(proxy, { ...POOL, ...tls, signal });
}

function parseProxyUrl(text: string): URL {
  try {
    const url = new URL(text);
    decodeURIComponent(url.username + url.password);
    if (/^(https?|socks5h?):$/.test(url.protocol) && url.hostname !== '') return url;
  } catch {
    // Node's error would show the password.
  }
  throw new WproxyError(
    'kubeconfig-invalid',
    `The kubeconfig's proxy-url ${maskPassword(text)} is not valid`,
    'Start it with http://, https:// or socks5://, and percent-encode its password.',
  );
}
