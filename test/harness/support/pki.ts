/** Makes certificates with their keys, for servers and proxies that tests run. */
import {
  createPrivateKey,
  createPublicKey,
  KeyObject,
  webcrypto,
  X509Certificate,
} from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 24 * 60 * 60_000;

export interface Signer {
  readonly pem: string;
  readonly key: string;
}

export interface Issued extends Signer {
  /** Base64. */
  readonly der: string;
  readonly thumbprint: string;
}

export interface Terms {
  /** Self-signed without one. */
  readonly by?: Signer;
  /** Counted from now; it has expired if that is negative. */
  readonly days?: number;
  /** Keeps this certificate's key, as a renewal does. */
  readonly keyOf?: Signer;
  readonly extensions?: x509.Extension[];
}

export function newAuthority(name: string, terms: Terms = {}): Promise<Issued> {
  return issue(name, terms, [
    new x509.BasicConstraintsExtension(true, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
  ]);
}

export function newServer(names: readonly string[], terms: Terms = {}): Promise<Issued> {
  const alternatives = names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }) as const);
  return issue(names[0], terms, [new x509.SubjectAlternativeNameExtension(alternatives)]);
}

async function issue(name: string, terms: Terms, extensions: x509.Extension[]): Promise<Issued> {
  const { by, days = 365, keyOf } = terms;
  const key = keyOf?.key ?? (await newKey());
  const subject = name.includes('=') ? name : `CN=${name}`;
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: by ? new x509.X509Certificate(by.pem).subjectName : subject,
    notBefore: new Date(Date.now() - 30 * DAY_MS),
    notAfter: new Date(Date.now() + days * DAY_MS),
    publicKey: createPublicKey(key).export({ type: 'spki', format: 'der' }),
    signingKey: await importKey(by?.key ?? key),
    signingAlgorithm: ALGORITHM,
    extensions: [...extensions, ...(terms.extensions ?? [])],
  });
  const pem = `${certificate.toString('pem')}\n`;
  const { raw, fingerprint } = new X509Certificate(pem);
  return { pem, key, der: raw.toString('base64'), thumbprint: fingerprint.replaceAll(':', '') };
}

async function newKey(): Promise<string> {
  const { privateKey } = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign']);
  return KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
}

function importKey(pem: string) {
  const der = createPrivateKey(pem).export({ type: 'pkcs8', format: 'der' });
  return webcrypto.subtle.importKey('pkcs8', der, ALGORITHM, false, ['sign']);
}
