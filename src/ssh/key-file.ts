import { existsSync } from 'node:fs';
import ssh2, { type ParsedKey } from 'ssh2';
import { toProblem, WproxyError, type Problem } from '../support/errors.js';
import { readText } from '../support/files.js';
import type { Secret } from '../support/secret.js';
import { HAS_25519, NO_25519 } from './algorithms.js';
import { fromPkcs8 } from './pkcs8.js';

export interface KeyFile {
  readonly path: string;
  /** Exactly one of `key` and `problem` is set. */
  readonly key?: ParsedKey;
  readonly problem?: Problem;
  /** Contains the public key, even if the file is encrypted. Used to find the key in an agent. */
  readonly publicBytes: Buffer;
  /** It is a hardware key, or it has or is a certificate. */
  readonly needsOpenSsh: boolean;
}

const USE_ANOTHER = 'Use an Ed25519, ECDSA or RSA key file (ssh-keygen -t ed25519).';
const FROM_PUTTY = 'In PuTTYgen, load it and choose Conversions > Export OpenSSH key.';

/** Formats that ssh2 cannot use, each with its pattern, cause and remedy. */
const UNSUPPORTED: readonly (readonly [RegExp, string, string])[] = [
  [/^PuTTY-User-Key-File-3/, 'it is in PuTTY format version 3 (PPK 3)', FROM_PUTTY],
  [/^PuTTY-User-Key-File-2: (?!ssh-rsa)/, 'it is a PuTTY key that is not RSA', FROM_PUTTY],
  [
    /^((ssh|ecdsa|sk)-\S+\s|---- BEGIN SSH2 PUBLIC|-----BEGIN (RSA )?PUBLIC)/,
    'it is a public key',
    'Name the private key, usually the same file without .pub, or load it into ssh-agent.',
  ],
];

/** Never rejects: a key that cannot be used matters only if nothing else logs in. */
export async function loadKeyFile(path: string, passphrase?: Secret): Promise<KeyFile> {
  let publicBytes: Buffer = Buffer.alloc(0);
  let outcome: Pick<KeyFile, 'key' | 'problem'>;
  try {
    const text = tidy(await readText(path, 'the SSH key'));
    const sibling = await readText(`${path}.pub`, 'the public key').catch(() => '');
    publicBytes = Buffer.concat([encodedBytes(text), encodedBytes(sibling)]);
    outcome = { key: parse(path, text, passphrase) };
  } catch (error) {
    outcome = { problem: toProblem(error) };
  }
  const needsOpenSsh = isForOpenSsh(publicBytes) || existsSync(`${path}-cert.pub`);
  return { path, publicBytes, needsOpenSsh, ...outcome };
}

/** Whether these bytes name the type of a certificate or of a hardware key. */
export function isForOpenSsh(keys: Buffer): boolean {
  return /(-cert-v01|sk-(ssh|ecdsa)-[\w-]+)@openssh\.com/.test(keys.toString('latin1'));
}

/** Keys pasted into secret stores come back indented or padded, or with openssl's preamble. */
function tidy(text: string): string {
  const trimmed = text
    .split('\n')
    .map((line) => (line.startsWith('Comment:') ? line : line.trim()))
    .join('\n');
  return trimmed.slice(Math.max(0, trimmed.search(/^-----BEGIN [A-Z ]*PRIVATE KEY/m))).trim();
}

/** The body of a PEM block, or the key on a public key's line. */
function encodedBytes(text: string): Buffer {
  const body = text.startsWith('-----') ? text.split('-----')[2] : text.split(/\s+/)[1];
  return Buffer.from(body ?? '', 'base64');
}

function parse(path: string, text: string, passphrase?: Secret): ParsedKey {
  const unusable = (cause: string, remedy: string): WproxyError =>
    new WproxyError('ssh-key-unusable', `Cannot use the SSH key ${path}: ${cause}`, remedy);
  if (text === '') throw unusable('the file is empty', 'Copy or export the key again.');
  const unsupported = UNSUPPORTED.find(([sign]) => sign.test(text));
  if (unsupported) throw unusable(unsupported[1], unsupported[2]);
  const key = parseOrError(text, passphrase);
  if (key && !(key instanceof Error) && key.isPrivateKey()) return key;
  const isLocked = text.startsWith('-----BEGIN ENCRYPTED') && key === undefined;
  if (!isLocked && !(key instanceof Error && /passphrase/i.test(key.message))) {
    if (!HAS_25519) {
      throw unusable(`it is damaged or Ed25519, and ${NO_25519}`, 'Use ECDSA or RSA.');
    }
    throw unusable('it is damaged, or not a private key', USE_ANOTHER);
  }
  throw unusable(
    passphrase ? 'the passphrase is wrong' : 'it is encrypted, and no passphrase is set',
    'Give its passphrase in the ssh section of the inventory, or load the key into ssh-agent.',
  );
}

/** ssh2 returns most faults, throws some, and gives nothing for a file that holds no keys. */
function parseOrError(text: string, passphrase?: Secret): ParsedKey | Error | undefined {
  try {
    return /^-----BEGIN (ENCRYPTED )?PRIVATE KEY/.test(text)
      ? ssh2.utils.parseKey(fromPkcs8(text, passphrase?.reveal()))
      : ssh2.utils.parseKey(text, passphrase?.reveal());
  } catch {
    return undefined;
  }
}
