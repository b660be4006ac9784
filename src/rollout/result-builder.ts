import { type Desired, showDesired } from '../plan/desired.js';
import { revisionOf } from '../plan/revision.js';
import type { Change } from '../plan/types.js';
import { toProblem } from '../support/errors.js';
import { getOrCreate } from '../support/maps.js';
import type { ProgressEvent } from '../results/events.js';
import { headingOf } from '../results/heading.js';
import type {
  FleetResult,
  Forecast,
  HostResult,
  HostSummary,
  Status,
  Step,
} from '../results/types.js';
import { Deferral, type ReadOnlyRun } from './context.js';

const WORST_FIRST: readonly Status[] = ['failed', 'deferred', 'drift', 'changed'];

type Topic = Pick<FleetResult, 'command' | 'certificates' | 'dryRun'> & {
  readonly desired: Desired | null;
};

/** Collects what a run finds and does, so that it has a full result wherever it stops. */
export class ResultBuilder {
  halted: boolean | undefined;
  revision: string | null;
  forecast: Forecast | null = null;
  readonly #hosts = new Map<string, HostResult>();
  /** For each host, the boots in which this run requested a restart. */
  readonly #endedBoots = new Map<string, Set<string>>();
  readonly #warnings = new Set<string>();
  readonly #made = new Set<Change>();

  constructor(
    private readonly topic: Topic,
    private readonly run: Pick<
      ReadOnlyRun,
      'hosts' | 'allHosts' | 'inventory' | 'cluster' | 'clock'
    >,
  ) {
    this.revision = topic.desired && revisionOf(topic.desired);
  }

  /** How many hosts this run has restarted. */
  get restarted(): number {
    return this.#endedBoots.size;
  }

  hear(event: ProgressEvent): void {
    if (event.type !== 'restart-requested') return;
    getOrCreate(this.#endedBoots, event.turn.host, () => new Set()).add(event.boot);
  }

  hasRestarted({ name }: HostSummary): boolean {
    return this.#endedBoots.has(name);
  }

  restartsOf(name: string): number {
    return this.#endedBoots.get(name)?.size ?? 0;
  }

  of(name: string): HostResult | undefined {
    return this.#hosts.get(name);
  }

  warn(...warnings: readonly string[]): void {
    for (const warning of warnings) this.#warnings.add(warning);
  }

  /** Records a new observation. A host that this run has changed keeps the status `changed`. */
  observed(host: HostSummary, result: Partial<HostResult>): void {
    const earlier = this.#hosts.get(host.name);
    if (earlier?.status === 'changed' && result.status === 'in-sync') return;
    this.#hosts.set(host.name, { ...blank(host), ...result });
  }

  amend(host: HostSummary, result: Partial<HostResult>): void {
    this.#hosts.set(host.name, { ...(this.#hosts.get(host.name) ?? blank(host)), ...result });
  }

  /**
   * Marks a change as made before the host's turn, so it is not listed as pending if the turn never
   * starts.
   */
  made(change: Change): void {
    this.#made.add(change);
  }

  /** Records a host as deferred or as failed, whichever the error means. */
  fail(host: HostSummary, step: Step, error: unknown): void {
    const problem = toProblem(error);
    if (error instanceof Deferral) {
      this.amend(host, { status: 'deferred', deferred: problem, error: undefined });
    } else this.amend(host, { status: 'failed', error: { step, ...problem } });
  }

  /** Runs `work`, and turns whatever stops it into part of the result. */
  async conclude(work: () => Promise<void>): Promise<FleetResult> {
    try {
      await work();
      return this.result();
    } catch (error) {
      if (!(error instanceof Deferral)) return this.result({ error: toProblem(error) });
      for (const host of this.#hosts.values()) {
        if (host.status === 'drift') this.amend(host, { status: 'deferred' });
      }
      return this.result({ deferred: toProblem(error) });
    }
  }

  result(ending: Pick<FleetResult, 'error' | 'deferred'> = {}): FleetResult {
    const { hosts: selected, allHosts, inventory, cluster, clock } = this.run;
    const hosts = allHosts
      .flatMap(({ name }) => this.#hosts.get(name) ?? [])
      .map((host) => {
        const restarts = this.restartsOf(host.name);
        const isListed = (change: Change): boolean =>
          host.status === 'changed' || !this.#made.has(change);
        return {
          ...host,
          changes: host.changes.filter(isListed),
          restarted: restarts > 0,
          restarts,
        };
      });
    const statuses = new Set(hosts.map(({ status }) => status));
    if (ending.error) statuses.add('failed');
    if (ending.deferred) statuses.add('deferred');
    const { command, desired, ...topic } = this.topic;
    return {
      command,
      result: WORST_FIRST.find((status) => statuses.has(status)) ?? 'in-sync',
      ...headingOf(inventory, {
        server: cluster?.server,
        revision: this.revision,
        now: clock.date(),
      }),
      desired: desired ? showDesired(desired) : {},
      ...topic,
      ...(this.halted !== undefined && { halted: this.halted }),
      ...(this.forecast && { forecast: this.forecast }),
      ...(selected.length < allHosts.length && { limited: true }),
      warnings: [...this.#warnings],
      ...ending,
      hosts,
    };
  }
}

function blank({ name, address, port, user, node }: HostSummary): HostResult {
  return {
    name,
    address,
    port,
    user,
    node,
    status: 'drift',
    changes: [],
    services: [],
    restarted: false,
    restarts: 0,
    restartReasons: [],
    blockers: [],
  };
}
