import { createReadStream } from 'node:fs';
import { homedir } from 'node:os';
import { join, parse, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { hasCode, messageOf, remedyFor, WproxyError } from './errors.js';
import { maskCredentials, maskPassword } from './secret.js';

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
    throw unreadable(path, what, error);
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

function unreadable(path: string, what: string, error: unknown): WproxyError {
  // The path may be a URL typed by mistake. path.resolve has turned its `//` into `/`.
  const url = /(?:^|[\\/])(https?|socks5h?):[\\/]+(.*)/is.exec(path);
  const shown = url ? maskCredentials(`${url[1]}://${url[2]}`) : maskPath(path);
  if (hasCode(error, 'ENOENT', 'ENOTDIR')) {
    const hint = url ? 'Give the path of a file: wproxy fetches no URL.' : 'Check the path.';
    return new WproxyError('file-missing', `Cannot find ${what} at ${shown}`, hint);
  }
  const cause = hasCode(error, 'EISDIR') ? 'it is a folder' : messageOf(error);
  return new WproxyError(
    'file-unreadable',
    `Cannot read ${what} at ${shown}: ${cause.replace(path, () => shown)}`,
    'Check the path and its permissions.',
  );
}

function maskPath(path: string): string {
  const { root } = parse(path);
  return root + maskPassword(path.slice(root.length));
}

/** The one place where bytes become text. A byte order mark outranks `encoding`. */
export function decodeText(bytes: Buffer, encoding = 'utf-8'): string {
  return legacyHookDecode(bytes, encoding)
    .replace(/^\uFEFF+/, '')
    .replace(/\r{1,2}\n|\r/g, '\n');
}

/** Whether bytes of this text did not decode. A comment may be so, and a value may not. */
export function isGarbled(text: string): boolean {
  return text.includes('\uFFFD');
}

export const NOT_UTF8 =
  'has a character that is not UTF-8, and wproxy does not guess the code page';

export async function readText(path: string, what: string): Promise<string> {
  const text = decodeText(await readBytes(path, what));
  if (!text.slice(0, 2).includes('\0')) return text;
  throw new WproxyError(
    'file-unreadable',
    `${path}:1: ${what} is not text, or it is UTF-16 without a byte order mark`,
    'Save it as UTF-8.',
  );
}

/** Replaces a file in one step: a reader sees the old text or the new, even after a crash. */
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
    remedyFor(error) ?? 'Check that its folder exists and may be written.',
  );
}
