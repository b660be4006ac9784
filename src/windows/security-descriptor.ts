/** Reads a self-relative SECURITY_DESCRIPTOR, as [MS-DTYP] 2.4.6 lays it out. */
import { badReply } from './failures.js';

export interface Descriptor {
  readonly owner: string | null;
  /** What the access list allows on the object itself. Denials are not subtracted. */
  readonly grants: readonly Grant[];
}

interface Grant {
  readonly sid: string;
  /** An ACCESS_MASK. */
  readonly rights: number;
}

const ACCESS_ALLOWED = 0;
const INHERIT_ONLY = 0x08;
/** Without an access list, everyone has full control. */
const ALL_TO_EVERYONE = { sid: 'S-1-1-0', rights: 0x10000000 };

export function parseDescriptor(bytes: Buffer): Descriptor {
  try {
    const owner = bytes.readUInt32LE(4);
    const dacl = bytes.readUInt32LE(16);
    return {
      owner: owner === 0 ? null : sidAt(bytes, owner),
      grants: dacl === 0 ? [ALL_TO_EVERYONE] : grantsAt(bytes, dacl),
    };
  } catch {
    throw badReply('observe', 'an access list is cut short');
  }
}

function grantsAt(bytes: Buffer, acl: number): Grant[] {
  const grants: Grant[] = [];
  let entry = acl + 8;
  for (let left = bytes.readUInt16LE(acl + 4); left > 0; left--) {
    const isForChildren = (bytes.readUInt8(entry + 1) & INHERIT_ONLY) !== 0;
    if (bytes.readUInt8(entry) === ACCESS_ALLOWED && !isForChildren) {
      grants.push({ rights: bytes.readUInt32LE(entry + 4), sid: sidAt(bytes, entry + 8) });
    }
    entry += bytes.readUInt16LE(entry + 2);
  }
  return grants;
}

function sidAt(bytes: Buffer, at: number): string {
  const parts = Array.from({ length: bytes.readUInt8(at + 1) }, (_, index) =>
    bytes.readUInt32LE(at + 8 + 4 * index),
  );
  return ['S-1', bytes.readUIntBE(at + 2, 6), ...parts].join('-');
}
