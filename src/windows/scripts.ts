import { readFileSync } from 'node:fs';
import { getOrCreate } from '../support/maps.js';
import type { Verification } from './types.js';

const FOLDER = new URL('../../scripts/', import.meta.url);
const DOT_SOURCE = /^\. "\$PSScriptRoot\\([\w\\.-]+)"$/gm;

/** Under `verification: boot`, not even the text that reads a process reaches the host. */
const BOOT_LIBRARIES = new Map([['process-memory.ps1', 'write-times.ps1']]);

const loaded = new Map<string, string>();

/**
 * Loads a script from `scripts/` with its dot-sourced files inlined, because the node has none of
 * them. Each file is inlined once.
 */
export function loadScript(name: string, verification: Verification = 'process'): string {
  const seen = new Set<string>();
  const inline = (file: URL): string => {
    if (seen.has(file.href)) return '';
    seen.add(file.href);
    return readFileSync(file, 'utf8')
      .replaceAll('\r\n', '\n')
      .replace(DOT_SOURCE, (_line, path: string) => {
        const chosen = verification === 'boot' ? (BOOT_LIBRARIES.get(path) ?? path) : path;
        return inline(new URL(chosen.replaceAll('\\', '/'), file));
      });
  };
  return getOrCreate(loaded, `${name} ${verification}`, () =>
    inline(new URL(`${name}.ps1`, FOLDER)),
  );
}

/** Without comment lines and indentation: PowerShell is slow to read its standard input. */
export function loadCompactScript(name: string, verification?: Verification): string {
  return loadScript(name, verification).replace(/^ *(#.*\n|\n)?/gm, '');
}
