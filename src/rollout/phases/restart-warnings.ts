import type { ClusterNode, Notes } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { findCoverageGaps } from '../../proxy/coverage.js';
import { WproxyError } from '../../support/errors.js';
import { type Assessed, willRestart } from '../../fleet/assess.js';
import type { ReadOnlyRun } from '../context.js';
import type { ResultBuilder } from '../result-builder.js';
import { healthCheckWarnings } from '../../fleet/node-annotations.js';
import { turnTimesIn } from '../../state/progress.js';
import { forecastOf } from '../waves.js';

/**
 * Adds the forecast, warnings and drain blockers to the result. Makes no API call if no node
 * restarts.
 */
export async function warnOfRestarts(
  { cluster, inventory }: ReadOnlyRun,
  fleet: { hosts: readonly Assessed[]; nodes: readonly ClusterNode[]; notes: Notes },
  desired: Desired | null,
  results: ResultBuilder,
): Promise<void> {
  const restarting = fleet.hosts.filter(willRestart);
  results.forecast = forecastOf(
    restarting,
    fleet.nodes,
    inventory.rollout,
    turnTimesIn(fleet.notes),
  );
  const nodes = restarting.flatMap(({ node }) => node ?? []);
  if (cluster === null || nodes.length === 0) return;

  results.warn(...healthCheckWarnings(nodes));
  if (desired) results.warn(...(await findCoverageGaps(desired.proxy.variables, nodes, cluster)));

  try {
    const names = nodes.map(({ name }) => name);
    const blockers = await cluster.drainBlockers(names, inventory.rollout);
    for (const { host, node } of restarting) {
      results.amend(host, { blockers: (node && blockers.get(node.name)) ?? [] });
    }
  } catch (error) {
    // A warning is enough: the drain gate checks again before each cordon.
    if (!(error instanceof WproxyError)) throw error;
    results.warn(`Cannot tell which pods would block a drain. ${error.message}. ${error.hint}`);
  }
}
