import { isIPv6 } from '../support/ip.js';

export interface Hop {
  readonly address: string;
  readonly port?: number;
  readonly user?: string;
}

/** Reads `[ssh://][user@]host[:port],…`, nearest hop first. Null when it is malformed. */
export function parseHops(text: string): Hop[] | null {
  if (text.trim().toLowerCase() === 'none') return [];
  const hops = text.split(',').map((hop) => parseHop(hop.trim()));
  return hops.every((hop) => hop !== null) ? hops : null;
}

export function parsePort(text: string): number | null {
  const port = /^\d+$/.test(text) ? Number(text) : 0;
  return port >= 1 && port <= 65535 ? port : null;
}

function parseHop(text: string): Hop | null {
  const bare = text.replace(/^ssh:\/\//i, '');
  const at = bare.lastIndexOf('@');
  const user = at === -1 ? undefined : bare.slice(0, at);
  // A colon would bring a password with it, and user names are shown in errors.
  if (user === '' || user?.includes(':')) return null;
  const host = bare.slice(at + 1);
  if (isIPv6(host)) return { address: host, user };
  const [, bracketed, plain, typedPort] =
    /^(?:\[([\w.:%-]+)\]|([\w.-]+))(?::(\d+))?$/.exec(host) ?? [];
  const address = bracketed ?? plain;
  const port = typedPort === undefined ? undefined : parsePort(typedPort);
  return address === undefined || port === null ? null : { address, port, user };
}
