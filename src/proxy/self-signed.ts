import { X509Certificate } from 'node:crypto';
import { getOrCreate } from '../support/maps.js';

/** Asked for each certificate on each host, and checking a signature is slow. */
const known = new Map<string, boolean>();

/** The name alone does not tell: a CA's new key may be signed by its old key under the same name. */
export function isSelfSigned(derBase64: string): boolean {
  return getOrCreate(known, derBase64, () => {
    const certificate = new X509Certificate(Buffer.from(derBase64, 'base64'));
    return certificate.subject === certificate.issuer && certificate.verify(certificate.publicKey);
  });
}
