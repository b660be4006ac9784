/** Who, other than administrators, can change a script that Group Policy runs as SYSTEM. */
import { win32 } from 'node:path';
import type { ShutdownPolicy } from '../protocol.js';
import { parseDescriptor } from '../security-descriptor.js';
import type { ExposedPath } from '../types.js';

/** GENERIC_ALL, WRITE_OWNER, WRITE_DAC, DELETE and FILE_DELETE_CHILD. */
const REPLACE = 0x100d0040;
/** Also GENERIC_WRITE, and writing or appending. In a folder, those add a file or a folder. */
const WRITE = REPLACE | 0x40000006;

const ADMINISTRATORS = [
  /^S-1-5-(18|32-544)$/, // SYSTEM, Administrators
  /^S-1-5-21-[\d-]+-(500|512|519)$/, // Administrator, Domain Admins, Enterprise Admins
  /^S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464$/, // TrustedInstaller
  /^S-1-3-[04]$/, // CREATOR OWNER and OWNER RIGHTS: the owner is checked separately
];

/** The script, then each folder above it. Nobody can replace the root of a drive. */
export function guardedPaths(script: string): string[] {
  const path = win32.normalize(script);
  const folder = win32.dirname(path);
  return folder === path ? [] : [path, ...guardedPaths(folder)];
}

export function exposedPaths({ security, login }: ShutdownPolicy, script: string): ExposedPath[] {
  const [file, ownFolder] = guardedPaths(script);
  const isOutsider = (sid: string): boolean =>
    sid !== login && !ADMINISTRATORS.some((pattern) => pattern.test(sid));
  return security.flatMap(({ path, descriptor }) => {
    const { owner, grants } = parseDescriptor(Buffer.from(descriptor, 'base64'));
    // Adding a file to a higher folder is harmless. Every user may do so in C:\ProgramData.
    const harmful = path === file || path === ownFolder ? WRITE : REPLACE;
    const sids = grants.filter(({ rights }) => (rights & harmful) !== 0).map(({ sid }) => sid);
    const writers = [...new Set(sids)].filter(isOutsider);
    const outsideOwner = owner !== null && isOutsider(owner) ? owner : null;
    if (writers.length === 0 && outsideOwner === null) return [];
    return { path, isFolder: path !== file, writers, owner: outsideOwner };
  });
}
