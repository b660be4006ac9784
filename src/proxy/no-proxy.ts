import { isIPv4, isIPv6 } from 'node:net';
import type { Located } from '../inventory/types.js';
import { parsePort } from '../support/endpoint.js';
import { WproxyError } from '../support/errors.js';
import { isHostName, MAX_VARIABLE_LENGTH, TOO_LONG } from './proxy-url.js';
import type { Warn } from './types.js';

const WINHTTP_ONLY = /^<(local|-loopback)>$/i;
const TURNS_OFF = 'turns the proxy off for every address';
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

/** Go reads `*.corp.example` as `.corp.example`. */
export function withPlainSuffixes(value: string): string {
  return goEntries(value)
    .map((entry) => entry.replace(/^\*\./, '.'))
    .join(',');
}

/** The value with the repairs that `readNoProxy` makes, but without its checks. */
export function repaired(value: string): string {
  const entries = value.split(/[\s,;]+/).filter((entry) => entry && !WINHTTP_ONLY.test(entry));
  return entries.map(repair).join(',');
}

/**
 * Checks and repairs the entries, and returns the value to store, or null if there are none. The
 * value starts with `exact`, which is not repaired.
 */
export function readNoProxy(
  items: readonly Located<string>[],
  warn: Warn,
  exact?: Located<string>,
): string | null {
  let stored = exact ? checkExact(exact, warn) : '';
  const seen = new Set(goEntries(stored));
  for (const item of items) {
    for (const typed of splitEntries(item, warn)) {
      const entry = readEntry({ value: typed, where: item.where }, warn);
      if (entry === null || seen.has(entry.toLowerCase())) continue;
      seen.add(entry.toLowerCase());
      stored += stored === '' ? entry : `,${entry}`;
      refuseTooLong(stored, item);
    }
  }
  return seen.size === 0 ? null : stored;
}

/**
 * Drops invalid entries with a warning, for a list that the cluster owns. Go ignores such entries,
 * so the Linux nodes work with the list, and it must not stop a run.
 */
export function withoutInertEntries(
  items: readonly Located<string>[],
  warn: Warn,
): Located<string>[] {
  return items.map((item) => ({
    where: item.where,
    value: item.value.replace(/[^\s,;]+/g, (entry) => {
      if (WINHTTP_ONLY.test(entry) || entry === '*' || isEntry(repair(entry))) return entry;
      warn(`${aboutEntry(item, entry)} ${faultOf(entry)}. Go ignores it, so wproxy leaves it out.`);
      return '';
    }),
  }));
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

function checkExact(exact: Located<string>, warn: Warn): string {
  refuseTooLong(exact.value, exact);
  if (exact.value.includes('\0')) throw refusal(exact, 'holds a NUL character', 'Remove it.');
  for (const entry of goEntries(exact.value)) {
    if (entry === '*') {
      warn(`${aboutEntry(exact, entry)} ${TURNS_OFF}.`);
    } else if (!isEntry(entry.replace(/^\*\./, '.'))) {
      warn(`${aboutEntry(exact, entry)} ${faultOf(entry)}. Go ignores it.`);
    }
  }
  return exact.value;
}

function refuseTooLong(stored: string, last: Located<string>): void {
  if (stored.length <= MAX_VARIABLE_LENGTH) return;
  throw refusal(last, TOO_LONG, 'Replace single hosts with a suffix or a range.');
}

/** In a list with an @, any entry may be a piece of a password. */
export function aboutEntry(list: Located<string>, entry: string): string {
  const name = list.value.includes('@') ? 'a NO_PROXY entry' : `NO_PROXY entry ${quote(entry)}`;
  return `${list.where}: ${name}`;
}

function splitEntries(item: Located<string>, warn: Warn): string[] {
  // Check before splitting, or the error would quote part of a password as a bad entry.
  if (item.value.includes('@')) throw refusal(item, 'has an entry with an @ in it', FORMS);
  if (item.value.includes(';') || item.value.split(',').some((part) => /\s/.test(part.trim()))) {
    warn(
      `${item.where}: wproxy writes NO_PROXY with commas, because programs read no other separator.`,
    );
  }
  return item.value.split(/[\s,;]+/).filter((entry) => entry !== '');
}

function readEntry(typed: Located<string>, warn: Warn): string | null {
  const about = aboutEntry(typed, typed.value);
  if (WINHTTP_ONLY.test(typed.value)) {
    warn(`${about} is dropped: it has no equivalent in NO_PROXY.`);
    return null;
  }
  if (typed.value === '*') {
    warn(`${about} ${TURNS_OFF}.`);
    return typed.value;
  }
  const entry = repair(typed.value);
  if (!isEntry(entry)) {
    throw refusal(typed, `entry ${quote(typed.value)} ${faultOf(entry)}`, FORMS);
  }
  if (entry !== typed.value) {
    warn(`${about} is rewritten as ${quote(entry)}, the form that programs understand.`);
  } else if (/^[\d.-]+$/.test(entry) && !isIPv4(entry)) {
    warn(`${about} is not an address, so it matches nothing. Write a range like 10.44.0.0/16.`);
  }
  return entry;
}

/** Rewrites the spellings of WinHTTP and browsers, where they have one meaning. */
function repair(typed: string): string {
  const entry = typed.replace(/^https?:\/\/([^/]+)\/?$/i, '$1').replace(/^([^:]+):$/, '$1');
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
  return 'is not a name, address or range';
}

function quote(entry: string): string {
  return JSON.stringify(entry.length > 80 ? `${entry.slice(0, 80)}…` : entry);
}

function refusal({ where }: Located<string>, cause: string, hint: string): WproxyError {
  return new WproxyError('no-proxy-invalid', `${where}: NO_PROXY ${cause}`, hint);
}
