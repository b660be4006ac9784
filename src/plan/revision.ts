import { createHmac, scrypt, scryptSync } from 'node:crypto';
import { promisify } from 'node:util';
import { repaired } from '../proxy/no-proxy.js';
import type { Desired } from './desired.js';
import { canonicalValue, shown } from './values.js';

const REVISION_BYTES = 6;
const SALT = 'wproxy revision';
const known = new WeakMap<Desired, string>();
const underWay = new WeakMap<Desired, Promise<unknown>>();

/** Identifies the desired settings: equal whenever they would leave hosts the same. */
export interface Revision {
  /** Only for the ledgers and the lock, since it lets its reader test guesses at a password. */
  readonly hash: string;
  /** What people see and approve. It is the hash itself, unless the settings hold a secret. */
  readonly name: string;
}

/** `key` is asked only for settings that hold a secret. */
export async function revisionOf(desired: Desired, key: () => Promise<string>): Promise<Revision> {
  await underWay.get(desired);
  const hash = hashOf(desired);
  if (desired.variables.every(({ name, value, secret }) => shown(name, value, secret) === value)) {
    return { hash, name: hash };
  }
  const keyed = createHmac('sha256', await key()).update(hash);
  return { hash, name: keyed.digest().toString('hex', 0, REVISION_BYTES) };
}

/** Approvals, and what earlier releases stored, may give a revision by its hash. */
export function isNamed({ name, hash }: Revision, text: string | null | undefined): boolean {
  return text === name || text === hash;
}

/** Either may be known only by its name, which then stands for its hash too. */
export function sameRevision(a: Revision, b: Revision): boolean {
  return isNamed(a, b.name) || isNamed(a, b.hash);
}

/** The first of `known` that has this name, or else a revision of which only the name is known. */
export function revisionNamed(name: string, ...known: (Revision | null | undefined)[]): Revision {
  return known.find((each) => each && isNamed(each, name)) ?? { name, hash: name };
}

/** Halts and ledgers store it, so how it is computed must not change. */
export function hashOf(desired: Desired): string {
  const hash =
    known.get(desired) ?? scryptSync(canonical(desired), SALT, REVISION_BYTES).toString('hex');
  known.set(desired, hash);
  return hash;
}

/** The hash is slow by design. This starts it on another thread, for `revisionOf` to pick up. */
export function hashAhead(desired: Desired): Desired {
  // If it fails, so does `hashOf`, where the error is expected.
  const hashing = promisify<string, string, number, Buffer>(scrypt)(
    canonical(desired),
    SALT,
    REVISION_BYTES,
  ).then(
    (hash) => void known.set(desired, hash.toString('hex')),
    () => undefined,
  );
  underWay.set(desired, hashing);
  return desired;
}

export function sameSettings(a: Desired, b: Desired): boolean {
  return canonical(a) === canonical(b);
}

function canonical({ variables, certificates, alignOverrides, proxy }: Desired): string {
  const assignments = variables.flatMap(({ name, value }) => {
    // OpenShift's NO_PROXY is stored unrepaired, and still counts by its repaired entries.
    const text = name === 'NO_PROXY' ? repaired(value ?? '') || null : value;
    return text === null ? [] : `${name.toUpperCase()}=${canonicalValue(name, text)}`;
  });
  const thumbprints = certificates.map(({ thumbprint }) => thumbprint);
  // A kind that came later is named only when it is used, so that other revisions stay the same.
  const later = proxy.winhttp ? ['winhttp'] : [];
  return JSON.stringify([assignments.sort(), thumbprints.sort(), alignOverrides, ...later]);
}
