import { createPrivateKey, type KeyObject } from 'node:crypto';
import { toWire } from './wire-format.js';

/** Rewrites a PKCS #8 key, in memory, in a format that ssh2 reads. Throws if it cannot be read. */
export function fromPkcs8(text: string, passphrase = ''): string {
  const key = createPrivateKey({ key: text, passphrase });
  if (key.asymmetricKeyType === 'ed25519') return asOpenSsh(key);
  const type = key.asymmetricKeyType === 'ec' ? 'sec1' : 'pkcs1';
  return key.export({ type, format: 'pem' }).toString();
}

/** Ed25519 has no traditional PEM. OpenSSH's PROTOCOL.key describes this format. */
function asOpenSsh(key: KeyObject): string {
  const { d = '', x = '' } = key.export({ format: 'jwk' });
  const [seed, point] = [Buffer.from(d, 'base64url'), Buffer.from(x, 'base64url')];
  const checkNumbers = Buffer.alloc(8);
  const fields = toWire('ssh-ed25519', point, Buffer.concat([seed, point]), '');
  const padding = Buffer.from([1, 2, 3, 4, 5]);
  const keyCount = Buffer.from([0, 0, 0, 1]);
  const body = Buffer.concat([
    Buffer.from('openssh-key-v1\0'),
    toWire('none', 'none', ''),
    keyCount,
    toWire(toWire('ssh-ed25519', point), Buffer.concat([checkNumbers, fields, padding])),
  ]);
  const label = 'OPENSSH PRIVATE KEY';
  return `-----BEGIN ${label}-----\n${body.toString('base64')}\n-----END ${label}-----`;
}
