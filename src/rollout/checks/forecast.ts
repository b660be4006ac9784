import { internalAddresses } from '../../kubernetes/nodes.js';
import type { Desired } from '../../plan/desired.js';
import { coverageWarnings } from '../../proxy/coverage.js';
import { WproxyError } from '../../support/errors.js';
import { type Assessed, willRestart } from '../fleet/assess.js';
import type { ReadOnlyRun } from '../run.js';
import type { Tally } from '../tally.js';
import { healthCheckWarnings } from './neighbours.js';

/** Notes what the coming restarts would run into. A fleet in sync pays nothing for it. */
export async function forecast(
  { cluster, inventory }: ReadOnlyRun,
  hosts: readonly Assessed[],
  desired: Desired | null,
  tally: Tally,
): Promise<void> {
  const restarting = hosts.filter(willRestart);
  const nodes = restarting.flatMap(({ node }) => node ?? []);
  if (cluster === null || nodes.length === 0) return;

  tally.warn(...healthCheckWarnings(nodes));
  if (desired) {
    const addresses = nodes.flatMap(internalAddresses);
    tally.warn(...coverageWarnings(desired.proxy.variables, addresses));
  }

  try {
    const names = nodes.map(({ name }) => name);
    const blockers = await cluster.drainBlockers(names, inventory.rollout);
    for (const { host, node } of restarting) {
      tally.amend(host, { blockers: (node && blockers.get(node.name)) ?? [] });
    }
  } catch (error) {
    // The gate asks again before each cordon, and there a failure counts.
    if (!(error instanceof WproxyError)) throw error;
    tally.warn(`Cannot tell which pods would block a drain. ${error.message}. ${error.hint}`);
  }
}
