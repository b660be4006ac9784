import { isIPv4, isIPv6 } from 'node:net';
import type { Located } from '../inventory/types.js';
import { parsePort } from '../support/endpoint.js';
import { WproxyError } from '../support/errors.js';
import type { Warn } from './types.js';

/** The most that Windows keeps in one variable, without the closing NUL. */
export const MAX_VARIABLE_LENGTH = 32_766;
export const TOO_LONG = `is longer than the ${MAX_VARIABLE_LENGTH} characters that Windows keeps in a variable`;

const EXAMPLE = 'Write it like http://proxy.example:3128.';
const SCHEME = /^([a-z][a-z\d+.-]*):\/\//i;
/** `http:proxy:3128`, `http//proxy`, `://proxy`, `htp:/proxy`. But `http:3128` is a host and port. */
const BROKEN_SCHEME = /^(https?\s*([;/\\]|:(?!\d+\/?$))|[^@:]*:*[/\\]{2}|[a-z\d]*:[/\\][^@]*$)/i;
/** What follows `https://` in `https://http://proxy`, `https://http//proxy`, `https://http:proxy`. */
const SECOND_SCHEME = /^([a-z\d]+:\/\/|https?(:?[/\\].|:(?!\d+\/?$)[^@]*$))/i;
const HOST_AND_PORT = /^(\[[^\]]*\]|[^:]*)(?::(.*))?$/s;
const ASCII_HOST_NAME = /^[\w-]+(\.[\w-]+)*\.?$/;
/** Slow to compile, so it is tried second. */
const HOST_NAME = /^[\p{L}\p{N}_-]+(\.[\p{L}\p{N}_-]+)*\.?$/u;
/** What Go's net/url rejects in credentials. Go then silently ignores the variable. */
const BAD_CREDENTIALS = /[^\w.:~!$&'()*+,;=@%-]|%(?![\da-f]{2})/i;

/**
 * Checks a proxy's URL and returns it as typed, or null for a blank one. Node's `URL` is no use
 * here: it drops `:80` and takes `svc:123#w@proxy` for the host `svc`. No message quotes the value,
 * because in a malformed one any part may be the password.
 */
export function readProxyUrl(
  name: string,
  typed: Located<string> | undefined,
  warn: Warn,
): string | null {
  const text = typed?.value.trim() ?? '';
  if (typed === undefined || text === '') return null;

  const scheme = SCHEME.exec(text);
  const rest = text.slice(scheme?.[0].length ?? 0);
  const at = rest.lastIndexOf('@');
  const credentials = rest.slice(0, Math.max(at, 0));
  const url = scheme ? text : `http://${text}`;
  const fault =
    lengthFault(url) ??
    textFault(text) ??
    schemeFault(scheme?.[1], rest) ??
    credentialsFault(credentials) ??
    addressFault(rest.slice(at + 1));
  if (fault) {
    throw new WproxyError(
      'proxy-url-invalid',
      `${typed.where}: ${name} ${fault.cause}`,
      fault.hint,
    );
  }

  if (credentials.includes('@')) {
    warn(
      `${typed.where}: ${name} has an @ in its credentials, which curl rejects. Write it as %40.`,
    );
  }
  if (!scheme) warn(`${typed.where}: ${name} has no scheme, so http:// is put in front.`);
  return url;
}

/** Checks a URL that is to be fetched through the proxy. */
export function readCheckUrl({ value, where }: Located<string>): string {
  const text = value.trim();
  if (!isCheckUrl(text)) {
    throw new WproxyError(
      'url-invalid',
      `${where}: a URL to check must be an http:// or https:// URL without credentials`,
      'Write it like https://registry.example/v2/.',
    );
  }
  return text;
}

export function isCheckUrl(text: string): boolean {
  const url = /^https?:\/\/\S+$/i.test(text) ? URL.parse(text) : null;
  return url?.username === '' && url.password === '';
}

interface Fault {
  readonly cause: string;
  readonly hint: string;
}

function lengthFault(url: string): Fault | null {
  return url.length > MAX_VARIABLE_LENGTH ? { cause: TOO_LONG, hint: EXAMPLE } : null;
}

function textFault(text: string): Fault | null {
  if (/^["'‘’“”]/.test(text)) {
    return { cause: 'has quotation marks as part of its value', hint: 'Remove them.' };
  }
  if (/^https?=/i.test(text)) {
    return {
      cause: 'is a list of proxies, as WinHTTP takes it',
      hint: `Give each variable one URL. ${EXAMPLE}`,
    };
  }
  return null;
}

function schemeFault(scheme: string | undefined, rest: string): Fault | null {
  if (scheme === undefined ? BROKEN_SCHEME.test(rest) : !/^https?$/i.test(scheme)) {
    return { cause: 'does not start with the scheme http:// or https://', hint: EXAMPLE };
  }
  if (!SECOND_SCHEME.test(rest)) return null;
  return { cause: 'has two schemes', hint: `Keep one, http:// or https://. ${EXAMPLE}` };
}

function credentialsFault(credentials: string): Fault | null {
  if (!BAD_CREDENTIALS.test(credentials)) return null;
  return {
    cause: 'has a character in its user name or password that a URL cannot hold',
    hint: 'Percent-encode the character: # is %23, \\ is %5C, / is %2F, ? is %3F, % is %25 and a space is %20. Or give them as proxy.user and proxy.password.',
  };
}

function addressFault(address: string): Fault | null {
  const pathStart = address.search(/[/?#]/);
  const path = pathStart === -1 ? '' : address.slice(pathStart);
  const [, host = '', port] =
    HOST_AND_PORT.exec(address.slice(0, address.length - path.length)) ?? [];

  if (/\.(pac|dat)\b/i.test(path)) {
    return {
      cause: 'points at a PAC file, which the kubelet and containerd cannot use',
      hint: `Give the proxy that the file names after PROXY. ${EXAMPLE}`,
    };
  }
  if (port?.includes(':') && isIPv6(`${host}:${port}`)) {
    return {
      cause: 'has an IPv6 address without brackets',
      hint: 'Write it like http://[fd00::8]:3128.',
    };
  }
  if (host === '') return { cause: 'has no host', hint: EXAMPLE };
  if (!isHost(host)) return { cause: 'has a host that is not a name or an address', hint: EXAMPLE };
  if (port !== undefined && parsePort(port) === undefined) {
    return { cause: 'has a port that is not a number from 1 to 65535', hint: EXAMPLE };
  }
  if (path !== '' && path !== '/') {
    return { cause: "has a path, as a PAC file's URL does; a proxy's URL has none", hint: EXAMPLE };
  }
  return null;
}

function isHost(host: string): boolean {
  if (host.startsWith('[')) return host.endsWith(']') && isIPv6(host.slice(1, -1));
  return /^[\d.]+$/.test(host) ? isIPv4(host) : isHostName(host);
}

export function isHostName(text: string): boolean {
  return text.length <= 254 && (ASCII_HOST_NAME.test(text) || HOST_NAME.test(text));
}
