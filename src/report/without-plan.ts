import { isDeepStrictEqual } from 'node:util';
import type { HostResult } from '../results/types.js';
import type { CommandResult } from './types.js';

/** What a result adds to the plan that its reader was asked about. */
export function withoutPlan(result: CommandResult, plan: CommandResult | null): CommandResult {
  if (!plan || !('hosts' in result)) return result;
  const warnings = result.warnings.filter((warning) => !plan.warnings.includes(warning));
  if (result.deferred?.code === 'declined') return { ...result, hosts: [], warnings };
  if (result.command !== 'sync' && result.command !== 'rollback') return result;
  if (plan.command !== result.command) return result;
  const planned = new Map(plan.hosts.map((host) => [host.name, host]));
  const hosts = result.hosts.map((host) => newsOf(host, planned.get(host.name)));
  return { ...result, hosts, warnings };
}

function newsOf(host: HostResult, planned: HostResult | undefined): HostResult {
  if (!planned) return host;
  const unseen = <T>(now: readonly T[], seen: readonly T[]): T[] =>
    now.filter((each) => !seen.some((other) => isDeepStrictEqual(each, other)));
  return {
    ...host,
    changes: unseen(host.changes, planned.changes),
    blockers: unseen(host.blockers, planned.blockers),
    services: host.status === 'changed' ? host.services : unseen(host.services, planned.services),
    preflight: isDeepStrictEqual(host.preflight, planned.preflight) ? undefined : host.preflight,
  };
}
