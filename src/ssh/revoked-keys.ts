import { hash } from 'node:crypto';
import { WproxyError } from '../support/errors.js';
import { decodeText, readBytes } from '../support/files.js';
import { keyType, takeString, wireStrings } from './wire-format.js';

/** Says where a key in base64 is revoked, if it is. */
export type Revocations = (key: string) => string | undefined;

// OpenSSH's PROTOCOL.krl describes the format.
const KRL_MAGIC = 'SSHKRL\n\0\0\0\0\x01';
const KRL_NUMBERS_END = 36;
const KRL_SECTIONS = { certificates: 1, keys: 2, sha1: 3, signature: 4, sha256: 5 };

/** Reads public keys, or a list from `ssh-keygen -k`. As in ssh, a damaged file is an error. */
export async function readRevocations(path: string): Promise<Revocations> {
  const bytes = await readBytes(path, 'the RevokedHostKeys file');
  const isKrl = bytes.toString('latin1', 0, KRL_MAGIC.length) === KRL_MAGIC;
  const places = isKrl ? readKrl(bytes, path) : readPublicKeys(decodeText(bytes), path);
  return (key) => {
    const digests = ['sha1', 'sha256'].map((it) => hash(it, Buffer.from(key, 'base64'), 'base64'));
    return [key, ...digests].map((form) => places.get(form)).find(Boolean);
  };
}

function readPublicKeys(text: string, path: string): Map<string, string> {
  const places = new Map<string, string>();
  for (const [index, line] of text.split('\n').entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const where = `${path}:${index + 1}`;
    const key = line.split(/\s+/).find(keyType);
    if (key === undefined) throw damaged(where, 'this is not a public key');
    places.set(Buffer.from(key, 'base64').toString('base64'), where);
  }
  return places;
}

function readKrl(bytes: Buffer, path: string): Map<string, string> {
  const whole = <T>(part: T | undefined): T => {
    if (part === undefined) throw damaged(path, 'the revocation list is damaged');
    return part;
  };
  const places = new Map<string, string>();
  const [, afterReserved] = whole(takeString(bytes.subarray(KRL_NUMBERS_END)));
  let [, rest] = whole(takeString(afterReserved));
  while (rest.length > 0 && rest[0] !== KRL_SECTIONS.signature) {
    const type = whole(Object.values(KRL_SECTIONS).find((known) => known === rest[0]));
    const [section, after] = whole(takeString(rest.subarray(1)));
    const listed = type === KRL_SECTIONS.certificates ? [] : whole(wireStrings(section));
    for (const keyOrDigest of listed) places.set(keyOrDigest.toString('base64'), path);
    rest = after;
  }
  return places;
}

function damaged(where: string, cause: string): WproxyError {
  return new WproxyError(
    'ssh-config-invalid',
    `${where}: ${cause}`,
    'RevokedHostKeys takes one public key per line, or a file made by ssh-keygen -k.',
  );
}
