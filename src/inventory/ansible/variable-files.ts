import { readdir, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { hasCode, messageOf } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import { refusal } from '../mistakes.js';
import { parseYaml } from '../yaml-file.js';
import type { Variables } from './groups.js';
import { readVariables } from './yaml.js';

const EXTENSIONS = ['', '.yml', '.yaml', '.json'];

/** Reads `group_vars` or `host_vars` for the given names: a file or a folder of files for each. */
export async function readVariableFiles(
  folder: string,
  names: Iterable<string>,
  warnings: string[],
): Promise<Map<string, Variables>> {
  const present = new Set(await namesIn(folder));
  const byName = new Map<string, Variables>();
  for (const name of names) {
    const entry = EXTENSIONS.map((extension) => name + extension).find((it) => present.has(it));
    if (entry === undefined) continue;
    const variables: Variables = new Map();
    for (const path of await filesAt(join(folder, entry))) {
      for (const variable of await readFile(path, warnings)) variables.set(...variable);
    }
    byName.set(name, variables);
  }
  return byName;
}

export function isEncrypted(text: string): boolean {
  return text.trimStart().startsWith('$ANSIBLE_VAULT');
}

async function readFile(path: string, warnings: string[]): Promise<Variables> {
  const text = await readText(path, 'the Ansible variables');
  if (isEncrypted(text)) {
    warnings.push(`${path} is encrypted with Ansible Vault, so its variables are not used.`);
    return new Map();
  }
  const file = parseYaml(text, path, { isLenient: true });
  return readVariables(file, file.data, []);
}

async function filesAt(path: string): Promise<string[]> {
  // Whatever keeps us from looking at it is reported when it is read as a file.
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isDirectory()) return [path];
  const names = (await namesIn(path)).filter(
    (name) => !/^\.|~$/.test(name) && EXTENSIONS.includes(extname(name)),
  );
  return (await Promise.all(names.map((name) => filesAt(join(path, name))))).flat();
}

async function namesIn(folder: string): Promise<string[]> {
  try {
    return (await readdir(folder)).sort();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw refusal(folder, `cannot be listed: ${messageOf(error)}`, 'Check its permissions.');
  }
}
