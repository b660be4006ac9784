import ssh2, { type KexAlgorithm, type ServerHostKeyAlgorithm } from 'ssh2';
import { toWire } from './wire-format.js';

/** False in FIPS mode, where ssh2 then refuses even to parse such a key. */
export const HAS_25519 = !(
  ssh2.utils.parseKey(toWire('ssh-ed25519', Buffer.alloc(32))) instanceof Error
);
export const NO_25519 = 'this Node.js has no Ed25519, as in FIPS mode';

/** By key type, best first. RSA keys are accepted, but not with SHA-1 signatures. */
export const HOST_KEY_ALGORITHMS: Readonly<Record<string, readonly ServerHostKeyAlgorithm[]>> = {
  ...(HAS_25519 && { 'ssh-ed25519': ['ssh-ed25519'] }),
  'ecdsa-sha2-nistp256': ['ecdsa-sha2-nistp256'],
  'ecdsa-sha2-nistp384': ['ecdsa-sha2-nistp384'],
  'ecdsa-sha2-nistp521': ['ecdsa-sha2-nistp521'],
  'ssh-rsa': ['rsa-sha2-512', 'rsa-sha2-256'],
};

/** P-256 leads because it costs ssh2 the least CPU. Its default cipher, AES-GCM, stays. */
export const KEY_EXCHANGES: KexAlgorithm[] = [
  'ecdh-sha2-nistp256',
  ...(HAS_25519 ? (['curve25519-sha256', 'curve25519-sha256@libssh.org'] as const) : []),
  'ecdh-sha2-nistp384',
  'ecdh-sha2-nistp521',
  'diffie-hellman-group14-sha256',
  'diffie-hellman-group16-sha512',
  'diffie-hellman-group18-sha512',
  'diffie-hellman-group-exchange-sha256',
];
