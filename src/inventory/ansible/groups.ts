import type { WproxyError } from '../../support/errors.js';
import { parseDestination } from '../../ssh/destination.js';
import { HOST_LIMIT, TOO_MANY_HOSTS, type Flaw } from '../host-entries.js';
import { refusal } from '../mistakes.js';
import type { Located } from '../types.js';
import { expandRanges } from './ranges.js';

const MAX_GROUPS = 10_000;
/** Limits group memberships, inherited ones too: a small file can repeat a large range. */
const MAX_MEMBERSHIPS = 500_000;

export type Variables = Map<string, Located<unknown>>;

export interface Group {
  readonly name: string;
  readonly where: string;
  readonly variables: Variables;
  readonly parents: Set<Group>;
  /** The names of the hosts that it lists itself, in order. */
  readonly listed: Set<string>;
  /** Entries of the group that Ansible ignores. */
  readonly passedOver: Flaw[];
}

export interface Host {
  readonly name: string;
  readonly where: string;
  /** One map for each place that lists the host. Later ones override earlier ones. */
  readonly variables: Variables[];
  readonly groups: Set<Group>;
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
      listed: new Set(),
      passedOver: [],
    };
    if (this.groups.set(name, group).size > MAX_GROUPS) throw this.tooLarge();
    return group;
  }

  /** Adds the hosts of a pattern such as `win-[01:20].example:2222`. */
  addHosts(group: Group, pattern: string, where: string, variables: Variables): void {
    for (const typed of expandRanges(pattern, where)) {
      // Ansible treats anything other than `host[:port]` as a literal name.
      const plain = typed.includes('@') ? undefined : parseDestination(typed);
      const { address: name = typed, port } = plain ?? {};
      const host = this.hosts.get(name) ?? this.newHost(name, port, where);
      this.countMemberships(1);
      group.listed.add(name);
      if (group.name !== 'all' && group.name !== 'ungrouped') host.groups.add(group);
      if (variables.size > 0) host.variables.push(variables);
    }
  }

  /** Every group that the host is in, from the lowest precedence to the highest. */
  groupsOf(host: Host): Group[] {
    const direct = host.groups.size > 0 ? [...host.groups] : [this.group('ungrouped', this.path)];
    const groups = this.lineagesOf(direct, []);

    const depth = (group: Group): number => this.depths.get(group) ?? 0;
    return [...new Set(groups)].sort(
      (a, b) => depth(a) - depth(b) || priority(a) - priority(b) || (a.name < b.name ? -1 : 1),
    );
  }

  /** The group and its ancestors. Records each one's depth: its longest path up to `all`. */
  lineage(group: Group, below: readonly Group[] = []): readonly Group[] {
    const known = this.lineages.get(group);
    if (known) return known;
    if (below.includes(group) || below.length > 64) {
      const cause = `the group ${group.name} contains itself, or is nested more than 64 levels deep`;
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

  private newHost(name: string, port: number | undefined, where: string): Host {
    const host: Host = { name, where, variables: [], groups: new Set() };
    if (port) host.variables.push(new Map([['ansible_port', { value: String(port), where }]]));
    if (this.hosts.set(name, host).size < HOST_LIMIT) return host;
    throw refusal(where, `the file ${TOO_MANY_HOSTS[0]}`, TOO_MANY_HOSTS[1]);
  }

  private lineagesOf(groups: readonly Group[], below: readonly Group[]): Group[] {
    return groups.flatMap((group) => {
      const lineage = this.lineage(group, below);
      this.countMemberships(lineage.length);
      return lineage;
    });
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
