import { refusal } from '../mistakes.js';
import { isMapping, type KeyPath, type YamlFile } from '../yaml-file.js';
import { AnsibleInventory, isUsed, type Group, type Variables } from './groups.js';

/** Reads Ansible's YAML format: groups with `hosts`, `vars` and `children`. */
export function readYamlInventory(file: YamlFile, path: string): AnsibleInventory {
  if (isMapping(file.data) && typeof file.data.plugin === 'string') {
    throw refusal(
      file.where(['plugin']),
      'this file configures an inventory plugin, which wproxy cannot run',
      'Export the hosts with `ansible-inventory --list --yaml`, and use that file.',
    );
  }
  const inventory = new AnsibleInventory(path);
  const readGroup = (name: string, body: unknown, at: KeyPath): Group => {
    const group = inventory.group(name, file.where(at));
    for (const [key, value] of entriesOf(file, body, at)) {
      const inner = [...at, key];
      if (key === 'vars') {
        for (const entry of readVariables(file, value, inner)) group.variables.set(...entry);
      } else if (key === 'hosts') {
        for (const [pattern, typed] of namesOf(file, value, inner)) {
          const hostAt = [...inner, pattern];
          inventory.addHosts(
            group,
            pattern,
            file.where(hostAt),
            readVariables(file, typed, hostAt),
          );
        }
      } else if (key === 'children') {
        for (const [child, typed] of namesOf(file, value, inner)) {
          readGroup(child, typed, [...inner, child]).parents.add(group);
        }
      } else {
        const remedy = 'A group has hosts, vars and children. Check the indentation.';
        throw refusal(file.where(inner), 'this key does not belong in a group', remedy);
      }
    }
    return group;
  };
  for (const [name, body] of entriesOf(file, file.data, [])) readGroup(name, body, [name]);
  return inventory;
}

export function readVariables(file: YamlFile, data: unknown, at: KeyPath): Variables {
  return new Map(
    entriesOf(file, data, at)
      .map(([name, value]) => [name, { value, where: file.where([...at, name]) }] as const)
      .filter(([name, { where }]) => isUsed(name, where)),
  );
}

/** Ansible takes a lone name for a map of one. */
function namesOf(file: YamlFile, data: unknown, at: KeyPath): [string, unknown][] {
  return typeof data === 'string' ? [[data, null]] : entriesOf(file, data, at);
}

function entriesOf(file: YamlFile, data: unknown, at: KeyPath): [string, unknown][] {
  if (data === null) return [];
  if (isMapping(data)) return Object.entries(data);
  const remedy = 'Write each name followed by a colon, without a dash.';
  throw refusal(file.where(at), 'Ansible expects a map here', remedy);
}
