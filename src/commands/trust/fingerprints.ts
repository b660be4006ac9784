import { WproxyError } from '../../support/errors.js';
import { readText } from '../../support/files.js';

/** A SHA-256 digest in base64, whatever stands around it. */
const DIGEST = /(?<![a-z\d+/])[a-z\d+/]{43}(?![a-z\d+/])/gi;
const DAMAGED = /SHA256:(?! *[a-z\d+/]{43}(?![a-z\d+/]))/i;
const REMEDY =
  'List what ssh-keygen -lf prints for each host key: SHA256: and 43 characters. MD5 is not accepted.';

/**
 * Reads the fingerprints in a file, each as `SHA256:DIGEST`. Other text, such as a heading, is
 * ignored. That is safe: at worst, a key stays untrusted.
 */
export async function readFingerprints(path: string): Promise<Set<string>> {
  const text = await readText(path, 'the list of fingerprints');
  const lines = text.split('\n').map((line) => line.replace(/(^|\s)#.*/, ''));
  const damaged = lines.findIndex((line) => DAMAGED.test(line));
  if (damaged >= 0) {
    throw invalid(`${path}:${damaged + 1}: this fingerprint is incomplete or damaged`);
  }
  const digests = lines.flatMap((line) => line.match(DIGEST) ?? []);
  if (digests.length === 0) throw invalid(`${path} holds no SHA256 fingerprint`);
  return new Set(digests.map((digest) => `SHA256:${digest}`));
}

function invalid(message: string): WproxyError {
  return new WproxyError('fingerprints-invalid', message, REMEDY);
}
