import type { Desired } from '../../plan/desired.js';
import type { Assessed } from '../../fleet/assess.js';
import type { HostSummary } from '../../results/types.js';
import { enforce, type ReadOnlyRun } from '../context.js';
import type { Objective } from '../objective.js';
import { preflight as testHosts } from '../preflight/preflight.js';
import type { ResultBuilder } from '../result-builder.js';

/** Throws if the new settings would cut a host off. Returns the hosts that could not be tested. */
export async function preflight(
  run: ReadOnlyRun,
  hosts: readonly Assessed[],
  desired: Desired | null,
  results: ResultBuilder,
  goal: Objective['goal'] = 'sync',
): Promise<Set<HostSummary>> {
  const tested = await testHosts(run, hosts, desired, goal);
  results.warn(...tested.warnings);
  const untested = new Set<HostSummary>();
  for (const { host } of hosts) {
    const entry = tested.hosts.get(host.name);
    results.amend(host, { ...entry, ...(entry?.error && { status: 'failed' }) });
    if (entry?.error) untested.add(host);
  }
  enforce(tested.refusal);
  return untested;
}
