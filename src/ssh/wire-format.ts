import { hash } from 'node:crypto';
import type { KeyPrint } from './types.js';

/** Splits bytes into SSH's strings, each led by its length. Undefined if the last is cut short. */
export function wireStrings(bytes: Buffer): Buffer[] | undefined {
  const strings: Buffer[] = [];
  for (let rest = bytes; rest.length > 0;) {
    const [string, after] = takeString(rest) ?? [];
    if (!string || !after) return undefined;
    strings.push(string);
    rest = after;
  }
  return strings;
}

export function takeString(bytes: Buffer): [string: Buffer, rest: Buffer] | undefined {
  const end = bytes.length < 4 ? Infinity : 4 + bytes.readUInt32BE(0);
  return end > bytes.length ? undefined : [bytes.subarray(4, end), bytes.subarray(end)];
}

export function toWire(...strings: readonly (Buffer | string)[]): Buffer {
  return Buffer.concat(
    strings.flatMap((string) => {
      const length = Buffer.alloc(4);
      length.writeUInt32BE(Buffer.byteLength(string));
      return [length, Buffer.from(string)];
    }),
  );
}

/** The type of a base64 public key, such as `ssh-ed25519`. Empty if the key is cut short. */
export function keyType(key: string): string {
  const [name, ...numbers] = wireStrings(Buffer.from(key, 'base64')) ?? [];
  const type = name?.toString('latin1') ?? '';
  return numbers.length >= (type === 'ssh-ed25519' ? 1 : 2) ? type : '';
}

export function printOf(key: string): KeyPrint {
  const digest = hash('sha256', Buffer.from(key, 'base64'), 'base64');
  return { type: keyType(key), fingerprint: `SHA256:${digest.replace(/=+$/, '')}` };
}
