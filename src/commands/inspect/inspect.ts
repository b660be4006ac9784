import type { ClusterNode, LockState } from '../../kubernetes/types.js';
import { type Desired, showCertificates } from '../../plan/desired.js';
import { revisionOf } from '../../plan/revision.js';
import { desiredTarget } from '../../plan/target.js';
import { asFound, assess, warningsOf } from '../../fleet/assess.js';
import { approvalGate } from '../../rollout/gates/approval.js';
import { observeFleet } from '../../fleet/observe.js';
import { preflight } from '../../rollout/phases/preflight.js';
import { apiServerProblems } from '../../rollout/preflight/coverage.js';
import { warnOfRestarts } from '../../rollout/phases/restart-warnings.js';
import { ResultBuilder } from '../../rollout/result-builder.js';
import type { FleetResult } from '../../results/types.js';
import { Deferral, type ReadOnlyRun } from '../../rollout/context.js';
import { haltHint } from '../../rollout/halt-rules.js';
import { describeHalt, haltOf } from '../../state/halts.js';
import { describeTurn, openTurns } from '../../state/turn-record.js';

/** `diff` and `verify`. Only `diff` also says what a sync would run into. */
export function inspect(
  command: 'diff' | 'verify',
  run: ReadOnlyRun,
  desired: Desired,
  options: { readonly preflight?: boolean } = {},
): Promise<FleetResult> {
  const proof = command === 'verify' && { certificates: showCertificates(desired) };
  const results = new ResultBuilder({ command, desired, ...proof }, run);
  return results.conclude(async () => {
    const fleet = await observeFleet(run, results);
    const hosts = fleet.hosts.map((host) =>
      assess(host, desiredTarget(desired, host.facts), run.inventory),
    );
    for (const host of hosts) results.observed(host.host, asFound(host));
    results.warn(...warningsOf(hosts));
    const failed = run.hosts.some(({ name }) => results.of(name)?.status === 'failed');
    if (command === 'verify' && !failed) return;

    const lock = await run.lock.read();
    if (failed) await excuseRestarting(run, lock, fleet.nodes, results);
    if (command === 'verify') return;

    const halt = haltOf(lock.notes, revisionOf(desired));
    results.halted = halt !== undefined;
    await warnOfRestarts(run, { hosts, nodes: fleet.nodes, notes: lock.notes }, desired, results);
    results.warn(
      ...openTurns(fleet.nodes, lock.notes).map(describeTurn),
      ...(halt ? [`${describeHalt(halt)}. ${haltHint(halt)}`] : []),
    );
    if (options.preflight) await preflight(run, hosts, desired, results);
    const unapproved = approvalGate(run, revisionOf(desired)) ?? [];
    for (const { message, hint } of [unapproved, apiServerProblems(run, hosts)].flat()) {
      results.warn(`A sync would be refused. ${message}. ${hint}`);
    }
  });
}

/** Reports a host that another run is restarting as deferred, not as failed. */
async function excuseRestarting(
  run: ReadOnlyRun,
  { holder, renewal, notes }: LockState,
  earlier: readonly ClusterNode[],
  results: ResultBuilder,
): Promise<void> {
  if (!holder || renewal?.lapsed) return;
  const nodes = [...earlier, ...((await run.cluster?.windowsNodes()) ?? [])];
  for (const { record, node } of openTurns(nodes, notes)) {
    const host = results.of(record.host);
    if (host?.status !== 'failed' || record.owner !== holder.identity || record.phase === 'stuck') {
      continue;
    }
    const message = `Restarting, in a turn that ${record.owner} began on ${record.since}`;
    results.amend(host, { node: node?.name ?? null });
    results.fail(
      host,
      'observe',
      new Deferral('restarting', message, 'wproxy status shows how far that run is.'),
    );
  }
}
