import { isIP, isIPv4, isIPv6 } from 'node:net';
import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';
import { goEntries, isCidr, splitPort } from './no-proxy.js';

/** Where a request goes. The host is in lower case, and an IPv6 address has no brackets. */
export interface Target {
  readonly host: string;
  readonly port: string;
}

/** One client's reading of NO_PROXY: the entry that exempts a target, if any does. */
export type Bypass = (target: Target) => string | undefined;

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Test = (target: Target, address: Address | null) => boolean;

/** As golang.org/x/net/http/httpproxy, which the kubelet and containerd use. */
export function goBypass(noProxy: string): Bypass {
  return firstMatch(noProxy, (entry) => {
    if (entry === '*') return () => true;
    if (isCidr(entry)) return inRange(entry);
    const { host, port } = splitPort(entry);
    const test = isIP(host) ? isAddress(host) : inGoDomain(host);
    return (target, address) => (port === '' || port === target.port) && test(target, address);
  });
}

/** As HttpClient in .NET Core and later, which only compares text. */
export function dotNetBypass(noProxy: string): Bypass {
  return firstMatch(noProxy, (entry) => ({ host }) => {
    if (entry.startsWith('.')) return `.${host}`.endsWith(entry);
    return entry === (host.includes(':') ? `[${host}]` : host);
  });
}

/** As curl 8.9 and later. */
export function curlBypass(noProxy: string): Bypass {
  if (noProxy === '*') return () => noProxy;
  return firstMatch(noProxy, (entry) => {
    if (isCidr(entry)) return inRange(entry);
    if (isIP(entry)) return isAddress(entry);
    const suffix = `.${entry.replace(/^\.|\.$/g, '')}`;
    return ({ host }, address) => !address && `.${host.replace(/\.$/, '')}`.endsWith(suffix);
  });
}

/** Go never proxies these, listed or not. */
export function isLoopback(host: string): boolean {
  return host === 'localhost' || addressOf(host)?.range() === 'loopback';
}

function firstMatch(noProxy: string, compile: (entry: string) => Test): Bypass {
  const rules = goEntries(noProxy).map((entry) => ({ entry, test: compile(entry) }));
  return (target) => {
    const address = addressOf(target.host);
    return rules.find(({ test }) => test(target, address))?.entry;
  };
}

function inGoDomain(pattern: string): Test {
  if (pattern === '') return () => false;
  const typed = pattern.replace(/^\*\./, '.');
  const domain = /^\p{ASCII}*$/u.test(typed) ? typed : domainToASCII(typed) || typed;
  return ({ host }, address) =>
    !address &&
    (domain.startsWith('.') ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`));
}

function isAddress(text: string): Test {
  const wanted = addressOf(text)?.toString();
  return (_target, address) => address !== null && address.toString() === wanted;
}

function inRange(cidr: string): Test {
  const [text = '', bits] = cidr.split('/');
  let network = parseAddress(text);
  let length = Number(bits);
  if (network instanceof ipaddr.IPv6 && network.isIPv4MappedAddress() && length >= 96) {
    [network, length] = [network.toIPv4Address(), length - 96];
  }
  return (_target, address) =>
    address !== null && network?.kind() === address.kind() && address.match(network, length);
}

/** An IPv4 address written as IPv6 counts as IPv4. */
function addressOf(text: string): Address | null {
  const address = parseAddress(text);
  return address && ipaddr.process(address.toString());
}

function parseAddress(text: string): Address | null {
  if (isIPv4(text)) return ipaddr.parse(text);
  // URL converts it to hexadecimal first, because ipaddr.js reads ::10.0.0.1 as ::ffff:10.0.0.1.
  const host = isIPv6(text) ? URL.parse(`http://[${text}]`)?.hostname : undefined;
  return host === undefined ? null : ipaddr.parse(host.slice(1, -1));
}
