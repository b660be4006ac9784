import { X509Certificate } from 'node:crypto';
import { WproxyError } from '../support/errors.js';
import type { Certificate, Warn } from './types.js';

const EXPIRY_NOTICE_MS = 30 * 24 * 60 * 60 * 1000;

export function describeCertificate(derBase64: string): Certificate {
  return readCertificate(Buffer.from(derBase64, 'base64'), 'A stored certificate');
}

/** The certificate that `der` starts with. */
export function readCertificate(der: Buffer, where: string): Certificate {
  try {
    const certificate = new X509Certificate(der);
    if (isIntact(certificate, der)) return describe(certificate);
  } catch {
    // OpenSSL's message would not help the admin.
  }
  throw damaged(where, 'is damaged, or in another format such as PFX');
}

export function distinct(certificates: readonly Certificate[]): Certificate[] {
  return [...new Map(certificates.map((each) => [each.thumbprint, each])).values()];
}

export function warnOfExpiry(certificates: readonly Certificate[], now: Date, warn: Warn): void {
  for (const { subject, thumbprint, expires } of certificates) {
    const left = Date.parse(expires) - now.getTime();
    if (left > EXPIRY_NOTICE_MS) continue;
    const verb = left < 0 ? 'expired' : 'expires';
    warn(`The trusted CA ${subject} (${thumbprint}) ${verb} on ${expires.slice(0, 10)}.`);
  }
}

export function warnOfNonAuthorities(certificates: readonly Certificate[], warn: Warn): void {
  for (const { subject, thumbprint, der } of certificates) {
    if (new X509Certificate(Buffer.from(der, 'base64')).ca) continue;
    warn(
      `The certificate ${subject} (${thumbprint}) is among the trusted CAs, but it is not a CA. If it is a server certificate, replace it with the CA that issued it.`,
    );
  }
}

export function damaged(where: string, cause: string): WproxyError {
  const hint = 'Export the CA certificate again, as PEM (Base-64 X.509), DER or PKCS #7.';
  return new WproxyError('ca-invalid', `${where} ${cause}`, hint);
}

/** A changed byte often still parses, but breaks a root's own signature. */
function isIntact(certificate: X509Certificate, der: Buffer): boolean {
  return (
    der.subarray(0, certificate.raw.length).equals(certificate.raw) &&
    !Number.isNaN(Date.parse(certificate.validTo)) &&
    (!certificate.checkIssued(certificate) || certificate.verify(certificate.publicKey))
  );
}

function describe(certificate: X509Certificate): Certificate {
  // Node gives no subject at all for an empty one, whatever its types say.
  const subject = certificate.subject as string | undefined;
  return {
    thumbprint: certificate.fingerprint.replaceAll(':', ''),
    der: certificate.raw.toString('base64'),
    // The most specific part first, as Windows shows it.
    subject: subject?.split('\n').reverse().join(', ') ?? '(no subject)',
    expires: new Date(certificate.validTo).toISOString(),
  };
}
