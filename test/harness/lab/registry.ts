/** Reads and writes a host's HKLM through reg.exe, which shares no code with wproxy's scripts. */
import { randomUUID } from 'node:crypto';
import type { Wine } from './wine.js';

export const ENVIRONMENT_KEY = 'SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Environment';
export const SERVICES_KEY = 'SYSTEM\\CurrentControlSet\\Services';

const ROOT = 'HKEY_LOCAL_MACHINE\\';
const TYPES: Record<string, number> = {
  String: 1,
  ExpandString: 2,
  Binary: 3,
  DWord: 4,
  MultiString: 7,
  QWord: 11,
};

export interface Value {
  /** As .NET's RegistryValueKind names it. */
  readonly kind: string;
  readonly data: string | string[] | number;
}

/** Values by name, by key. A plain string, list or number takes the usual kind; null deletes. */
export type Edits = Record<string, Record<string, Value | Value['data'] | null>>;

export async function writeRegistry(wine: Wine, edits: Edits): Promise<void> {
  const lines = Object.entries(edits).flatMap(([key, values]) => [
    `[${ROOT}${key}]`,
    ...Object.entries(values).map(
      ([name, value]) => `"${name.replace(/["\\]/g, '\\$&')}"=${encode(value)}`,
    ),
  ]);
  const text = ['\uFEFFWindows Registry Editor Version 5.00', ...lines, ''].join('\r\n');
  await withScratchFile(wine, async (file) => {
    await wine.writeFile(file, Buffer.from(text, 'utf16le'));
    await wine.run(['reg.exe', 'import', file]);
  });
}

/** The values of a key and of all below it, by path from that key. Empty if it does not exist. */
export async function readRegistry(wine: Wine, key: string) {
  const text = await withScratchFile(wine, async (file) => {
    const { output } = await wine.attempt(['reg.exe', 'export', ROOT + key, file]);
    const exported = await wine.readFile(file);
    if (exported || /unable to find/i.test(output)) return exported?.toString('utf16le') ?? '';
    throw new Error(`Cannot export ${key}: ${output}`);
  });
  const keys = new Map<string, Record<string, Value>>();
  let values: Record<string, Value> = {};
  for (const line of text.replace(/\\\r\n +/g, '').split('\r\n')) {
    if (line.startsWith('[')) keys.set(line.slice(ROOT.length + key.length + 2, -1), (values = {}));
    const [, name, data] = /^"((?:[^"\\]|\\.)*)"=(.*)$/s.exec(line) ?? [];
    if (name) values[unescape(name)] = decode(data);
  }
  return keys;
}

async function withScratchFile<T>(wine: Wine, work: (file: string) => Promise<T>): Promise<T> {
  const file = `C:\\lab\\${randomUUID()}.reg`;
  try {
    return await work(file);
  } finally {
    await wine.writeFile(file, null);
  }
}

function encode(value: Value | Value['data'] | null): string {
  if (value === null) return '-';
  if (typeof value === 'number') return `dword:${value.toString(16).padStart(8, '0')}`;
  if (typeof value === 'string') return encode({ kind: 'String', data: value });
  if (Array.isArray(value)) return encode({ kind: 'MultiString', data: value });
  // In hexadecimal, as it is read.
  if (value.kind === 'Binary') return `hex:${String(value.data).match(/../g)?.join(',')}`;
  if (!TYPES[value.kind]) throw new Error(`${value.kind} is not a kind of registry value`);
  const strings = Array.isArray(value.data) ? [...value.data, ''] : [value.data];
  const bytes = Buffer.from(strings.map((it) => `${it}\0`).join(''), 'utf16le');
  return `hex(${TYPES[value.kind].toString(16)}):${bytes.toString('hex').match(/../g)?.join(',')}`;
}

function decode(text: string): Value {
  if (text.startsWith('"')) return { kind: 'String', data: unescape(text.slice(1, -1)) };
  if (text.startsWith('dword:')) return { kind: 'DWord', data: parseInt(text.slice(6), 16) };
  const [, type = '3', list = ''] = /^hex(?:\((\w+)\))?:(.*)$/.exec(text) ?? [];
  const kind = Object.keys(TYPES).find((name) => TYPES[name] === parseInt(type, 16)) ?? 'Unknown';
  const hex = list.replaceAll(',', '');
  if (!kind.endsWith('String')) return { kind, data: hex };
  const strings = Buffer.from(hex, 'hex').toString('utf16le').split('\0');
  return { kind, data: kind === 'MultiString' ? strings.filter(Boolean) : strings[0] };
}

function unescape(text: string): string {
  const controls: Record<string, string> = { n: '\n', r: '\r', 0: '\0' };
  return text.replace(/\\(.)/gs, (_, escaped: string) => controls[escaped] ?? escaped);
}
