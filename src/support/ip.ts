import net from 'node:net';

export const { isIPv4 } = net;

/** Node takes several milliseconds to compile its pattern, so most names are turned away first. */
export function isIPv6(text: string): boolean {
  return text.indexOf(':') !== text.lastIndexOf(':') && net.isIPv6(text);
}

export function isIP(text: string): boolean {
  return isIPv4(text) || isIPv6(text);
}
