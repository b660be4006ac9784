import { createPrivateKey, X509Certificate } from 'node:crypto';
import { WproxyError } from '../support/errors.js';
import type { Certificate, Warn } from './types.js';

const EXPIRY_NOTICE_MS = 30 * 24 * 60 * 60 * 1000;
const EXPORT_AGAIN = 'Export the CA certificate again, as PEM (Base-64 X.509) or DER.';
/** Loose about the dashes, so that a mangled marker is seen and not skipped as a comment. */
const MARKER = /-{2}(BEGIN|END) ([A-Z\d ]{1,40})-{2}|\b(BEGIN|END) (CERTIFICATE)\b/g;

/** The distinct certificates of a bundle: PEM, DER, or either of them in base64. */
export function readBundle(bytes: Buffer, where: string): Certificate[] {
  const found = isDer(bytes) ? fromDer(bytes, where) : fromText(asciiOf(bytes), where);
  if (found.length === 0) throw damaged(where, 'holds no certificate');
  return distinct(found.map(describe));
}

export function describeCertificate(derBase64: string): Certificate {
  return describe(parse(Buffer.from(derBase64, 'base64'), 'A stored certificate'));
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

/** A SEQUENCE with a long length, which no text starts with. */
function isDer(bytes: Buffer): boolean {
  return bytes[0] === 0x30 && [0x81, 0x82, 0x83].includes(bytes[1] ?? 0);
}

/**
 * PEM is ASCII, so dropping NULs and byte order marks reads every encoding. That includes the mix
 * which PowerShell's `>>` makes by appending UTF-16 to an ASCII file.
 */
function asciiOf(bytes: Buffer): string {
  return bytes
    .toString('latin1')
    .replace(/\0|\xff\xfe|\xfe\xff|\xef\xbb\xbf/g, '')
    .replace(/\xc2\xa0/g, ' ')
    .replace(/\r{1,2}\n|\r/g, '\n')
    .replace(/^[ \t]*#.*$/gm, '');
}

function fromText(text: string, where: string): X509Certificate[] {
  if (text.search(MARKER) !== -1) return fromPem(text, where);
  const decoded = fromBase64(text);
  if (decoded === null) return [];
  return isDer(decoded) ? fromDer(decoded, where) : fromPem(asciiOf(decoded), where);
}

function fromPem(text: string, where: string): X509Certificate[] {
  const markers = [...text.matchAll(MARKER)].map((match) => ({
    opens: (match[1] ?? match[3]) === 'BEGIN',
    label: match[2] ?? match[4] ?? '',
    start: match.index,
    end: match.index + match[0].length,
  }));
  if (markers.some(({ label }) => label.includes('PRIVATE KEY'))) throw privateKey(where);
  const other = markers.find(({ label }) => !/^(X509 )?CERTIFICATE$/.test(label));
  if (other) throw damaged(where, `holds a ${other.label} block, which is no plain certificate`);

  const certificates: X509Certificate[] = [];
  for (let index = 0; index < markers.length; index += 2) {
    const [begin, end] = [markers[index], markers[index + 1]];
    const which = `${where}: certificate ${index / 2 + 1}`;
    if (!begin?.opens || end?.opens !== false) throw damaged(which, 'lacks its BEGIN or END line');
    const der = fromBase64(text.slice(begin.end, end.start).replaceAll('-', ''));
    if (der === null || !isDer(der)) throw damaged(which, 'is damaged');
    certificates.push(...fromDer(der, which));
  }
  return certificates;
}

function fromDer(bytes: Buffer, where: string): X509Certificate[] {
  const certificates: X509Certificate[] = [];
  for (let rest = bytes; rest.length > 0;) {
    const certificate = parse(rest, where);
    certificates.push(certificate);
    rest = rest.subarray(certificate.raw.length);
    if (rest.length <= 2 && rest.toString('latin1').trim() === '') break;
  }
  return certificates;
}

/** Node's own decoder skips whatever it does not understand. */
function fromBase64(text: string): Buffer | null {
  const packed = text.replace(/\s/g, '');
  return /^[A-Za-z\d+/]+={0,2}$/.test(packed) ? Buffer.from(packed, 'base64') : null;
}

function parse(der: Buffer, where: string): X509Certificate {
  try {
    const certificate = new X509Certificate(der);
    if (isIntact(certificate, der)) return certificate;
  } catch {
    if (isPrivateKey(der)) throw privateKey(where);
  }
  throw damaged(where, 'is damaged, or in another format such as PFX or PKCS #7');
}

/** A changed byte often still parses, but breaks a root's own signature. */
function isIntact(certificate: X509Certificate, der: Buffer): boolean {
  return (
    der.subarray(0, certificate.raw.length).equals(certificate.raw) &&
    !Number.isNaN(Date.parse(certificate.validTo)) &&
    (!certificate.checkIssued(certificate) || certificate.verify(certificate.publicKey))
  );
}

function isPrivateKey(key: Buffer): boolean {
  return (['pkcs8', 'pkcs1', 'sec1'] as const).some((type) => {
    try {
      return createPrivateKey({ key, format: 'der', type }).type === 'private';
    } catch {
      return false;
    }
  });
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

function damaged(where: string, cause: string): WproxyError {
  return new WproxyError('ca-invalid', `${where} ${cause}`, EXPORT_AGAIN);
}

function privateKey(where: string): WproxyError {
  return new WproxyError(
    'ca-private-key',
    `${where} holds a private key`,
    'Give only the CA certificate. Nodes never need its key.',
  );
}
