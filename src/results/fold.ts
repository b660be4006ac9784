import { type Desired, showDesired } from '../plan/desired.js';
import type { ReadOnlyRun } from '../rollout/context.js';
import { toProblem } from '../support/errors.js';
import { getOrCreate } from '../support/maps.js';
import { Deferral } from '../support/verdicts.js';
import type { ProgressEvent } from './events.js';
import { headingOf } from './heading.js';
import type { HostOutcome } from './outcomes.js';
import type { FleetResult, HostResult, HostSummary, Status } from './types.js';

const WORST_FIRST: readonly Status[] = ['failed', 'deferred', 'drift', 'changed'];

type Topic = Pick<FleetResult, 'command' | 'certificates' | 'dryRun'> & {
  readonly desired: Desired | null;
};

export type Ending = Pick<FleetResult, 'error' | 'deferred'>;

/** Runs a command that changes nothing. Its result is the fold of its events. */
export async function folded<Run extends ReadOnlyRun>(
  run: Run,
  topic: Topic,
  phases: (run: Run) => Promise<void>,
): Promise<FleetResult> {
  const fold = new ResultFold(topic, run);
  const report = (event: ProgressEvent): void => {
    run.report(event);
    fold.hear(event);
  };
  return fold.result(await endingOf(phases({ ...run, report })));
}

/** What stopped the work, if anything did. */
export function endingOf(work: Promise<void>): Promise<Ending> {
  return work.then(
    () => ({}),
    (error: unknown) => ({ [error instanceof Deferral ? 'deferred' : 'error']: toProblem(error) }),
  );
}

/** Folds a run's events into its result, so that it has a full one wherever it stops. */
export class ResultFold {
  #planned: Pick<FleetResult, 'revision' | 'halted' | 'forecast'> = {};
  readonly #hosts = new Map<string, HostOutcome>();
  /** For each host, the boots in which this run requested a restart. */
  readonly #endedBoots = new Map<string, Set<string>>();
  readonly #scriptsChanged = new Set<string>();
  readonly #secretNames = new Set<string>();
  readonly #warnings = new Set<string>();

  constructor(
    private readonly topic: Topic,
    private readonly run: Pick<
      ReadOnlyRun,
      'hosts' | 'allHosts' | 'inventory' | 'cluster' | 'clock'
    >,
  ) {}

  hear(event: ProgressEvent): void {
    switch (event.type) {
      case 'hosts-observed':
        for (const [name, found] of event.hosts) {
          const { status, preflight } = this.#hosts.get(name) ?? {};
          if (status === 'changed' && found.status === 'in-sync') continue;
          this.#hosts.set(name, { ...(preflight && { preflight }), ...found });
        }
        break;
      case 'hosts-checked':
        for (const [name, outcome] of event.hosts) this.#add(name, outcome);
        break;
      case 'turn-ended':
        this.#add(event.turn.host, event.outcome);
        break;
      case 'restart-requested':
        getOrCreate(this.#endedBoots, event.turn.host, () => new Set()).add(event.boot);
        break;
      case 'wrote-in-place':
        if (event.change !== 'values') this.#scriptsChanged.add(event.turn.host);
        break;
      case 'planned': {
        const { revision, halted, forecast } = { ...this.#planned, ...event };
        this.#planned = { revision, halted, forecast };
        break;
      }
      case 'secrets-found':
        for (const name of event.names) this.#secretNames.add(name.toUpperCase());
        break;
      case 'warned':
        for (const warning of event.warnings) this.#warnings.add(warning);
        break;
      default:
    }
  }

  result(ending: Ending = {}): FleetResult {
    const { hosts: selected, allHosts, inventory, cluster, clock } = this.run;
    const hosts = allHosts.flatMap((host) => this.#resultOf(host, ending) ?? []);
    const statuses = new Set(hosts.map(({ status }) => status));
    if (ending.error) statuses.add('failed');
    if (ending.deferred) statuses.add('deferred');
    const { command, desired, ...topic } = this.topic;
    const { revision = null, halted, forecast } = this.#planned;
    return {
      command,
      result: WORST_FIRST.find((status) => statuses.has(status)) ?? 'in-sync',
      ...headingOf(inventory, { server: cluster?.server, revision, now: clock.date() }),
      desired: desired ? showDesired(desired, this.#secretNames) : {},
      ...topic,
      ...(halted !== undefined && { halted }),
      ...(forecast && { forecast }),
      ...(selected.length < allHosts.length && { limited: true }),
      warnings: [...this.#warnings],
      ...ending,
      hosts,
    };
  }

  #add(name: string, outcome: HostOutcome): void {
    if (Object.keys(outcome).length > 0) {
      this.#hosts.set(name, { ...this.#hosts.get(name), ...outcome });
    }
  }

  #resultOf({ name, address, port, user, node }: HostSummary, ending: Ending): HostResult | null {
    const known = this.#hosts.get(name);
    if (!known) return null;
    const { status = 'drift', changes = [] } = known;
    const restarts = this.#endedBoots.get(name)?.size ?? 0;
    // A host that is not `changed` lists only what it still needs.
    const hasScript = status !== 'changed' && this.#scriptsChanged.has(name);
    return {
      name,
      address,
      port,
      user,
      node,
      services: [],
      restartReasons: [],
      blockers: [],
      ...known,
      status: status === 'drift' && ending.deferred ? 'deferred' : status,
      changes: changes.filter(({ kind }) => !(hasScript && kind === 'shutdown-script')),
      restarted: restarts > 0,
      restarts,
    };
  }
}
