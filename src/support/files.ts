import { createReadStream } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { hasCode, messageOf, WproxyError } from './errors.js';

export const MAX_FILE_BYTES = 5 * 1024 * 1024;

/** Resolves a path that a user typed: `~` is their home, and a relative one starts from `base`. */
export function resolvePath(base: string, typed: string): string {
  return /^~($|[\\/])/.test(typed) ? join(homedir(), typed.slice(1)) : resolve(base, typed);
}

/** Reads a user's file. `what` names it in errors: "the inventory". */
export async function readBytes(path: string, what: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  try {
    // A bounded stream, because pipes and devices have no size to check first.
    for await (const chunk of createReadStream(path, { end: MAX_FILE_BYTES })) {
      chunks.push(chunk as Buffer);
    }
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) {
      throw new WproxyError('file-missing', `Cannot find ${what} at ${path}`, 'Check the path.');
    }
    const cause = hasCode(error, 'EISDIR') ? 'it is a folder' : messageOf(error);
    throw new WproxyError(
      'file-unreadable',
      `Cannot read ${what} at ${path}: ${cause}`,
      'Check the path and its permissions.',
    );
  }
  const bytes = Buffer.concat(chunks);
  if (bytes.length > MAX_FILE_BYTES) {
    throw new WproxyError(
      'file-too-large',
      `${path} is over 5 MB, the limit for ${what}`,
      'Check that this is the right file.',
    );
  }
  return bytes;
}

/** Decodes text however an editor saved it: UTF-8, UTF-16 or Windows-1252, any line ending. */
export function decodeText(bytes: Buffer): string {
  return decode(bytes)
    .replace(/^\uFEFF+/, '')
    .replace(/\r{1,2}\n|\r/g, '\n');
}

function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) {
    return new TextDecoder('utf-16le').decode(bytes);
  }
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) {
    return new TextDecoder('utf-16be').decode(bytes);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

export async function readText(path: string, what: string): Promise<string> {
  return decodeText(await readBytes(path, what));
}

/** Replaces a file so that a reader, or a crash, finds the old text or the new and nothing between. */
export async function writeAtomically(path: string, text: string): Promise<void> {
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    const file = await open(temporary, 'w');
    try {
      await file.writeFile(text);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw unwritable(path, error);
  }
}

export function unwritable(path: string, error: unknown): WproxyError {
  return new WproxyError(
    'file-unwritable',
    `Cannot write ${path}: ${messageOf(error)}`,
    'Check that its folder exists and may be written.',
  );
}
