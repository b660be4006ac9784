import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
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

/** The one place where bytes become text. A byte order mark outranks `encoding`. */
export function decodeText(
  bytes: Buffer,
  encoding = isUtf8(bytes) ? 'utf-8' : 'windows-1252',
): string {
  return legacyHookDecode(bytes, encoding)
    .replace(/^\uFEFF+/, '')
    .replace(/\r{1,2}\n|\r/g, '\n');
}

export async function readText(path: string, what: string): Promise<string> {
  const text = decodeText(await readBytes(path, what));
  if (!text.slice(0, 2).includes('\0')) return text;
  throw new WproxyError(
    'file-unreadable',
    `Cannot read ${what} at ${path}: it is not text, or it is UTF-16 without a byte order mark`,
    'Save it as UTF-8.',
  );
}

/** Replaces a file so that a reader, or a crash, finds the old text or the new and nothing between. */
export async function writeAtomically(path: string, text: string): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  await writeFileAtomic(path, text).catch((error: unknown) => {
    throw unwritable(path, error);
  });
}

export function unwritable(path: string, error: unknown): WproxyError {
  return new WproxyError(
    'file-unwritable',
    `Cannot write ${path}: ${messageOf(error)}`,
    'Check that its folder exists and may be written.',
  );
}
