import { refusal } from '../mistakes.js';
import { isMapping, parseYaml, type KeyPath, type YamlFile } from '../../support/yaml/load.js';
import type { AnsibleInventory, Group, Variables } from './groups.js';
import { indentContinuations } from './indentation.js';

export const EXPORT_IT =
  'Export the hosts with `ansible-inventory --list --yaml`, and use that file.';

export function parseAnsibleYaml(text: string, path: string, warnings: string[]): YamlFile {
  const file = parseYaml(indentContinuations(text), path, 'ansible');
  for (const warning of file.warnings) warnings.push(warning);
  return file;
}

/** Reads Ansible's YAML format: groups with `hosts`, `vars` and `children`. */
export function readYaml(inventory: AnsibleInventory, file: YamlFile): void {
  if (isMapping(file.data) && typeof file.data.plugin === 'string') {
    const cause = 'this file configures an inventory plugin, which wproxy cannot run';
    throw refusal(file.where(['plugin']), cause, EXPORT_IT);
  }
  const passOver = (group: Group, at: KeyPath, cause: string): void => {
    const remedy = 'A group has hosts, vars and children. Check the indentation.';
    group.passedOver.push({ where: file.where(at), cause, remedy });
  };
  const readGroup = (name: string, body: unknown, at: KeyPath): Group => {
    const group = inventory.group(name, file.where(at));
    if (body !== null && !isMapping(body)) {
      passOver(group, at, 'this is not a group, so Ansible ignores it');
      return group;
    }
    for (const [key, value] of entriesOf(file, body, at)) {
      const inner = [...at, key];
      if (key === 'vars' && typeof value === 'string') {
        passOver(group, inner, 'this is not `name: value`, so Ansible ignores it');
      } else if (key === 'vars') {
        for (const entry of readVariables(file, value, inner)) group.variables.set(...entry);
      } else if (key === 'hosts') {
        for (const [pattern, typed] of namesOf(file, value, inner)) {
          const hostAt = [...inner, pattern];
          const variables = readVariables(file, typed || null, hostAt);
          inventory.addHosts(group, pattern, file.where(hostAt), variables);
        }
      } else if (key === 'children') {
        for (const [child, typed] of namesOf(file, value, inner)) {
          readGroup(child, typed, [...inner, child]).parents.add(group);
        }
      } else {
        passOver(group, inner, 'this key does not belong in a group, so Ansible ignores it');
      }
    }
    return group;
  };
  for (const [name, body] of entriesOf(file, file.data, [])) readGroup(name, body, [name]);
}

export function readVariables(file: YamlFile, data: unknown, at: KeyPath): Variables {
  const located = entriesOf(file, data, at).map(
    ([name, value]) => [name, { value, where: file.where([...at, name]) }] as const,
  );
  return new Map(located);
}

/** Ansible reads a single name as a map with one key. */
function namesOf(file: YamlFile, data: unknown, at: KeyPath): [string, unknown][] {
  return typeof data === 'string' ? [[data, null]] : entriesOf(file, data, at);
}

function entriesOf(file: YamlFile, data: unknown, at: KeyPath): [string, unknown][] {
  if (data === null) return [];
  if (isMapping(data)) return Object.entries(data);
  const remedy = 'Write each name followed by a colon, without a dash.';
  throw refusal(file.where(at), 'Ansible expects a map here', remedy);
}
