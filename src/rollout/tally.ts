import type { Change } from '../plan/types.js';
import { toProblem } from '../support/errors.js';
import type { FleetResult, HostResult, HostSummary, Status, Step } from './results.js';
import { Deferral } from './run.js';

const WORST_FIRST: readonly Status[] = ['failed', 'deferred', 'drift', 'changed'];

/** Collects what a run finds and does, so that it has a full result wherever it stops. */
export class Tally {
  readonly #hosts = new Map<string, HostResult>();
  readonly #warnings = new Set<string>();
  readonly #made = new Set<Change>();

  constructor(
    private readonly command: FleetResult['command'],
    private readonly desired: FleetResult['desired'],
    /** Fixes the order of the result. */
    private readonly order: readonly HostSummary[],
  ) {}

  warn(...warnings: readonly string[]): void {
    for (const warning of warnings) this.#warnings.add(warning);
  }

  /** Records a fresh look at a host, without forgetting what this run has already done to it. */
  observed(host: HostSummary, result: Partial<HostResult>): void {
    const earlier = this.#hosts.get(host.name);
    if (earlier?.status === 'changed' && result.status === 'in-sync') return;
    this.#hosts.set(host.name, { ...blank(host), ...result, restarted: !!earlier?.restarted });
  }

  amend(host: HostSummary, result: Partial<HostResult>): void {
    this.#hosts.set(host.name, { ...(this.#hosts.get(host.name) ?? blank(host)), ...result });
  }

  /** Notes a change made ahead of a host's turn, so that it is not listed as wanted if no turn comes. */
  made(change: Change): void {
    this.#made.add(change);
  }

  hasFailed(host: HostSummary): boolean {
    return this.#hosts.get(host.name)?.status === 'failed';
  }

  /** The first failure stands: later ones come from clearing up after it. */
  fail(host: HostSummary, step: Step, error: unknown): void {
    const first = this.#hosts.get(host.name)?.error;
    this.amend(host, { status: 'failed', error: first ?? { step, ...toProblem(error) } });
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
    const hosts = this.order
      .flatMap(({ name }) => this.#hosts.get(name) ?? [])
      .map((host) =>
        host.status === 'changed'
          ? host
          : { ...host, changes: host.changes.filter((change) => !this.#made.has(change)) },
      );
    const statuses = new Set(hosts.map(({ status }) => status));
    if (ending.error) statuses.add('failed');
    if (ending.deferred) statuses.add('deferred');
    return {
      command: this.command,
      result: WORST_FIRST.find((status) => statuses.has(status)) ?? 'in-sync',
      desired: this.desired,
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
    restartReasons: [],
    blockers: [],
  };
}
