import { join } from 'node:path';
import type { Found } from '../cluster-hosts.js';
import type { LookUp } from '../host-entries.js';
import { refusal } from '../mistakes.js';
import { nearest } from '../../support/spelling.js';
import { readInventory, readVariableFiles } from './files.js';
import type { AnsibleInventory, Group, Host } from './groups.js';
import { LoginReader } from './login.js';
import { HostVariables } from './variables.js';

type AnsibleLookUp = LookUp & { kind: 'ansible' };

/** The hosts of one group of an Ansible inventory, with its variables applied in Ansible's order. */
export async function hostsInAnsible(entry: AnsibleLookUp): Promise<Found> {
  const warnings: string[] = [];
  const { inventory, folder } = await readInventory(entry.file, warnings);
  const chosen = groupOf(inventory, entry);
  const members = membersOf(inventory, chosen);
  const groupNames = new Set(members.flatMap(({ groups }) => groups.map((group) => group.name)));
  const hostNames = members.map(({ host }) => host.name);
  const groupFiles = await readVariableFiles(join(folder, 'group_vars'), groupNames, warnings);
  const hostFiles = await readVariableFiles(join(folder, 'host_vars'), hostNames, warnings);

  // Report only the ignored lines that could affect this group's hosts or their variables.
  const passedOver = [...inventory.groups.values()]
    .filter((it) => it.passedOver.length > 0)
    .filter(
      (it) =>
        it.name === 'all' || groupNames.has(it.name) || inventory.lineage(it).includes(chosen),
    )
    .flatMap((it) => it.passedOver);
  for (const { where, cause, remedy } of passedOver) {
    if (inventory.hosts.size === 0) throw refusal(where, cause, remedy);
    warnings.push(`${where}: ${cause}. ${remedy}`);
  }

  const scope = { entry, folder, warn: (warning: string) => void warnings.push(warning) };
  const hosts = members.flatMap(({ host, groups }) => {
    const variables = new HostVariables(host, [
      ...groups.map((group) => group.variables),
      ...groups.flatMap((group) => groupFiles.get(group.name) ?? []),
      ...host.variables,
      ...(hostFiles.get(host.name) ?? []),
    ]);
    return new LoginReader(scope, host, variables).read() ?? [];
  });
  return { hosts, warnings: [...new Set(warnings)] };
}

function groupOf(inventory: AnsibleInventory, { group: name, file, where }: AnsibleLookUp): Group {
  const group = inventory.groups.get(name);
  if (group) return group;
  const [passedOver] = inventory.group('all', file).passedOver;
  if (passedOver) throw refusal(passedOver.where, passedOver.cause, passedOver.remedy);
  if (inventory.hosts.size === 0) {
    throw refusal(
      where,
      `${file} is empty, or lists no host`,
      'Check that this is the right file.',
    );
  }
  const near = nearest(name, [...inventory.groups.keys()], 3).join(', ');
  throw refusal(where, `${file} has no group ${name}`, `The nearest names are ${near}.`);
}

function membersOf(inventory: AnsibleInventory, group: Group): { host: Host; groups: Group[] }[] {
  return [...inventory.hosts.values()]
    .map((host) => ({ host, groups: inventory.groupsOf(host) }))
    .filter(({ groups }) => groups.includes(group));
}
