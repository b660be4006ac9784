import { isIP } from 'node:net';
import { bareHost } from '../support/endpoint.js';
import { WproxyError } from '../support/errors.js';
import {
  curlBypass,
  dotNetBypass,
  goBypass,
  isLoopback,
  type Bypass,
  type Target,
} from './bypass.js';
import { goEntries, isCidr } from './no-proxy.js';
import type { DesiredProxy } from './types.js';

type Variables = DesiredProxy['variables'];
type Client = 'Go' | '.NET' | 'curl';

export interface Route {
  readonly client: Client;
  readonly proxied: boolean;
  /** The NO_PROXY entry that decides, if one does. */
  readonly entry: string | null;
  readonly reason: string;
}

const BYPASS: Readonly<Record<Client, (noProxy: string) => Bypass>> = {
  Go: goBypass,
  '.NET': dotNetBypass,
  curl: curlBypass,
};

/** Whether each kind of program on a node would send this URL through the proxy. */
export function routeUrl(url: string, variables: Variables): Route[] {
  return (['Go', '.NET', 'curl'] as const).map((client) => route(client, url, variables));
}

/** The verdict that holds for the kubelet and containerd. */
export function goRoute(url: string, variables: Variables): Route {
  return route('Go', url, variables);
}

export function targetOf(url: string): Target & { readonly secure: boolean } {
  const parsed = /^\s*https?:\/\//i.test(url) ? URL.parse(url) : null;
  if (parsed === null) {
    throw new WproxyError(
      'url-invalid',
      'The URL to look up is not a valid http:// or https:// URL',
      'Write it like https://registry.example/v2/.',
    );
  }
  const secure = parsed.protocol === 'https:';
  const host = bareHost(parsed);
  return { host, port: parsed.port || (secure ? '443' : '80'), secure };
}

/** No client falls back from one variable to the other. */
export function proxyVariableFor(url: string): 'HTTP_PROXY' | 'HTTPS_PROXY' {
  return targetOf(url).secure ? 'HTTPS_PROXY' : 'HTTP_PROXY';
}

function route(client: Client, url: string, variables: Variables): Route {
  const target = targetOf(url);
  const variable = proxyVariableFor(url);
  const noProxy = variables.NO_PROXY ?? '';
  const direct = (reason: string, entry: string | null = null): Route => ({
    client,
    proxied: false,
    entry,
    reason,
  });

  if (!variables[variable]) return direct(`${variable} is not set`);
  if (client === 'Go' && isLoopback(target.host)) return direct('Go never proxies loopback');
  const entry = BYPASS[client](noProxy)(target);
  if (entry !== undefined) {
    const disputed = client === '.NET' && entry === `.${target.host}`;
    const caveat = disputed
      ? " in .NET's code, although .NET's documentation says that it does not"
      : '';
    return direct(`NO_PROXY entry ${entry} matches${caveat}`, entry);
  }
  return { client, proxied: true, entry: null, reason: whyProxied(client, target, noProxy) };
}

function whyProxied(client: Client, target: Target, noProxy: string): string {
  const nearMiss = goBypass(noProxy)(target) ?? curlBypass(noProxy)(target);
  if (nearMiss !== undefined) return `${client} does not match ${target.host} with ${nearMiss}`;
  const reason = `no NO_PROXY entry matches ${target.host}`;
  const hopesForRange = client !== '.NET' && !isIP(target.host) && goEntries(noProxy).some(isCidr);
  return hopesForRange ? `${reason}, and a CIDR range never covers a name` : reason;
}
