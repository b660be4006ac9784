import { isIPv6 } from 'node:net';
import { parsePort } from '../support/endpoint.js';

export interface Destination {
  readonly address: string;
  readonly user?: string;
  readonly port?: number;
}

/** Parses `[user@]host[:port]`. A user may hold `@` or `\`, so it ends at the last `@`. */
export function parseDestination(text: string): Destination | undefined {
  const typed = text.replace(/^ssh:\/\//i, '');
  const at = typed.lastIndexOf('@');
  const user = at === -1 ? undefined : typed.slice(0, at);
  if (user !== undefined && !isUserName(user)) return undefined;
  const endpoint = parseEndpoint(typed.slice(at + 1));
  return endpoint && user !== undefined ? { ...endpoint, user } : endpoint;
}

/** Parses a list of jump hosts, nearest first, or `none`. */
export function parseJumpHosts(text: string): Destination[] | undefined {
  if (/^none$/i.test(text.trim())) return [];
  const hops = text.split(',').map((hop) => parseDestination(hop.trim()));
  return hops.every((hop) => hop !== undefined) ? hops : undefined;
}

/** A colon is refused: Windows allows none in a user name, so a password would follow it. */
export function isUserName(text: string): boolean {
  return /^[^\p{Cc}:,]{1,256}$/u.test(text);
}

export function isAddress(text: string): boolean {
  if (text.length > 253) return false;
  if (/^\d+(\.\d+){3}$/.test(text)) return text.split('.').every(isOctet);
  // isIPv6 takes milliseconds to compile its pattern, so it is skipped for `host:22`.
  return /:.*:/.test(text) ? isIPv6(text) : /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(text);
}

/** Refuses a leading zero: a resolver would read the number as octal and reach another machine. */
function isOctet(text: string): boolean {
  return String(Number(text)) === text && Number(text) <= 255;
}

function parseEndpoint(text: string): Destination | undefined {
  if (isAddress(text)) return { address: text };
  const [, bracketed, bare, typedPort] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(text) ?? [];
  const address = bracketed ?? bare;
  if (address === undefined || !isAddress(address)) return undefined;
  if (typedPort === undefined) return { address };
  const port = parsePort(typedPort);
  return port === undefined ? undefined : { address, port };
}
