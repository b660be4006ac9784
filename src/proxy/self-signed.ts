import { X509Certificate } from 'node:crypto';
import { getOrCreate } from '../support/maps.js';

/** Cached, because checking a signature is slow and every host has the same certificates. */
const known = new Map<string, boolean>();

/** Checks the signature too: a CA's old key may sign its new key under the same name. */
export function isSelfSigned(derBase64: string): boolean {
  return getOrCreate(known, derBase64, () => {
    const certificate = new X509Certificate(Buffer.from(derBase64, 'base64'));
    return certificate.subject === certificate.issuer && certificate.verify(certificate.publicKey);
  });
}
