import { createHmac } from 'node:crypto';
import { getOrCreate } from '../support/maps.js';
import { isLiteral, matchesList } from './patterns.js';
import type { SshTarget } from './types.js';
import { keyType } from './wire-format.js';

export interface KnownKey {
  readonly type: string;
  /** The key as it is sent, in base64. */
  readonly key: string;
  readonly path: string;
  readonly line: number;
}

type KeyVerdict =
  { readonly kind: 'trusted' | 'unknown' } | { readonly kind: 'changed'; readonly entry: KnownKey };

interface Entry extends KnownKey {
  readonly covers: (name: string) => boolean;
  readonly hasExceptions: boolean;
}

/**
 * One known_hosts file. A hashed name can only be found by trying every line, so entries are also
 * indexed by key: a host that presents the right one costs a single hash.
 */
export class KnownHosts {
  readonly #byKey = new Map<string, Entry[]>();
  readonly #byName = new Map<string, Entry[]>();
  readonly #hashedByType = new Map<string, Entry[]>();
  readonly #withWildcards: Entry[] = [];
  readonly #authorities: Entry[] = [];
  readonly #revoked = new Map<string, Entry>();
  /** By name, the lines that this run trusts but has not written to the file. */
  readonly unsaved = new Map<string, string>();
  #lines = 0;

  constructor(
    readonly path: string,
    text: string,
  ) {
    for (const line of text.replace(/\n$/, '').split('\n')) this.add(line);
  }

  /** The file and line that revoke a key, if any do. */
  static revokedAt(files: readonly KnownHosts[], key: string): string | undefined {
    const [revoked] = files.flatMap((file) => file.#revoked.get(key) ?? []);
    return revoked && `${revoked.path}:${revoked.line}`;
  }

  /** For a key that is not revoked. `name` is in lower case, as `host` or `[host]:port`. */
  static judge(files: readonly KnownHosts[], name: string, key: string): KeyVerdict {
    const listed = files.flatMap((file) => file.#byKey.get(key) ?? []);
    if (listed.some((entry) => entry.covers(name))) return { kind: 'trusted' };
    const others = files.flatMap((file) => file.#entriesFor(name));
    const other = others.find(({ type }) => type === keyType(key)) ?? others[0];
    if (other) return { kind: 'changed', entry: other };
    // OpenSSH, too, falls back on the entry without a port.
    const isListed = listed.some(
      (entry) => !entry.hasExceptions && entry.covers(withoutPort(name)),
    );
    return { kind: isListed ? 'trusted' : 'unknown' };
  }

  static authorityOver(files: readonly KnownHosts[], name: string): KnownKey | undefined {
    return files.flatMap((file) => file.#authoritiesOver(name))[0];
  }

  static keysOf(files: readonly KnownHosts[], name: string): KnownKey[] {
    return files.flatMap((file) => file.#entriesFor(name));
  }

  /** What the files say of one host, for ssh, which reads fewer encodings than wproxy. */
  static linesFor(files: readonly KnownHosts[], name: string): string[] {
    const lines = (start: string, entries: Iterable<KnownKey>): string[] =>
      [...entries].map(({ type, key }) => `${start} ${type} ${key}`);
    return files.flatMap((file) => [
      ...lines('*', file.#entriesFor(name)),
      ...lines('@cert-authority *', file.#authoritiesOver(name)),
      ...lines('@revoked *', file.#revoked.values()),
    ]);
  }

  /** Sorts `types` so that the key types that known_hosts has for this host come first. */
  static rank(files: readonly KnownHosts[], name: string, types: readonly string[]): string[] {
    const plain = new Set(files.flatMap((file) => file.#plainFor(name)).map(({ type }) => type));
    const hashed = types.filter((type) => files.some((file) => file.#hashedByType.has(type)));
    // One known type is enough, and the last candidate needs no search.
    const found = hashed.find(
      (type) =>
        type === hashed.at(-1) ||
        files.some((file) => file.#hashedByType.get(type)?.some((entry) => entry.covers(name))),
    );
    const known = types.filter((type) => plain.has(type));
    return [...new Set([...known, ...(found ? [found] : []), ...hashed, ...types])];
  }

  /** Adds the next line of the file. As in OpenSSH, a malformed line is ignored. */
  add(text: string): void {
    const line = ++this.#lines;
    const fields = text.trim().split(/\s+/);
    const marker = fields[0]?.startsWith('@') ? fields.shift()?.toLowerCase() : undefined;
    const [hosts = '', type = '', typedKey = ''] = fields;
    const key = Buffer.from(typedKey, 'base64').toString('base64');
    if (hosts.startsWith('#') || keyType(key) === '') return;
    const isHashed = hosts.startsWith('|');
    const patterns = hosts.toLowerCase().split(',');
    const covers = isHashed ? hashedName(hosts) : (name: string) => matchesList(patterns, name);
    const entry = { type, key, path: this.path, line, covers, hasExceptions: hosts.includes('!') };
    if (marker === '@revoked') this.#revoked.set(key, entry);
    if (marker === '@cert-authority') this.#authorities.push(entry);
    if (marker !== undefined) return;
    getOrCreate(this.#byKey, key, () => []).push(entry);
    if (isHashed) getOrCreate(this.#hashedByType, type, () => []).push(entry);
    else if (!patterns.every(isLiteral)) this.#withWildcards.push(entry);
    else for (const name of patterns) getOrCreate(this.#byName, name, () => []).push(entry);
  }

  #authoritiesOver(name: string): Entry[] {
    return this.#authorities.filter(
      ({ covers, hasExceptions }) => covers(name) || (!hasExceptions && covers(withoutPort(name))),
    );
  }

  #plainFor(name: string): Entry[] {
    const matching = this.#withWildcards.filter((entry) => entry.covers(name));
    return [...(this.#byName.get(name) ?? []), ...matching];
  }

  #entriesFor(name: string): Entry[] {
    const hashed = [...this.#hashedByType.values()].flatMap((entries) =>
      entries.filter((entry) => entry.covers(name)),
    );
    return [...this.#plainFor(name), ...hashed];
  }
}

export function listedName({ hostKeyAlias, address, port }: SshTarget): string {
  return (hostKeyAlias ?? (port === 22 ? address : `[${address}]:${port}`)).toLowerCase();
}

function withoutPort(name: string): string {
  return name.replace(/^\[(.*)\]:\d+$/, '$1');
}

/** `|1|salt|HMAC-SHA1(salt, name)` */
function hashedName(field: string): (name: string) => boolean {
  const [, version, typedSalt = '', typedDigest = ''] = field.split('|');
  const [salt, digest] = [Buffer.from(typedSalt, 'base64'), Buffer.from(typedDigest, 'base64')];
  return (name) => version === '1' && createHmac('sha1', salt).update(name).digest().equals(digest);
}
