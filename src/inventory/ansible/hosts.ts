import { dirname, join } from 'node:path';
import { readText, resolvePath } from '../../support/files.js';
import { isAddress, isUserName } from '../../ssh/destination.js';
import type { Found } from '../cluster-hosts.js';
import type { ListedHost, LookUp } from '../host-entries.js';
import { Mistakes, refusal } from '../mistakes.js';
import { withoutUnset } from '../settings.js';
import { nearest } from '../spelling.js';
import type { Located } from '../types.js';
import { parsePort } from '../../support/endpoint.js';
import { parseYaml } from '../yaml-file.js';
import { SPELLINGS, type AnsibleInventory, type Host, type Variables } from './groups.js';
import { parseIni } from './ini.js';
import { isEncrypted, readVariableFiles } from './variable-files.js';
import { readYamlInventory } from './yaml.js';

type AnsibleLookUp = LookUp & { kind: 'ansible' };

/** The hosts of one group of an Ansible inventory, with its variables applied in Ansible's order. */
export async function hostsInAnsible(lookUp: AnsibleLookUp): Promise<Found> {
  const warnings: string[] = [];
  const inventory = await readInventory(lookUp.file, warnings);
  const members = membersOf(inventory, lookUp);
  const folder = dirname(lookUp.file);
  const groupNames = new Set(members.flatMap(({ groups }) => groups.map((group) => group.name)));
  const hostNames = members.map(({ host }) => host.name);
  const groupFiles = await readVariableFiles(join(folder, 'group_vars'), groupNames, warnings);
  const hostFiles = await readVariableFiles(join(folder, 'host_vars'), hostNames, warnings);

  const converter = new HostConverter(lookUp, warnings);
  const hosts = members.map(({ host, groups }) => {
    const layers = [
      ...groups.map((group) => group.variables),
      ...groups.map((group) => groupFiles.get(group.name)),
      host.variables,
      hostFiles.get(host.name),
    ];
    return converter.convert(host, new Map(layers.flatMap((layer) => [...(layer ?? [])])));
  });
  converter.mistakes.throwIfAny();
  return { hosts, warnings };
}

async function readInventory(path: string, warnings: string[]): Promise<AnsibleInventory> {
  const text = await readText(path, 'the Ansible inventory');
  if (isEncrypted(text) || text.startsWith('#!')) {
    throw refusal(
      `${path}:1`,
      `this is ${text.startsWith('#!') ? 'a script' : 'encrypted with Ansible Vault'}`,
      'Export the hosts with `ansible-inventory --list --yaml`, and use that file.',
    );
  }
  const firstLine = /^[^\S\n]*([^\s#;].*)/m.exec(text)?.[1] ?? '';
  const isYaml = /\.(ya?ml|json)$/i.test(path) || /^(---|\{|[^\s=[]+:(\s|$))/.test(firstLine);
  if (!isYaml) return parseIni(text, path);
  const file = parseYaml(text, path, { isLenient: true });
  for (const warning of file.warnings) warnings.push(warning);
  return readYamlInventory(file, path);
}

function membersOf(
  inventory: AnsibleInventory,
  { group: name, file, where }: AnsibleLookUp,
): { host: Host; groups: ReturnType<AnsibleInventory['groupsOf']> }[] {
  const group = inventory.groups.get(name);
  if (!group) {
    const near = nearest(name, [...inventory.groups.keys()], 3).join(', ');
    throw refusal(where, `${file} has no group ${name}`, `The nearest names are ${near}.`);
  }
  return [...inventory.hosts.values()]
    .map((host) => ({ host, groups: inventory.groupsOf(host) }))
    .filter(({ groups }) => groups.includes(group));
}

/** Turns variables into SSH settings. Speaks of each variable once, however many hosts share it. */
class HostConverter {
  readonly mistakes = new Mistakes();
  private readonly mentioned = new Set<Located<unknown>>();

  constructor(
    private readonly lookUp: AnsibleLookUp,
    private readonly warnings: string[],
  ) {}

  convert({ name, where }: Host, variables: Variables): ListedHost {
    const read = <T>(
      key: keyof typeof SPELLINGS,
      parse: (text: string) => T | undefined,
    ): T | undefined =>
      key in this.lookUp.ssh ? undefined : this.read(variables, SPELLINGS[key], parse);
    const ssh = withoutUnset({
      user: read('user', (text) => (isUserName(text) ? text : undefined)),
      port: this.usesWinRm(variables) ? undefined : read('port', parsePort),
      privateKey: read('privateKey', (text) => resolvePath(dirname(this.lookUp.file), text)),
    });
    const address = read('address', (text) => (isAddress(text) ? text : undefined));
    return { where, name, address: address ?? name, ssh };
  }

  private read<T>(
    variables: Variables,
    spellings: readonly string[],
    parse: (text: string) => T | undefined,
  ): T | undefined {
    const name = spellings.find((spelling) => (variables.get(spelling)?.value ?? '') !== '');
    const variable = variables.get(name ?? '');
    if (name === undefined || !variable) return undefined;
    const text = typeof variable.value === 'string' ? variable.value.trim() : undefined;
    const obstacle = obstacleIn(text ?? '');
    const value = text === undefined || obstacle ? undefined : parse(text);
    if (value === undefined && this.isNews(variable)) {
      const remedy = `Give it a plain value, or set it in the entry at ${this.lookUp.where}.`;
      this.mistakes.add(variable.where, `${name} ${obstacle ?? 'is not valid'}`, remedy);
    }
    return value;
  }

  /** Then `ansible_port` is WinRM's port, on which no sshd listens. */
  private usesWinRm(variables: Variables): boolean {
    const connection = variables.get(SPELLINGS.connection[0]);
    if (typeof connection?.value !== 'string' || !/(winrm|psrp)$/.test(connection.value)) {
      return false;
    }
    if (variables.has('ansible_port') && !('port' in this.lookUp.ssh) && this.isNews(connection)) {
      this.warnings.push(`${connection.where}: ansible_port is WinRM's here, so it is not used.`);
    }
    return true;
  }

  private isNews(variable: Located<unknown>): boolean {
    return this.mentioned.size < this.mentioned.add(variable).size;
  }
}

function obstacleIn(text: string): string | undefined {
  if (isEncrypted(text)) return 'is a vault value, which wproxy cannot decrypt';
  return /\{[{%]/.test(text) ? 'is a template, which wproxy cannot evaluate' : undefined;
}
