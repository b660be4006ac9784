import type { FleetResult, Status } from '../rollout/results.js';
import { STATUSES } from './document.js';
import type { FailedResult } from './types.js';

export interface MetricsInput {
  readonly result: FleetResult | FailedResult;
  readonly durationMs: number;
  readonly now: Date;
  /** The text of the file that this one replaces. */
  readonly previous: string | null;
}

const LAST_SUCCESS = 'wproxy_last_success_timestamp_seconds';

/** Prometheus' text format. No label holds a user's text. */
export function renderMetrics({ result, durationMs, now, previous }: MetricsInput): string {
  const seconds = Math.floor(now.getTime() / 1000);
  const succeeded = result.result === 'in-sync' || result.result === 'changed';
  return [
    gaugeByStatus(
      'wproxy_hosts',
      'Hosts by their status after the last run.',
      (status) => result.hosts.filter((host) => host.status === status).length,
    ),
    gaugeByStatus('wproxy_last_run_result', '1 for the result of the last run.', (status) =>
      Number(status === result.result),
    ),
    gauge(
      'wproxy_restarts',
      'Restarts that the last run asked for.',
      result.hosts.reduce((sum, host) => sum + host.restarts, 0),
    ),
    gauge(
      'wproxy_run_duration_seconds',
      'How long the last run took.',
      Math.round(durationMs) / 1000,
    ),
    gauge('wproxy_last_run_timestamp_seconds', 'When the last run ended.', seconds),
    gauge(
      LAST_SUCCESS,
      'When a run last left every host in sync, or 0 if none has.',
      succeeded ? seconds : lastSuccessIn(previous ?? ''),
    ),
  ].join('');
}

function lastSuccessIn(text: string): number {
  const sample = text.split('\n').find((row) => row.startsWith(`${LAST_SUCCESS} `));
  const value = Number(sample?.slice(LAST_SUCCESS.length));
  return Number.isFinite(value) ? value : 0;
}

function gauge(name: string, help: string, value: number): string {
  return `${header(name, help)}${name} ${value}\n`;
}

function gaugeByStatus(name: string, help: string, valueOf: (status: Status) => number): string {
  const samples = STATUSES.map((status) => `${name}{status="${status}"} ${valueOf(status)}\n`);
  return header(name, help) + samples.join('');
}

function header(name: string, help: string): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} gauge\n`;
}
