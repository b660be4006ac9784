import { asFound, assess, warningsOf } from '../../fleet/assess.js';
import { isAt, knownHalts } from '../../fleet/holdings.js';
import { ailmentWarnings } from '../../fleet/node-health.js';
import { type Answers, observeFleet, type ObservedFleet } from '../../fleet/observe.js';
import type { LockState } from '../../kubernetes/types.js';
import { type Desired, showCertificates } from '../../plan/desired.js';
import { revisionOf } from '../../plan/revision.js';
import { desiredTarget } from '../../plan/target.js';
import { warn } from '../../results/events.js';
import { folded } from '../../results/fold.js';
import { describeHalt, haltHint, leadingHalt } from '../../results/halts.js';
import { type HostOutcome, stoppedBy } from '../../results/outcomes.js';
import type { FleetResult } from '../../results/types.js';
import type { ReadOnlyRun } from '../../rollout/context.js';
import { forecast } from '../../rollout/forecast.js';
import { approvalGate } from '../../rollout/gates/approval.js';
import { passPreflight, precedentsIn } from '../../rollout/plan.js';
import { checkCoverage } from '../../rollout/preflight/coverage.js';
import { stateIn } from '../../state/notes.js';
import { describeTurn, openTurns } from '../../state/turn-record.js';
import { Deferral } from '../../support/verdicts.js';

/** `diff` and `verify`. Only `diff` also says what a sync would run into. */
export function inspect(
  command: 'diff' | 'verify',
  given: ReadOnlyRun,
  desired: Desired,
  options: { readonly preflight?: boolean; readonly asked?: Promise<Answers> } = {},
): Promise<FleetResult> {
  const proof = command === 'verify' && { certificates: showCertificates(desired) };
  return folded(given, { command, desired, ...proof }, async (run) => {
    const revision = await revisionOf(desired, run.revisionKey);
    run.report({ type: 'planned', revision: revision.name });
    const [observed, earlyLock] = await Promise.all([
      observeFleet(run, options.asked),
      // If this fails, the hosts are still reported, and the read below says why.
      command === 'diff' ? run.lock.read().catch(() => null) : null,
    ]);
    const hosts = observed.hosts.map((host) =>
      assess(host, desiredTarget(desired, host.facts), run.inventory),
    );
    const findings = new Map([
      ...observed.failures,
      ...hosts.map((each) => [each.host.name, asFound(each)] as const),
    ]);
    run.report({ type: 'hosts-observed', hosts: findings });
    warn(run, ...warningsOf(hosts));
    const selected = new Set(run.hosts);
    warn(
      run,
      ...ailmentWarnings(
        observed.places.filter(({ host }) => selected.has(host)),
        run.clock.date(),
      ),
    );
    const failed = [...findings.keys()].filter((name) => findings.get(name)?.status === 'failed');
    if (command === 'verify' && failed.length === 0) return;

    // A host may have failed because of a turn that began while it was being asked.
    const lock = earlyLock && failed.length === 0 ? earlyLock : await run.lock.read();
    run.report({ type: 'hosts-checked', hosts: await restarting(run, lock, observed, failed) });
    if (command === 'verify') return;

    const fleet = { ...observed, state: stateIn(lock.notes) };
    const halt = leadingHalt(knownHalts(fleet, revision), revision.name);
    run.report({ type: 'planned', halted: halt !== undefined });
    await forecast(run, { hosts, fleet }, desired);
    warn(run, ...openTurns(fleet.nodes, fleet.state).map(describeTurn));
    if (halt) warn(run, `${describeHalt(halt)}. ${haltHint(halt)}`);
    const precedents = precedentsIn(fleet, revision);
    if (options.preflight) await passPreflight(run, hosts, desired, 'sync', precedents);
    const { problems, warnings } = await checkCoverage(run, hosts, precedents);
    warn(run, ...warnings);
    for (const { message, hint } of [approvalGate(run, revision) ?? [], problems].flat()) {
      warn(run, `A sync would be refused. ${message}. ${hint}`);
    }
  });
}

/** Of the hosts that failed, those that another run is restarting. They are only deferred. */
async function restarting(
  run: ReadOnlyRun,
  { holder, renewal, notes }: LockState,
  fleet: ObservedFleet,
  failed: readonly string[],
): Promise<Map<string, HostOutcome>> {
  const excused = new Map<string, HostOutcome>();
  if (failed.length === 0 || !holder || renewal?.lapsed) return excused;
  const nodes = [...fleet.nodes, ...((await run.cluster?.windowsNodes()) ?? [])];
  for (const { record, node } of openTurns(nodes, stateIn(notes))) {
    const name = fleet.places.find((place) => isAt({ host: record.host, node: node?.name }, place))
      ?.host.name;
    if (
      !name ||
      !failed.includes(name) ||
      record.owner !== holder.identity ||
      record.phase === 'stuck'
    ) {
      continue;
    }
    const message = `Restarting, in a turn that ${record.owner} began on ${record.since}`;
    const deferral = new Deferral(
      'restarting',
      message,
      'wproxy status shows how far that run is.',
    );
    excused.set(name, { node: node?.name ?? null, ...stoppedBy('observe', deferral) });
  }
  return excused;
}
