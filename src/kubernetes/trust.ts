import { readFile } from 'node:fs/promises';
import { rootCertificates, type SecureContextOptions } from 'node:tls';
import { decodeText, readText } from '../support/files.js';
import type { Environment } from './auth/kubeconfig.js';

/** Trusts `ca`, or else this machine's CAs. As in Go, `ca` may be an intermediate. */
export async function trusting(
  ca: string | undefined,
  env: Environment,
): Promise<SecureContextOptions> {
  return { ca: ca ?? (await machineRoots(env)), allowPartialTrustChain: true };
}

/** The system's store, which Node 20 does not read, and all that Node trusts by itself. */
export async function machineRoots(env: Environment): Promise<string[]> {
  const { systemCertsAsync } = await import('system-ca');
  const extra = env.NODE_EXTRA_CA_CERTS;
  // A container may have no store at all, and Node has already warned of an unreadable file.
  const found = await Promise.allSettled([
    systemCertsAsync({ env }),
    extra ? readFile(extra, 'utf8') : [],
  ]);
  const readable = found.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
  return [...rootCertificates, ...readable];
}

/** A kubeconfig gives each certificate or key in base64, or as a path. */
export async function readPem(
  base64: string | null | undefined,
  path: string | null | undefined,
  what: string,
): Promise<string | undefined> {
  if (base64) return decodeText(Buffer.from(base64, 'base64'));
  return path ? readText(path, `the kubeconfig's ${what}`) : undefined;
}
