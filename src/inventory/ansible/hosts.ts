import { join } from 'node:path';
import type { Found } from '../cluster-hosts.js';
import type { LookUp } from '../host-entries.js';
import { refusal } from '../mistakes.js';
import { suggestion } from '../../support/spelling.js';
import { readInventory, readVariableFiles } from './files.js';
import type { AnsibleInventory, Group, Host, Variables } from './groups.js';
import { LoginReader } from './login.js';
import { HostVariables, type Outside } from './variables.js';

type AnsibleLookUp = LookUp & { kind: 'ansible' };

interface Member {
  readonly host: Host;
  readonly groups: readonly Group[];
}

/** The hosts of one group of an Ansible inventory, with its variables applied in Ansible's order. */
export async function hostsInAnsible(entry: AnsibleLookUp): Promise<Found> {
  const warnings: string[] = [];
  const { inventory, folder } = await readInventory(entry.file, warnings);
  const chosen = groupOf(inventory, entry);
  const members = membersOf(inventory, chosen);
  const groupNames = new Set(members.flatMap(({ groups }) => groups.map((group) => group.name)));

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

  const others = new Map<string, HostVariables>();
  const asked = new Set<Host>();
  const outside: Outside = {
    env: entry.env,
    memberOf: (group, index) => [...(inventory.groups.get(group)?.listed ?? [])][index],
    hostNamed: (name) => {
      const host = inventory.hosts.get(name);
      if (host) asked.add(host);
      return others.get(name);
    },
  };
  const layered = await withLayers(members, folder, warnings);
  const readLogins = (): Found => {
    const all = new Set(warnings);
    const scope = { entry, folder, warn: (warning: string) => void all.add(warning) };
    const hosts = layered.flatMap(
      ({ host, layers }) =>
        new LoginReader(scope, host, new HostVariables(host, layers, outside)).read() ?? [],
    );
    return { hosts, warnings: [...all] };
  };
  const found = readLogins();
  if (asked.size === 0) return found;

  // Only now is it known whose files `hostvars` needs. Those hosts cannot refer to further ones.
  const referred = [...asked].map((host) => ({ host, groups: inventory.groupsOf(host) }));
  for (const { host, layers } of await withLayers(referred, folder, warnings)) {
    others.set(
      host.name,
      new HostVariables(host, layers, { ...outside, hostNamed: () => undefined }),
    );
  }
  return readLogins();
}

/** Each host with its variables, from the lowest precedence to the highest. */
async function withLayers(
  members: readonly Member[],
  folder: string,
  warnings: string[],
): Promise<{ host: Host; layers: Variables[] }[]> {
  const groupNames = new Set(members.flatMap(({ groups }) => groups.map((group) => group.name)));
  const hostNames = members.map(({ host }) => host.name);
  const groupFiles = await readVariableFiles(join(folder, 'group_vars'), groupNames, warnings);
  const hostFiles = await readVariableFiles(join(folder, 'host_vars'), hostNames, warnings);
  return members.map(({ host, groups }) => ({
    host,
    layers: [
      ...groups.map((group) => group.variables),
      ...groups.flatMap((group) => groupFiles.get(group.name) ?? []),
      ...host.variables,
      ...(hostFiles.get(host.name) ?? []),
    ],
  }));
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
  const remedy = suggestion(name, [...inventory.groups.keys()]);
  throw refusal(
    where,
    `${file} has no group ${name}`,
    `${remedy}\`ansible-inventory --graph\` lists the groups.`,
  );
}

function membersOf(inventory: AnsibleInventory, group: Group): Member[] {
  return [...inventory.hosts.values()]
    .map((host) => ({ host, groups: inventory.groupsOf(host) }))
    .filter(({ groups }) => groups.includes(group));
}
