import { readFileSync } from 'node:fs';
import { getOrCreate } from '../support/maps.js';

const FOLDER = new URL('../../scripts/', import.meta.url);
const DOT_SOURCE = /^\. "\$PSScriptRoot\\([\w\\.-]+)"$/gm;

const loaded = new Map<string, string>();

/**
 * A script from `scripts/` as one text, since the node has none of the files: each file that it
 * dot-sources stands in the place of the first line that does so.
 */
export function loadScript(name: string): string {
  return getOrCreate(loaded, name, () => inline(new URL(`${name}.ps1`, FOLDER), new Set()));
}

/** Without comment lines and indentation: PowerShell is slow to read its standard input. */
export function loadCompactScript(name: string): string {
  return loadScript(name).replace(/^ *(#.*\n|\n)?/gm, '');
}

function inline(file: URL, seen: Set<string>): string {
  if (seen.has(file.href)) return '';
  seen.add(file.href);
  return readFileSync(file, 'utf8')
    .replaceAll('\r\n', '\n')
    .replace(DOT_SOURCE, (_line, path: string) =>
      inline(new URL(path.replaceAll('\\', '/'), file), seen),
    );
}
