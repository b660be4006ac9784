import { isIPv4, isIPv6 } from 'node:net';
import type { Located } from '../inventory/types.js';
import { parsePort } from '../support/endpoint.js';
import { WproxyError } from '../support/errors.js';
import { isHostName } from './proxy-url.js';
import type { Warn } from './types.js';

/** The most that Windows keeps in one variable, without the closing NUL. */
const MAX_LENGTH = 32_766;
const FORMS =
  'An entry is a name (corp.example), a suffix (.corp.example), an address or a range (10.44.0.0/16).';

/** A stored value as Go reads it: only commas separate, and case does not count. */
export function goEntries(value: string): string[] {
  const entries = value.split(',').map((entry) => entry.trim().toLowerCase());
  return [...new Set(entries)].filter((entry) => entry !== '');
}

/** Whether Go reads both values as the same set of entries. */
export function sameNoProxy(a: string, b: string): boolean {
  const left = new Set(goEntries(a));
  const right = goEntries(b);
  return left.size === right.length && right.every((entry) => left.has(entry));
}

/** Reads wanted entries however they were typed, and gives the value to store, or null for none. */
export function readNoProxy(items: readonly Located<string>[], warn: Warn): string | null {
  const entries = new Map<string, string>();
  let length = -1;
  for (const item of items) {
    for (const typed of splitEntries(item, warn)) {
      const entry = readEntry({ value: typed, where: item.where }, warn);
      if (entry === null || entries.has(entry.toLowerCase())) continue;
      entries.set(entry.toLowerCase(), entry);
      length += entry.length + 1;
      if (length > MAX_LENGTH) {
        throw refusal(
          item,
          `is longer than the ${MAX_LENGTH} characters that Windows keeps in a variable`,
          'Replace single hosts with a suffix or a range.',
        );
      }
    }
  }
  return entries.size === 0 ? null : [...entries.values()].join(',');
}

/** Splits `host:port` and `[address]:port` as Go does. Anything else is all host. */
export function splitPort(entry: string): { host: string; port: string } {
  const match = /^(?:\[([^[\]]*)\]|([^:[\]]*)):([^:[\]]*)$/.exec(entry);
  return { host: match?.[1] ?? match?.[2] ?? entry, port: match?.[3] ?? '' };
}

export function isCidr(entry: string): boolean {
  const [, address = '', bits] = /^([^/%]+)\/(\d{1,3})$/.exec(entry) ?? [];
  if (bits === undefined) return false;
  return isIPv4(address) ? Number(bits) <= 32 : isIPv6(address) && Number(bits) <= 128;
}

function splitEntries(item: Located<string>, warn: Warn): string[] {
  // Before splitting, or a piece of the password would be quoted as a bad entry.
  if (item.value.includes('@')) throw refusal(item, 'has an entry with an @ in it', FORMS);
  if (item.value.includes(';') || item.value.split(',').some((part) => /\s/.test(part.trim()))) {
    warn(`${item.where}: NO_PROXY is written with commas, the only separator that programs read.`);
  }
  return item.value.split(/[\s,;]+/).filter((entry) => entry !== '');
}

function readEntry(typed: Located<string>, warn: Warn): string | null {
  const about = `${typed.where}: NO_PROXY entry ${quote(typed.value)}`;
  if (/^<(local|-loopback)>$/i.test(typed.value)) {
    warn(`${about} is dropped: it has no equivalent in NO_PROXY.`);
    return null;
  }
  if (typed.value === '*') {
    warn(`${about} turns the proxy off for every address.`);
    return typed.value;
  }
  const entry = repair(typed.value);
  if (!isEntry(entry)) {
    throw refusal(typed, `entry ${quote(typed.value)} ${faultOf(entry)}`, FORMS);
  }
  if (entry !== typed.value) warn(`${about} is written as ${quote(entry)}, which programs read.`);
  else if (/^[\d.-]+$/.test(entry) && !isIPv4(entry)) {
    warn(`${about} is no address, so it matches nothing. Write a range like 10.44.0.0/16.`);
  }
  return entry;
}

/** Rewrites the spellings of WinHTTP and browsers, where they have one meaning. */
function repair(typed: string): string {
  const entry = typed.replace(/^https?:\/\/([^/]+)\/?$/i, '$1');
  if (entry.startsWith('*.')) return entry.slice(1);
  if (/^\[.*\]$/.test(entry) && isIPv6(entry.slice(1, -1))) return entry.slice(1, -1);
  if (/^(\d+\.){1,3}\*(\.\*){0,2}$/.test(entry) && entry.split('.').length <= 4) {
    const octets = entry.split('.').filter((octet) => octet !== '*');
    return `${[...octets, 0, 0, 0].slice(0, 4).join('.')}/${octets.length * 8}`;
  }
  return entry;
}

function isEntry(entry: string): boolean {
  if (isCidr(entry)) return true;
  const { host, port } = splitPort(entry);
  if (host !== entry && parsePort(port) === undefined) return false;
  return isHostName(host.replace(/^\./, '')) || isIPv6(host);
}

function faultOf(entry: string): string {
  if (entry.includes('/')) return 'is not a valid CIDR range';
  if (entry.includes('*')) return 'has a wildcard that no program would match';
  if (/["'‘’“”]/.test(entry)) return 'has a quotation mark in it';
  return 'is no name, address or range';
}

function quote(entry: string): string {
  return JSON.stringify(entry.length > 80 ? `${entry.slice(0, 80)}…` : entry);
}

function refusal({ where }: Located<string>, cause: string, hint: string): WproxyError {
  return new WproxyError('no-proxy-invalid', `${where}: NO_PROXY ${cause}`, hint);
}
