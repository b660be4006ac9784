import type { WproxyError } from '../../support/errors.js';
import { parseDestination } from '../../ssh/destination.js';
import { HOST_LIMIT, TOO_MANY_HOSTS } from '../host-entries.js';
import { refusal } from '../mistakes.js';
import type { Located } from '../types.js';
import { expandRanges } from './ranges.js';

/** The variables that wproxy uses. Of two spellings the first wins, wherever each was set. */
export const SPELLINGS = {
  address: ['ansible_ssh_host', 'ansible_host'],
  user: ['ansible_ssh_user', 'ansible_user'],
  port: ['ansible_ssh_port', 'ansible_port'],
  privateKey: ['ansible_ssh_private_key_file', 'ansible_private_key_file'],
  connection: ['ansible_connection'],
} as const;

const USED = new Set<string>([...Object.values(SPELLINGS).flat(), 'ansible_group_priority']);
const MAX_GROUPS = 10_000;
/** Direct and inherited. Bounds the work of a small file that repeats a large range. */
const MAX_MEMBERSHIPS = 500_000;

export type Variables = Map<string, Located<unknown>>;

export interface Group {
  readonly name: string;
  readonly where: string;
  readonly variables: Variables;
  readonly parents: Set<Group>;
}

export interface Host {
  readonly name: string;
  readonly where: string;
  readonly variables: Variables;
  readonly groups: Set<Group>;
}

export function isUsed(variable: string, where: string): boolean {
  const meant = variable.toLowerCase();
  if (meant === variable || !USED.has(meant)) return USED.has(variable);
  throw refusal(where, `Ansible ignores ${variable}, which has capitals`, `Write ${meant}.`);
}

/** The hosts and groups of one Ansible inventory, whichever format it is in. */
export class AnsibleInventory {
  readonly hosts = new Map<string, Host>();
  readonly groups = new Map<string, Group>();
  private readonly lineages = new Map<Group, readonly Group[]>();
  private readonly depths = new Map<Group, number>();
  private memberships = 0;

  constructor(private readonly path: string) {
    this.group('all', path);
    this.group('ungrouped', path);
  }

  /** The group of this name, made if it is new. */
  group(name: string, where: string): Group {
    const group = this.groups.get(name) ?? {
      name,
      where,
      variables: new Map(),
      parents: new Set(),
    };
    if (this.groups.set(name, group).size > MAX_GROUPS) throw this.tooLarge();
    return group;
  }

  /** Adds the hosts of a pattern such as `win-[01:20].example:2222`. */
  addHosts(group: Group, pattern: string, where: string, variables: Variables): void {
    for (const typed of expandRanges(pattern, where)) {
      const destination = parseDestination(typed);
      if (!destination || destination.user !== undefined) {
        throw refusal(where, 'this is not a host', 'Write host[:port], then its variables.');
      }
      const host = this.hosts.get(destination.address) ?? this.newHost(destination, where);
      this.countMemberships(1);
      if (group.name !== 'all' && group.name !== 'ungrouped') host.groups.add(group);
      for (const [name, value] of variables) host.variables.set(name, value);
    }
  }

  /** Every group that the host is in, from the one whose variables count least. */
  groupsOf(host: Host): Group[] {
    const direct = host.groups.size > 0 ? [...host.groups] : [this.group('ungrouped', this.path)];
    const groups = this.lineagesOf(direct, []);

    const depth = (group: Group): number => this.depths.get(group) ?? 0;
    return [...new Set(groups)].sort(
      (a, b) => depth(a) - depth(b) || priority(a) - priority(b) || (a.name < b.name ? -1 : 1),
    );
  }

  private newHost({ address, port }: { address: string; port?: number }, where: string): Host {
    const host: Host = { name: address, where, variables: new Map(), groups: new Set() };
    if (port !== undefined) host.variables.set('ansible_port', { value: String(port), where });
    if (this.hosts.set(address, host).size < HOST_LIMIT) return host;
    throw refusal(where, `the file ${TOO_MANY_HOSTS[0]}`, TOO_MANY_HOSTS[1]);
  }

  private lineagesOf(groups: readonly Group[], below: readonly Group[]): Group[] {
    return groups.flatMap((group) => {
      const lineage = this.lineage(group, below);
      this.countMemberships(lineage.length);
      return lineage;
    });
  }

  /** The group and all that contain it. Notes each one's depth: its longest way up to `all`. */
  private lineage(group: Group, below: readonly Group[]): readonly Group[] {
    const known = this.lineages.get(group);
    if (known) return known;
    if (below.includes(group) || below.length > 64) {
      const cause = `the group ${group.name} contains itself, or is nested over 64 deep`;
      throw refusal(group.where, cause, 'Check its children.');
    }
    const parents = [...group.parents];
    if (parents.length === 0 && group.name !== 'all') parents.push(this.group('all', this.path));
    const above = this.lineagesOf(parents, [...below, group]);

    const lineage = [...new Set(above), group];
    this.lineages.set(group, lineage);
    this.depths.set(group, Math.max(-1, ...parents.map((it) => this.depths.get(it) ?? 0)) + 1);
    return lineage;
  }

  private countMemberships(count: number): void {
    this.memberships += count;
    if (this.memberships > MAX_MEMBERSHIPS) throw this.tooLarge();
  }

  private tooLarge(): WproxyError {
    return refusal(this.path, 'the file has too many groups or members', 'Split the inventory.');
  }
}

function priority(group: Group): number {
  const typed = Number(group.variables.get('ansible_group_priority')?.value ?? 1);
  return Number.isInteger(typed) ? typed : 1;
}
