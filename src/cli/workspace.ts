import { salvageContact } from '../inventory/contact.js';
import { readLimit } from '../inventory/limit.js';
import { loadInventory } from '../inventory/load.js';
import type { LoadedInventory } from '../inventory/types.js';
import { Machines } from '../kubernetes/machines.js';
import { combineDesired, type Desired, showCertificates } from '../plan/desired.js';
import { type Revision, revisionOf } from '../plan/revision.js';
import { resolveDesiredProxy } from '../proxy/desired.js';
import { SOURCE_NAMES } from '../proxy/sources/table.js';
import { selectByLabel } from '../fleet/by-label.js';
import type { BaseResult, HostSummary } from '../results/types.js';
import { resolveTargets } from '../ssh/targets.js';
import type { SshTarget } from '../ssh/types.js';
import { messageOf } from '../support/errors.js';
import { Clusters } from './clusters.js';
import type { Context } from './context.js';
import { revisionKeyOf } from './revision-key.js';

export interface ResolvedHost {
  readonly summary: HostSummary;
  readonly target: SshTarget;
  /** False for one that `--limit` leaves out. */
  readonly selected: boolean;
  /** Whether `--limit` gives its exact name, Node or address, rather than a glob. */
  readonly named: boolean;
}

/** An inventory, and what it points at, each read only when a command asks for it. */
export class Workspace {
  readonly clusters: Clusters;
  readonly machines: Machines;
  readonly #warnings: Set<string>;

  private constructor(
    readonly context: Context,
    readonly inventory: LoadedInventory,
  ) {
    this.clusters = new Clusters(context, inventory.cluster);
    const { kubeconfig, context: name } = inventory.proxy;
    const management = { kubeconfig: kubeconfig?.value, context: name?.value };
    const choices = (kubeconfig ?? name) ? [management, {}] : [{}];
    this.machines = new Machines(choices.map((choice) => () => this.clusters.open(choice)));
    this.#warnings = new Set(inventory.warnings);
  }

  /** Runs `work`, closes what it opened, and adds the warnings from reading to its result. */
  static async use<Result extends BaseResult>(
    context: Context,
    work: (workspace: Workspace) => Promise<Result>,
  ): Promise<Result> {
    const workspace = new Workspace(context, await load(context));
    try {
      return workspace.withWarnings(await work(workspace));
    } finally {
      await workspace.clusters.close();
    }
  }

  /** Reads the source afresh at each call. */
  async desired(): Promise<Desired> {
    const proxy = await resolveDesiredProxy(this.inventory.proxy, {
      openCluster: (other) => this.clusters.open(other),
      env: this.context.env,
      now: this.context.clock.date(),
    });
    this.warn(proxy.warnings);
    const desired = combineDesired(this.inventory, proxy);
    this.context.memory.certificates = showCertificates(desired);
    return desired;
  }

  /** Null if the source cannot be read. That may be why the admin halts or rolls back. */
  desiredIfReadable(): Promise<Desired | null> {
    return this.desired().catch((error: unknown) => {
      this.warn([`The desired settings cannot be read: ${messageOf(error)}`]);
      return null;
    });
  }

  readonly revisionKey = async (): Promise<string> =>
    revisionKeyOf(await this.clusters.own(), this.context.env);

  async revisionIfReadable(): Promise<Revision | null> {
    const desired = await this.desiredIfReadable();
    return desired && revisionOf(desired, this.revisionKey);
  }

  async hosts(): Promise<ResolvedHost[]> {
    const { hosts, warnings } = await this.inventory.resolveHosts(() => this.clusters.open());
    const { limit: pattern } = this.context.flags;
    const limit = pattern === undefined ? null : readLimit(hosts, pattern);
    const selected = new Set(limit?.hosts ?? hosts);
    const resolved = await resolveTargets(hosts.map(({ ssh }) => ssh));
    this.warn([...warnings, ...resolved.warnings]);
    const all = hosts.map((host, index) => {
      const target = resolved.targets[index];
      if (!target) throw new Error(`No SSH target was resolved for ${host.name}`);
      const { address, port, user } = target;
      const summary = { name: host.name, address, port, user, node: host.node ?? null };
      const named = limit?.named.has(host) ?? false;
      return { summary, target, selected: selected.has(host), named };
    });
    return limit?.selector ? this.#narrow(all, limit.selector) : all;
  }

  async #narrow(all: readonly ResolvedHost[], selector: string): Promise<ResolvedHost[]> {
    const candidates = all.filter(({ selected }) => selected).map(({ summary }) => summary);
    const { hosts, warnings } = await selectByLabel(
      candidates,
      selector,
      await this.clusters.own(),
    );
    this.warn(warnings);
    const fitting = new Set(hosts);
    return all.map((host) => ({ ...host, selected: fitting.has(host.summary) }));
  }

  withWarnings<Result extends BaseResult>(result: Result): Result {
    return { ...result, warnings: [...new Set([...this.#warnings, ...result.warnings])] };
  }

  warn(warnings: readonly string[]): void {
    for (const warning of warnings) this.#warnings.add(warning);
  }
}

async function load({ flags, env, memory }: Context): Promise<LoadedInventory> {
  const options = { env, sourceNames: SOURCE_NAMES, isUrgent: flags.isUrgent };
  try {
    const inventory = await loadInventory(flags.inventory, options);
    memory.inventory = inventory;
    memory.contact = { name: inventory.name, webhook: inventory.webhook };
    return inventory;
  } catch (error) {
    memory.inventory = undefined;
    memory.contact = { ...memory.contact, ...(await salvageContact(flags.inventory, env)) };
    throw error;
  }
}
