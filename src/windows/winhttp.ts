import type { WinHttpProxy } from './types.js';

const FLAGS_OFFSET = 8;
const USES_PROXY = 2;

/**
 * Reads the registry value `WinHttpSettings`, given as bytes with spaces between. It has a version,
 * a counter and flags, then the proxy and the bypass list, each after its length. Windows does not
 * document this, so the value is only read here, and written through the API. Null if it is cut short.
 */
export function decodeWinHttp(value: string): WinHttpProxy | null {
  const direct = { proxy: '', bypass: '' };
  if (value === '') return direct;
  const bytes = Buffer.from(value.split(' ').map(Number));
  const proxy = textAt(bytes, FLAGS_OFFSET + 4);
  const bypass = proxy === null ? null : textAt(bytes, FLAGS_OFFSET + 8 + proxy.length);
  if (proxy === null || bypass === null) return null;
  return proxy !== '' && bytes.readUInt32LE(FLAGS_OFFSET) & USES_PROXY ? { proxy, bypass } : direct;
}

function textAt(bytes: Buffer, offset: number): string | null {
  const start = offset + 4;
  const end = start > bytes.length ? Infinity : start + bytes.readUInt32LE(offset);
  return end > bytes.length ? null : bytes.toString('latin1', start, end);
}
