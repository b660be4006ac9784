import type { ShownCertificate } from '../proxy/types.js';
import type { FleetResult, HostResult, Status } from '../results/types.js';
import { groupBy, STATUSES } from './document.js';
import { readShares, sample, type Share, writeShares } from './metrics-text.js';
import type { Check, CommandResult, DoctorResult, FailedResult } from './types.js';

export interface MetricsInput {
  readonly result: FleetResult | DoctorResult | FailedResult;
  readonly durationMs: number;
  readonly now: Date;
  /** The text that this one replaces. */
  readonly previous: string | null;
  /** `isRead` is false for an inventory that has a mistake, which may hide its name. */
  readonly inventory: { readonly path: string; readonly name?: string; readonly isRead: boolean };
  /** The desired CAs, if the source was read. */
  readonly certificates?: readonly ShownCertificate[];
  readonly exists: (path: string) => boolean;
}

/** Of hosts and of CAs. Each name is a time series, and Prometheus pays for every one. */
const MAX_NAMED = 20;

const GAUGES = {
  wproxy_hosts: 'Hosts by their status after the last run.',
  wproxy_host_not_in_sync: `1 for each of up to ${MAX_NAMED} hosts that are not in sync, failed ones first.`,
  wproxy_last_run_result: '1 for the result of the last run.',
  wproxy_restarts: 'Restarts that the last run asked for.',
  wproxy_run_duration_seconds: 'How long the last run took.',
  wproxy_last_run_timestamp_seconds: 'When the last run ended.',
  wproxy_last_success_timestamp_seconds:
    'When a run last left every host of the inventory in sync, or 0 if none has.',
  wproxy_halted: '1 while a halt stops the rollout of the desired settings.',
  wproxy_ca_expiry_timestamp_seconds: `When each of up to ${MAX_NAMED} desired CAs expires, soonest first.`,
  wproxy_doctor_checks: 'The checks of the last doctor, by name and outcome.',
  wproxy_doctor_last_success_timestamp_seconds:
    'When doctor last found no failure in the whole inventory, or 0 if it never has.',
};

type Gauges = Partial<Record<keyof typeof GAUGES, readonly string[]>>;

const OUTCOMES: readonly Check['outcome'][] = ['pass', 'warn', 'fail'];
const NO_SUCCESS: Gauges = { wproxy_last_success_timestamp_seconds: [sample(0)] };

/** Shows that wproxy is there, however long its first run takes. */
export const METRICS_BEFORE_A_RUN = writeShares([{ samples: NO_SUCCESS }], GAUGES);

export function isMeasured(result: CommandResult): result is MetricsInput['result'] {
  return ['sync', 'diff', 'verify', 'rollback', 'doctor', 'error'].includes(result.command);
}

/** What a run did not measure is carried over, so that commands and inventories can share a file. */
export function renderMetrics(input: MetricsInput): string {
  const { own, others } = divide(readShares(input.previous ?? ''), input);
  const samples = {
    ...NO_SUCCESS,
    ...(input.result.command === 'doctor' && {
      wproxy_doctor_last_success_timestamp_seconds: [sample(0)],
    }),
    ...own.samples,
    ...(input.certificates && { wproxy_ca_expiry_timestamp_seconds: byExpiry(input.certificates) }),
    ...measure(input),
  };
  return writeShares([{ ...own, samples }, ...others], GAUGES);
}

function divide(
  shares: readonly Share[],
  { inventory: { path, name, isRead }, exists }: MetricsInput,
): { own: Share; others: Share[] } {
  const byPath = shares.find((share) => (share.path ?? path) === path);
  // A run that could not read the name keeps the label, so that no series breaks. A mistyped path
  // gets no share of its own, which no later run would clear.
  const kept = isRead || name ? undefined : (byPath ?? (exists(path) ? undefined : shares[0]));
  if (kept) return { own: kept, others: shares.filter((share) => share !== kept) };

  const cluster = name ?? (byPath?.cluster === path ? path : undefined);
  // Of two inventories without a name, the earlier one goes by its path from now on.
  const apart = shares
    .filter((share) => share !== byPath)
    .map((it) =>
      !cluster && !it.cluster && it.path && exists(it.path) ? { ...it, cluster: it.path } : it,
    );
  const { samples = {} } = apart.find((share) => share.cluster === cluster) ?? byPath ?? {};
  return { own: { cluster, path, samples }, others: apart.filter((it) => it.cluster !== cluster) };
}

function measure({ result, durationMs, now }: MetricsInput): Gauges {
  const ended = [sample(seconds(now))];
  const isWhole = !('limited' in result && result.limited);
  // A rollback that succeeds takes the hosts away from the desired settings.
  const succeeded =
    isWhole &&
    result.command !== 'rollback' &&
    (result.result === 'in-sync' || result.result === 'changed');
  const halted = 'halted' in result ? result.halted : undefined;
  const halt = halted !== undefined && { wproxy_halted: [sample(Number(halted))] };
  // If doctor counted as a run, it would hide a sync that fails or no longer starts.
  if (result.command === 'doctor') {
    return {
      ...halt,
      wproxy_doctor_checks: byCheck(result.checks),
      ...(succeeded && { wproxy_doctor_last_success_timestamp_seconds: ended }),
    };
  }
  const hosts: FleetResult['hosts'] = result.hosts;
  return {
    ...halt,
    wproxy_last_run_result: byStatus((status) => Number(status === result.result)),
    wproxy_run_duration_seconds: [sample(Math.round(durationMs) / 1000)],
    wproxy_last_run_timestamp_seconds: ended,
    wproxy_hosts: byStatus((status) => hosts.filter((host) => host.status === status).length),
    wproxy_host_not_in_sync: byHost(hosts),
    wproxy_restarts: [sample(hosts.reduce((sum, host) => sum + host.restarts, 0))],
    ...(succeeded && { wproxy_last_success_timestamp_seconds: ended }),
  };
}

function byStatus(valueOf: (status: Status) => number): string[] {
  return STATUSES.map((status) => sample(valueOf(status), { status }));
}

function byHost(hosts: readonly HostResult[]): string[] {
  return (['failed', 'deferred', 'drift'] as const)
    .flatMap((status) => hosts.filter((host) => host.status === status))
    .slice(0, MAX_NAMED)
    .map(({ name, status, error, deferred }) =>
      sample(1, { host: name, status, code: (error ?? deferred)?.code ?? '' }),
    );
}

function byExpiry(certificates: readonly ShownCertificate[]): string[] {
  return certificates
    .toSorted((a, b) => a.expires.localeCompare(b.expires))
    .slice(0, MAX_NAMED)
    .map(({ subject, thumbprint, expires }) =>
      sample(seconds(new Date(expires)), { subject, thumbprint }),
    );
}

function byCheck(checks: readonly Check[]): string[] {
  return groupBy(checks, ({ name }) => name).flatMap((group) =>
    OUTCOMES.map((outcome) => {
      const total = group.filter((check) => check.outcome === outcome).length;
      return sample(total, { check: group[0].name, outcome });
    }),
  );
}

function seconds(time: Date): number {
  return Math.floor(time.getTime() / 1000);
}
