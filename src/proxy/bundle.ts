// Finds the certificates in a CA bundle, in every format that tools export.
import { createPrivateKey } from 'node:crypto';
import { WproxyError } from '../support/errors.js';
import { decodeText } from '../support/files.js';
import { certificatesInPkcs7, trustsServers } from './asn1.js';
import { damaged, distinct, readCertificate } from './certificates.js';
import type { Certificate, Warn } from './types.js';

/** Loose about the dashes, so that a mangled marker is seen and not skipped as a comment. */
const MARKER = /-{2}(BEGIN|END) ([A-Z\d #]{1,40})-{2}|\b(BEGIN|END) (CERTIFICATE)\b/g;
/** Active Directory labels its PKCS #7 as CERTIFICATE, so the content decides the format. */
const LABELS = /^((X509 |TRUSTED )?CERTIFICATE|PKCS7|PKCS #7 SIGNED DATA|CMS)$/;
/** A SEQUENCE that starts with the object identifier of a PKCS #7 type. In hexadecimal. */
const PKCS7_START = /^30(..){1,4}06092a864886f70d0107/;

/** The distinct certificates of a bundle: PEM, DER or PKCS #7, or any of them in base64. */
export async function readBundle(bytes: Buffer, where: string, warn: Warn): Promise<Certificate[]> {
  const found = await fromBytes(unwrap(bytes), where, warn);
  if (found.length === 0) throw damaged(where, 'holds no certificate');
  return distinct(found);
}

/** Takes off one layer of base64, if there is one. */
function unwrap(bytes: Buffer): Buffer {
  return fromBase64(textOf(bytes)) ?? bytes;
}

function fromBytes(bytes: Buffer, where: string, warn: Warn): Promise<Certificate[]> {
  if (isDer(bytes)) return fromDer(bytes, where);
  // After UTF-16's byte order mark, these certificates would be passed over without a word.
  if ((bytes[0] ?? 0) >= 0xfe && bytes.includes('BEGIN ')) {
    throw damaged(where, 'starts as UTF-16 and goes on as ASCII');
  }
  return fromPem(textOf(bytes), where, warn);
}

/** A SEQUENCE with a long or an open length, which no text starts with. */
function isDer(bytes: Buffer): boolean {
  return bytes[0] === 0x30 && [0x80, 0x81, 0x82, 0x83].includes(bytes[1] ?? 0);
}

/** Drops NULs too: PowerShell's `>>` appends UTF-16 to an ASCII file. */
function textOf(bytes: Buffer): string {
  return decodeText(bytes)
    .replace(/[\0\uFEFF\uFFFD]/g, '')
    .replaceAll('\u00a0', ' ')
    .replace(/^[ \t]*#.*$/gm, '');
}

async function fromPem(text: string, where: string, warn: Warn): Promise<Certificate[]> {
  const all = markersIn(text);
  if (all.some(({ label }) => label.includes('PRIVATE KEY'))) throw privateKey(where);
  const markers = all.filter(({ label }) => LABELS.test(label));
  const other = all.find(({ label }) => !LABELS.test(label));
  if (other) {
    const [place, cause] = [
      `${where}, line ${other.line}`,
      `starts a ${other.label} block, which is not a certificate`,
    ];
    if (markers.length === 0) throw damaged(place, cause);
    warn(`${place} ${cause}. Such blocks are passed over.`);
  }

  const certificates: Certificate[] = [];
  for (let index = 0; index < markers.length; index += 2) {
    const [begin, end] = [markers[index], markers[index + 1]];
    const which = `${where}, line ${begin?.line}: certificate ${index / 2 + 1}`;
    if (!begin?.opens || end?.opens !== false) throw damaged(which, 'lacks its BEGIN or END line');
    const der = fromBase64(text.slice(begin.end, end.start).replaceAll('-', ''));
    if (der === null || !isDer(der)) throw damaged(which, 'is damaged');
    const read = begin.label === 'TRUSTED CERTIFICATE' ? fromTrusted : fromDer;
    certificates.push(...(await read(der, which, warn)));
  }
  return certificates;
}

interface Marker {
  readonly opens: boolean;
  readonly label: string;
  readonly line: number;
  readonly start: number;
  readonly end: number;
}

function markersIn(text: string): Marker[] {
  let [line, counted] = [1, 0];
  return [...text.matchAll(MARKER)].map((match) => {
    line += text.slice(counted, match.index).split('\n').length - 1;
    counted = match.index;
    return {
      opens: (match[1] ?? match[3]) === 'BEGIN',
      label: match[2] ?? match[4] ?? '',
      line,
      start: match.index,
      end: match.index + match[0].length,
    };
  });
}

async function fromDer(bytes: Buffer, where: string): Promise<Certificate[]> {
  if (PKCS7_START.test(bytes.toString('hex', 0, 16))) {
    const contents = await certificatesInPkcs7(bytes);
    if (contents === null) throw damaged(where, 'is a damaged PKCS #7 bundle');
    return contents.map((der) => readCertificate(der, where));
  }
  const certificates: Certificate[] = [];
  for (let rest = bytes; rest.length > 2 || rest.toString('latin1').trim() !== '';) {
    const certificate = readUnlessKey(rest, where);
    certificates.push(certificate);
    rest = after(certificate, rest);
  }
  return certificates;
}

/** Skips a CA that its block distrusts for servers, since Windows would trust it for everything. */
async function fromTrusted(bytes: Buffer, where: string, warn: Warn): Promise<Certificate[]> {
  const certificate = readCertificate(bytes, where);
  const settings = after(certificate, bytes);
  const trusted = settings.length === 0 || (await trustsServers(settings));
  if (trusted === null) throw damaged(where, 'is damaged');
  if (trusted) return [certificate];
  warn(
    `${where}, ${certificate.subject}, is left out: its TRUSTED CERTIFICATE block does not trust it for TLS servers.`,
  );
  return [];
}

function after({ der }: Certificate, bytes: Buffer): Buffer {
  return bytes.subarray(Buffer.byteLength(der, 'base64'));
}

function readUnlessKey(der: Buffer, where: string): Certificate {
  try {
    return readCertificate(der, where);
  } catch (error) {
    throw isPrivateKey(der) ? privateKey(where) : error;
  }
}

/** Checks the text first, because Node's decoder silently skips invalid characters. */
function fromBase64(text: string): Buffer | null {
  const packed = text.replace(/\s/g, '');
  return /^[A-Za-z\d+/]+={0,2}$/.test(packed) ? Buffer.from(packed, 'base64') : null;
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

function privateKey(where: string): WproxyError {
  return new WproxyError(
    'ca-private-key',
    `${where} holds a private key`,
    'Give only the CA certificate. Nodes never need its key.',
  );
}
