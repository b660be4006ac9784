// Translates the proxy variables into WinHTTP's format.
import { isIPv4, isIPv6 } from 'node:net';
import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';
import { WproxyError } from '../support/errors.js';
import type { WinHttpProxy } from '../windows/types.js';
import { aboutEntry, goEntries, isCidr, splitPort } from './no-proxy.js';
import { isHostName } from './proxy-url.js';
import type { DesiredProxy, Warn } from './types.js';

export const DIRECT: WinHttpProxy = { proxy: '', bypass: '' };

/** The most patterns that one range may become, to keep the bypass list short. */
const MAX_PATTERNS = 64;
const SCHEMES = { http: 'HTTP_PROXY', https: 'HTTPS_PROXY' } as const;

/** Undefined when the variables name no proxy. `where` is the place of `proxy.winhttp`. */
export function toWinHttp(
  variables: DesiredProxy['variables'],
  where: string,
  warn: Warn,
): WinHttpProxy | undefined {
  const proxies = Object.entries(SCHEMES).flatMap(([scheme, name]) => {
    const url = variables[name];
    if (url === null) return [];
    if (/^https:/i.test(url)) {
      throw new WproxyError(
        'proxy-url-invalid',
        `${where}: ${name} starts with https://, but WinHTTP cannot be set to use a TLS proxy`,
        "Use the proxy's http:// address, or remove proxy.winhttp.",
      );
    }
    if (url.includes('@')) {
      warn(
        `${where}: WinHTTP gets the proxy without its user and password. The proxy must let the nodes' Windows Update and revocation checks through without them.`,
      );
    }
    return `${scheme}=${serverOf(url.slice(url.lastIndexOf('@') + 1))}`;
  });
  if (proxies.length === 0) return undefined;

  const noProxy = { value: variables.NO_PROXY ?? '', where };
  const patterns = goEntries(noProxy.value).flatMap((entry) =>
    bypassPatterns(entry, (loss) =>
      warn(`${aboutEntry(noProxy, entry)} has no exact form in WinHTTP. ${loss}`),
    ),
  );
  return { proxy: proxies.join(';'), bypass: [...new Set(patterns)].join(';') };
}

/** `host:port` for each proxy in a WinHTTP list, or for the one in a variable. */
export function serversOf(list: string): string[] {
  const items = list.replace(/:\/\/[^/]*@/g, '://').match(/[^\s;]+/g) ?? [];
  return items.map((item) => serverOf(item.replace(/^\w+=/, '')));
}

function serverOf(address: string): string {
  const { host, port } = splitPort(address.replace(/^\w+:\/\/|\/$/g, '').toLowerCase());
  return `${spelled(host)}:${Number(port || 80)}`;
}

function bypassPatterns(entry: string, warn: Warn): string[] {
  const { host, port } = splitPort(entry);
  const patterns = isCidr(entry) ? rangePatterns(entry) : hostPatterns(host);
  if (patterns.length === 0 || !/^\d*$/.test(port)) {
    warn('It is left out, so WinHTTP sends those requests to the proxy.');
    return [];
  }
  if (port === '') return patterns;
  warn('It is written with its port, which WinHTTP may not match.');
  return patterns.map((pattern) => `${pattern}:${port}`);
}

/** To Go, `corp.example` is that name and all below it, and `.corp.example` only those below. */
function hostPatterns(host: string): string[] {
  if (host === '*' || isIPv4(host) || isIPv6(host)) return [spelled(host)];
  const domain = host.replace(/^\*?\./, '');
  if (!isHostName(domain)) return [];
  return [...(domain === host ? [spelled(domain)] : []), `*.${spelled(domain)}`];
}

/** WinHTTP has wildcards and no ranges: 10.4.0.0/15 is `10.4.*` and `10.5.*`. */
function rangePatterns(cidr: string): string[] {
  const [address = '', bits] = cidr.split('/');
  const octets = Math.max(1, Math.ceil(Number(bits) / 8));
  const length = 2 ** (octets * 8 - Number(bits));
  if (!isIPv4(address) || length > MAX_PATTERNS) return [];
  const network = ipaddr.IPv4.networkAddressFromCIDR(cidr).octets.slice(0, octets);
  const first = network.pop() ?? 0;
  const rest = octets < 4 ? ['*'] : [];
  return Array.from({ length }, (_, index) => [...network, first + index, ...rest].join('.'));
}

/** WinHTTP stores only ASCII. */
function spelled(host: string): string {
  if (isIPv6(host)) return `[${host}]`;
  return /^\p{ASCII}*$/u.test(host) ? host : domainToASCII(host);
}
