/** The registry value `WinHttpSettings`, as Windows lays it out. */
import type { WinHttpSetting } from './types.js';

const VERSION = 0x28;
const [DIRECT, PROXY] = [1, 2];

export function packWinHttp({ proxy, bypass }: WinHttpSetting): Buffer {
  const numbers = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  return Buffer.concat([
    numbers(VERSION, 0, proxy === '' ? DIRECT : DIRECT | PROXY, proxy.length),
    Buffer.from(proxy),
    numbers(bypass.length),
    Buffer.from(bypass),
  ]);
}

export function unpackWinHttp(bytes: Buffer | null): WinHttpSetting {
  if (bytes === null || !(bytes[8] & PROXY)) return { proxy: '', bypass: '' };
  const end = 16 + bytes.readUInt32LE(12);
  return {
    proxy: bytes.toString('ascii', 16, end),
    bypass: bytes.toString('ascii', end + 4, end + 4 + bytes.readUInt32LE(end)),
  };
}
