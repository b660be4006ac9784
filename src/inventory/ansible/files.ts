// Which files Ansible reads, and in what order.
import { readdir, stat } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { hasCode, messageOf } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import { refusal } from '../mistakes.js';
import { AnsibleInventory, type Variables } from './groups.js';
import { readIni } from './ini.js';
import { EXPORT_IT, parseAnsibleYaml, readVariables, readYaml } from './yaml.js';

const NOT_AN_INVENTORY =
  /^\.|^(host_vars|group_vars|vars_plugins)$|(~|\.(pyc|pyo|swp|bak|rpm|md|txt|rst|orig|cfg|retry))$/;
const VARIABLE_EXTENSIONS = ['', '.yml', '.yaml', '.json'];

/** Reads one file, or a folder's files as one inventory. `folder` holds its variable files. */
export async function readInventory(
  path: string,
  warnings: string[],
): Promise<{ inventory: AnsibleInventory; folder: string }> {
  const inventory = new AnsibleInventory(path);
  const files = await filesAt(path, (name) => !NOT_AN_INVENTORY.test(name));
  for (const file of files) await readInventoryFile(inventory, file, warnings);
  return { inventory, folder: files[0] === path ? dirname(path) : path };
}

/** Reads `group_vars` or `host_vars` for the given names: a file or a folder of files for each. */
export async function readVariableFiles(
  folder: string,
  names: Iterable<string>,
  warnings: string[],
): Promise<Map<string, Variables[]>> {
  const isRead = (name: string): boolean =>
    !/^\.|~$/.test(name) && VARIABLE_EXTENSIONS.includes(extname(name));
  const present = new Set(await namesIn(folder));
  const byName = new Map<string, Variables[]>();
  for (const name of names) {
    const entry = VARIABLE_EXTENSIONS.map((end) => name + end).find((it) => present.has(it));
    if (entry === undefined) continue;
    const layers: Variables[] = [];
    for (const path of await filesAt(join(folder, entry), isRead)) {
      layers.push(await readVariableFile(path, warnings));
    }
    byName.set(name, layers);
  }
  return byName;
}

export function isEncrypted(text: string): boolean {
  return text.trimStart().startsWith('$ANSIBLE_VAULT');
}

async function readInventoryFile(
  inventory: AnsibleInventory,
  path: string,
  warnings: string[],
): Promise<void> {
  const text = await readText(path, 'the Ansible inventory');
  const obstacle = obstacleIn(text, path);
  if (obstacle) throw refusal(`${path}:1`, `this is ${obstacle}`, EXPORT_IT);
  const firstLine = /^[^\S\n]*([^\s#;].*)/m.exec(text)?.[1] ?? '';
  const isYaml =
    /\.(ya?ml|json)$/i.test(path) || /^(---|%YAML|\{|[^\s=[]+\s*:(\s|$))/.test(firstLine);
  if (isYaml) readYaml(inventory, parseAnsibleYaml(text, path, warnings));
  else readIni(inventory, text, path);
}

function obstacleIn(text: string, path: string): string | undefined {
  if (isEncrypted(text)) return 'encrypted with Ansible Vault';
  if (text.startsWith('#!')) return 'a script';
  return path.endsWith('.toml') ? 'TOML, which wproxy does not read' : undefined;
}

async function readVariableFile(path: string, warnings: string[]): Promise<Variables> {
  const text = await readText(path, 'the Ansible variables');
  if (isEncrypted(text)) {
    warnings.push(`${path} is encrypted with Ansible Vault, so its variables are not used.`);
    return new Map();
  }
  const file = parseAnsibleYaml(text, path, warnings);
  return readVariables(file, file.data, []);
}

async function filesAt(path: string, isRead: (name: string) => boolean): Promise<string[]> {
  // If stat fails, reading the path as a file reports the error.
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isDirectory()) return [path];
  const names = (await namesIn(path)).filter(isRead);
  return (await Promise.all(names.map((name) => filesAt(join(path, name), isRead)))).flat();
}

async function namesIn(folder: string): Promise<string[]> {
  try {
    return (await readdir(folder)).sort();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw refusal(folder, `cannot be listed: ${messageOf(error)}`, 'Check its permissions.');
  }
}
