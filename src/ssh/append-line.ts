import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  truncateSync,
  writeSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { decodeText } from '../support/files.js';

/**
 * Adds a whole line or nothing, in the file's own encoding. It uses one write in append mode, so
 * that concurrent runs lose no line.
 */
export function appendLine(path: string, line: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = openSync(path, 'a', 0o600);
  try {
    const present = readFileSync(path);
    const isMidLine = !['', '\n'].includes(decodeText(present).slice(-1));
    const bytes = encode(`${isMidLine ? '\n' : ''}${line}\n`, getBOMEncoding(present));
    const written = writeSync(file, bytes);
    if (written === bytes.length) return;
    // By its path, because Windows does not shorten a file that is open for appending.
    truncateSync(path, fstatSync(file).size - written);
    throw new Error('there is no space left for it');
  } finally {
    closeSync(file);
  }
}

function encode(text: string, encoding: ReturnType<typeof getBOMEncoding>): Buffer {
  if (encoding === 'utf-16be') return Buffer.from(text, 'utf16le').swap16();
  return Buffer.from(text, encoding ?? 'utf-8');
}
