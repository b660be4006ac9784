import type { FleetResult, Status } from '../results/types.js';
import { groupBy, STATUSES } from './document.js';
import type { Check, CommandResult, DoctorResult, FailedResult } from './types.js';

export interface MetricsInput {
  readonly result: FleetResult | DoctorResult | FailedResult;
  readonly durationMs: number;
  readonly now: Date;
  /** The text of the file that this one replaces. */
  readonly previous: string | null;
}

const GAUGES = {
  wproxy_hosts: 'Hosts by their status after the last run.',
  wproxy_last_run_result: '1 for the result of the last run.',
  wproxy_restarts: 'Restarts that the last run asked for.',
  wproxy_run_duration_seconds: 'How long the last run took.',
  wproxy_last_run_timestamp_seconds: 'When the last run ended.',
  wproxy_last_success_timestamp_seconds:
    'When a run last left every host of the inventory in sync, or 0 if none has.',
  wproxy_halted: '1 while a halt stops the rollout of the desired settings.',
  wproxy_doctor_checks: 'The checks of the last doctor, by name and outcome.',
  wproxy_doctor_last_success_timestamp_seconds:
    'When doctor last found no failure in the whole inventory, or 0 if it never has.',
};

type Gauge = keyof typeof GAUGES;
/** Each sample is what follows the gauge's name on its line: `{status="drift"} 2`, or ` 2`. */
type Samples = Partial<Record<Gauge, readonly string[]>>;

const SAMPLE = /^(\w+)((?:\{[\w=", -]*\})? \d+(?:\.\d+)?)$/gm;
const CLUSTER_LABEL = /(?<=\{)(cluster="(?:[^"\\\n]|\\.)*"),?/g;
const OUTCOMES: readonly Check['outcome'][] = ['pass', 'warn', 'fail'];

export function isMeasured(result: CommandResult): result is MetricsInput['result'] {
  return ['sync', 'diff', 'verify', 'rollback', 'doctor', 'error'].includes(result.command);
}

/**
 * Prometheus' text format. What a run did not measure is carried over,
 * so that `doctor` and `sync` can share a file.
 */
export function renderMetrics(input: MetricsInput): string {
  const samples: Samples = {
    wproxy_last_success_timestamp_seconds: plain(0),
    ...(input.result.command === 'doctor' && {
      wproxy_doctor_last_success_timestamp_seconds: plain(0),
    }),
    ...samplesIn(input.previous ?? ''),
    ...measure(input),
  };
  const label = clusterLabelOf(input);
  return Object.entries(GAUGES)
    .flatMap(([name, help]) => {
      const rows = samples[name as Gauge]?.map((sample) => `${name}${labelled(sample, label)}\n`);
      return rows ? [`# HELP ${name} ${help}\n# TYPE ${name} gauge\n`, ...rows] : [];
    })
    .join('');
}

/** A run that failed before it knew the inventory's name keeps the label, so that no series breaks. */
function clusterLabelOf({ result, previous }: MetricsInput): string | undefined {
  if ('name' in result && result.name) return `cluster="${result.name.replace(/["\\]/g, '\\$&')}"`;
  return 'time' in result ? undefined : [...(previous ?? '').matchAll(CLUSTER_LABEL)][0]?.[1];
}

function labelled(sample: string, label: string | undefined): string {
  if (label === undefined) return sample;
  return sample.startsWith('{') ? `{${label},${sample.slice(1)}` : `{${label}}${sample}`;
}

function measure({ result, durationMs, now }: MetricsInput): Samples {
  const ended = plain(Math.floor(now.getTime() / 1000));
  const isWhole = !('limited' in result && result.limited);
  // A rollback that succeeds takes the hosts away from the desired settings.
  const succeeded =
    isWhole &&
    result.command !== 'rollback' &&
    (result.result === 'in-sync' || result.result === 'changed');
  const halted = 'halted' in result ? result.halted : undefined;
  const halt = halted !== undefined && { wproxy_halted: plain(Number(halted)) };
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
    wproxy_run_duration_seconds: plain(Math.round(durationMs) / 1000),
    wproxy_last_run_timestamp_seconds: ended,
    wproxy_hosts: byStatus((status) => hosts.filter((host) => host.status === status).length),
    wproxy_restarts: plain(hosts.reduce((sum, host) => sum + host.restarts, 0)),
    ...(succeeded && { wproxy_last_success_timestamp_seconds: ended }),
  };
}

function samplesIn(text: string): Samples {
  const bare = text.replace(CLUSTER_LABEL, '').replaceAll('{}', '');
  const gauges = groupBy([...bare.matchAll(SAMPLE)], ([, name]) => name);
  return Object.fromEntries(gauges.map((rows) => [rows[0][1] ?? '', rows.map((row) => row[2])]));
}

function plain(value: number): string[] {
  return [` ${value}`];
}

function byStatus(valueOf: (status: Status) => number): string[] {
  return STATUSES.map((status) => `{status="${status}"} ${valueOf(status)}`);
}

function byCheck(checks: readonly Check[]): string[] {
  return groupBy(checks, ({ name }) => name).flatMap((group) =>
    OUTCOMES.map((outcome) => {
      const total = group.filter((check) => check.outcome === outcome).length;
      return `{check="${group[0].name}",outcome="${outcome}"} ${total}`;
    }),
  );
}
