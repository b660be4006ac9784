/** Local Group Policy's ini files. An edit keeps every line that it is not about. */
import { isDeepStrictEqual } from 'node:util';
import { decodeText } from '../../support/files.js';

const SCRIPTS_EXTENSION = '{42B5FAAE-6536-11D2-AE5A-0000F87571E3}';
const SCRIPTS_EDITOR = '{40B6664F-4972-11D1-A7CA-0000F87571E3}';
const ENTRY = /^\s*(\d+)(CmdLine|Parameters)\s*=(.*)$/i;

export type Phase = 'Startup' | 'Shutdown';

export interface PolicyScript {
  readonly path: string;
  readonly parameters: string;
}

/** The scripts that scripts.ini or psscripts.ini lists, in order. */
export function listedScripts(file: Buffer | null, phase: Phase): PolicyScript[] {
  const scripts = new Map<number, PolicyScript>();
  for (const line of section(scriptLines(file), phase).body) {
    const [, index, key, value] = ENTRY.exec(line) ?? [];
    if (key === undefined || value === undefined) continue;
    const field = key.toLowerCase() === 'cmdline' ? 'path' : 'parameters';
    const script = scripts.get(Number(index)) ?? { path: '', parameters: '' };
    scripts.set(Number(index), { ...script, [field]: value.trim() });
  }
  return [...scripts]
    .sort(([a], [b]) => a - b)
    .map(([, script]) => script)
    .filter(({ path }) => path !== '');
}

/** The file with this list, numbered without gaps: Windows stops reading at the first. */
export function withScripts(
  file: Buffer | null,
  phase: Phase,
  scripts: readonly PolicyScript[],
): Buffer | null {
  if (isDeepStrictEqual(listedScripts(file, phase), scripts) && !hasGap(file, phase)) return file;
  const { before, body, after } = section(scriptLines(file), phase);
  const entries = scripts.flatMap(({ path, parameters }, index) => [
    `${index}CmdLine=${path}`,
    `${index}Parameters=${parameters}`,
  ]);
  const others = body.filter((line) => !ENTRY.test(line));
  return encode([...before, ...entries, ...others, ...after], 'utf16le');
}

/** Whether the numbering has a gap, which hides the later entries from Windows. */
export function hasGap(file: Buffer | null, phase: Phase): boolean {
  const { body } = section(scriptLines(file), phase);
  const count = listedScripts(file, phase).length;
  return body.some((line) => Number(ENTRY.exec(line)?.[1]) >= count);
}

/** Whether gpt.ini makes Windows process the local policy's scripts at all. */
export function enablesScripts(gpt: Buffer | null): boolean {
  const { body } = section(gptLines(gpt), 'General');
  return (
    valueOf(body, 'gPCMachineExtensionNames').toUpperCase().includes(SCRIPTS_EXTENSION) &&
    machineVersion(body) > 0
  );
}

/** gpt.ini with scripts enabled and a new version, so that Windows reads them again. */
export function withNewVersion(gpt: Buffer | null): Buffer {
  const { before, body, after } = section(gptLines(gpt), 'General');
  // The low 16 bits count the machine's changes, and 0 there means an empty policy.
  const userPart = (Number(valueOf(body, 'Version')) >>> 16) * 0x10000;
  const values = {
    gPCFunctionalityVersion: '2',
    gPCMachineExtensionNames: withScriptsExtension(valueOf(body, 'gPCMachineExtensionNames')),
    Version: String(userPart + (machineVersion(body) % 0xffff) + 1),
  };
  const entries = Object.entries(values).map(([key, value]) => `${key}=${value}`);
  const others = body.filter((line) => !Object.keys(values).some((key) => isKey(line, key)));
  return encode([...before, ...entries, ...others, ...after], isUtf16(gpt) ? 'utf16le' : 'latin1');
}

function withScriptsExtension(names: string): string {
  if (names.toUpperCase().includes(SCRIPTS_EXTENSION)) return names;
  return [...(names.match(/\[[^[\]]*\]/g) ?? []), `[${SCRIPTS_EXTENSION}${SCRIPTS_EDITOR}]`]
    .sort((a, b) => (a.toUpperCase() < b.toUpperCase() ? -1 : 1))
    .join('');
}

function machineVersion(general: readonly string[]): number {
  return Number(valueOf(general, 'Version')) & 0xffff;
}

function valueOf(lines: readonly string[], key: string): string {
  const line = lines.find((candidate) => isKey(candidate, key)) ?? '';
  return line.slice(line.indexOf('=') + 1).trim();
}

function isKey(line: string, key: string): boolean {
  return line.split('=')[0]?.trim().toLowerCase() === key.toLowerCase();
}

/** Splits after the section's heading, which is added when missing, and before the next. */
function section(
  lines: readonly string[],
  name: string,
): Record<'before' | 'body' | 'after', readonly string[]> {
  const heading = `[${name}]`;
  const start = lines.findIndex((line) =>
    line.trim().toLowerCase().startsWith(heading.toLowerCase()),
  );
  if (start === -1) return { before: [...lines, heading], body: [], after: [] };
  const next = lines.findIndex((line, index) => index > start && line.trim().startsWith('['));
  const end = next === -1 ? lines.length : next;
  return {
    before: lines.slice(0, start + 1),
    body: lines.slice(start + 1, end),
    after: lines.slice(end),
  };
}

function scriptLines(file: Buffer | null): string[] {
  if (!file) return [];
  return toLines(decodeText(file, isUtf16(file) ? 'utf-16le' : 'windows-1252'));
}

/** gpt.ini is in the host's own code page, which Latin-1 carries through byte for byte. */
function gptLines(gpt: Buffer | null): string[] {
  if (!gpt || isUtf16(gpt)) return scriptLines(gpt);
  return toLines(gpt.toString('latin1').replace(/^\xEF\xBB\xBF/, ''));
}

/** By its byte order mark, or by the NUL that follows its first letter. */
function isUtf16(file: Buffer | null): boolean {
  return /^(fffe|feff|..00)$/.test(file?.toString('hex', 0, 2) ?? '');
}

function toLines(text: string): string[] {
  const lines = text.split(/\r{1,2}\n|\r|\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

function encode(lines: readonly string[], encoding: 'utf16le' | 'latin1'): Buffer {
  const mark = encoding === 'utf16le' ? '\uFEFF' : '';
  return Buffer.from(`${mark}${lines.join('\r\n')}\r\n`, encoding);
}
