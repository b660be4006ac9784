import pLimit from 'p-limit';
import { type Assessed, willRestart } from '../fleet/assess.js';
import { healthCheckWarnings } from '../fleet/node-annotations.js';
import { internalAddresses } from '../kubernetes/nodes.js';
import type { ClusterNode } from '../kubernetes/types.js';
import type { Desired } from '../plan/desired.js';
import { coverageWarnings } from '../proxy/coverage.js';
import { warn } from '../results/events.js';
import type { HostOutcome } from '../results/outcomes.js';
import type { Forecast } from '../results/types.js';
import { WproxyError } from '../support/errors.js';
import type { ReadOnlyRun } from './context.js';
import type { Fleet } from './plan.js';
import { forecastOf } from './waves.js';

const TURNS_TO_JUDGE_BY = 10;

/** Tells how the restarts should go and what may be in their way. Makes no API call if there are none. */
export async function forecast(
  run: ReadOnlyRun,
  { hosts, fleet }: { readonly hosts: readonly Assessed[]; readonly fleet: Fleet },
  desired: Desired | null,
): Promise<Forecast | null> {
  const { cluster, inventory } = run;
  const restarting = hosts.filter(willRestart);
  if (restarting.length === 0) return null;
  const expected = forecastOf(restarting, fleet.nodes, inventory.rollout, turnTimes(fleet));
  run.report({ type: 'planned', forecast: expected });
  const nodes = restarting.flatMap(({ node }) => node ?? []);
  if (cluster === null) return expected;

  const machines = await pLimit(run.parallel).map(nodes, (node) => run.machines.holdable(node));
  warn(run, ...healthCheckWarnings(nodes.filter((_, index) => !machines[index])));
  const addresses = nodes.flatMap(internalAddresses);
  if (desired) warn(run, ...coverageWarnings(desired.proxy.variables, addresses));
  try {
    const found = await cluster.drainBlockers(
      nodes.map(({ name }) => name),
      inventory.rollout,
    );
    const blockersOn = (node: ClusterNode | null): HostOutcome => ({
      blockers: (node && found.get(node.name)) ?? [],
    });
    run.report({
      type: 'hosts-checked',
      hosts: new Map(restarting.map(({ host, node }) => [host.name, blockersOn(node)])),
    });
  } catch (error) {
    // A warning is enough: the drain gate checks again before each cordon.
    if (!(error instanceof WproxyError)) throw error;
    warn(run, `Cannot tell which pods would block a drain. ${error.message}. ${error.hint}`);
  }
  return expected;
}

/** How long the latest turns took that restarted a host once and passed. */
function turnTimes({ state }: Fleet): number[] {
  return state
    .recentRuns()
    .flatMap(({ hosts }) => hosts)
    .filter(({ outcome, restarts }) => outcome === 'changed' && restarts === 1)
    .map(({ startedAt, endedAt }) => Date.parse(endedAt ?? startedAt) - Date.parse(startedAt))
    .slice(-TURNS_TO_JUDGE_BY);
}
