import ssh2, { type ParsedKey } from 'ssh2';
import { toProblem, WproxyError, type Problem } from '../support/errors.js';
import { readText } from '../support/files.js';
import type { Secret } from '../support/secret.js';

export interface KeyFile {
  readonly path: string;
  /** Exactly one of `key` and `problem` is set. */
  readonly key?: ParsedKey;
  readonly problem?: Problem;
  /** Contains the public key, even if the file is encrypted. Used to find the key in an agent. */
  readonly publicBytes: Buffer;
}

const USE_ANOTHER = 'Use an Ed25519, ECDSA or RSA key file (ssh-keygen -t ed25519).';
const FROM_PUTTY = 'In PuTTYgen, load it and choose Conversions > Export OpenSSH key.';

/** Formats that ssh2 cannot use, each with its pattern, cause and remedy. */
const UNSUPPORTED: readonly (readonly [RegExp, string, string])[] = [
  [
    /^-----BEGIN (ENCRYPTED )?PRIVATE KEY/,
    'it is in PKCS#8 format',
    'Convert a copy with "ssh-keygen -p -f COPY". If that fails, as it can for Ed25519, make a new key with ssh-keygen.',
  ],
  [/^PuTTY-User-Key-File-3/, 'it is in PuTTY format version 3 (PPK 3)', FROM_PUTTY],
  [/^PuTTY-User-Key-File-2: (?!ssh-rsa)/, 'it is a PuTTY key that is not RSA', FROM_PUTTY],
  [/^\S+-cert-v01@openssh\.com\s/, 'it is a certificate', USE_ANOTHER],
  [
    /^((ssh|ecdsa|sk)-\S+\s|---- BEGIN SSH2 PUBLIC|-----BEGIN (RSA )?PUBLIC)/,
    'it is a public key',
    'Name the private key, usually the same file without .pub, or load it into ssh-agent.',
  ],
];

/** Never rejects: a key that cannot be used matters only if nothing else logs in. */
export async function loadKeyFile(path: string, passphrase?: Secret): Promise<KeyFile> {
  let publicBytes: Buffer = Buffer.alloc(0);
  try {
    const text = tidy(await readText(path, 'the SSH key'));
    const sibling = await readText(`${path}.pub`, 'the public key').catch(() => '');
    publicBytes = Buffer.concat([encodedBytes(text), encodedBytes(sibling)]);
    return { path, publicBytes, key: parse(path, text, passphrase) };
  } catch (error) {
    return { path, publicBytes, problem: toProblem(error) };
  }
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
  if (/sk-(ssh|ecdsa)-[\w-]+@openssh\.com/.test(encodedBytes(text).toString('latin1', 0, 200))) {
    throw unusable('it belongs to a hardware security key (sk-)', USE_ANOTHER);
  }
  const key = parseOrError(text, passphrase);
  if (key && !(key instanceof Error) && key.isPrivateKey()) return key;
  if (!(key instanceof Error) || !/passphrase/i.test(key.message)) {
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
    return ssh2.utils.parseKey(text, passphrase?.reveal());
  } catch {
    return undefined;
  }
}
