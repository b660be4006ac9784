import {
  asQueued,
  assess,
  type Assessed,
  hasWork,
  warningsOf,
  willRestart,
} from '../../fleet/assess.js';
import { holds, latestRollout, lostHalt } from '../../fleet/holdings.js';
import { isUnhealthy } from '../../fleet/node-health.js';
import type { Desired } from '../../plan/desired.js';
import { needsRestart } from '../../plan/plan.js';
import { isNamed, type Revision } from '../../plan/revision.js';
import { describeHalt, FINISH_ROLLBACK_HINT } from '../../results/halts.js';
import { stoppedBy } from '../../results/outcomes.js';
import type { FleetResult } from '../../results/types.js';
import type { RolloutRun, Run, Wanted } from '../../rollout/context.js';
import { forecast } from '../../rollout/forecast.js';
import { ChangedNodes } from '../../rollout/gates/changed-nodes.js';
import { runGates } from '../../rollout/gates/table.js';
import { isExempt } from '../../rollout/gates/window.js';
import { mayChangeInPlace } from '../../rollout/in-place.js';
import { type Correction, correctMarks, dropOldMarks } from '../../rollout/marks.js';
import { forward } from '../../rollout/objective.js';
import {
  type Fleet,
  passPreflight,
  type Plan,
  precedentsIn,
  questionFor,
} from '../../rollout/plan.js';
import { planAfterRecovery } from '../../rollout/recover.js';
import { type Queue, schedule } from '../../rollout/scheduler.js';
import { addHalt, haltOf } from '../../state/halts.js';
import { markOf } from '../../state/marks.js';
import { stateIn } from '../../state/notes.js';
import { count, someOf } from '../../support/count.js';
import { WproxyError } from '../../support/errors.js';
import { Deferral } from '../../support/verdicts.js';
import type { WindowsHost } from '../../windows/types.js';
import { recorded } from '../recorded.js';

interface SyncPlan extends Plan<WindowsHost> {
  readonly corrections: readonly Correction[];
}

/** Calls `readDesired` again before each host, so that outdated settings stop being rolled out. */
export function sync(
  given: Run,
  desired: Desired,
  readDesired: () => Promise<Desired>,
): Promise<FleetResult> {
  return recorded(given, { command: 'sync', desired, readDesired }, async (run) => {
    const plan = await planAfterRecovery(run, (fleet) => planSync(run, fleet));
    await lookAtChangedNodes(run, plan);
    await refuseIfHalted(run, plan);
    const expected = await forecast(run, plan, desired);
    await deferIfNoneMayStart(run, plan);
    if (plan.hosts.some(willRestart)) await run.hooks?.check();
    const precedents = precedentsIn(plan.fleet, plan.objective.revision);
    const hosts = await passPreflight(run, plan.hosts, desired, 'sync', precedents);
    if (hosts.length > 0) await run.ask(questionFor(run, hosts, expected));
    await correctMarks(run, plan.fleet, plan.corrections);
    if (hosts.length > 0) await run.withLock((locked) => schedule(locked, { ...plan, hosts }));
    await dropOldMarks(run, plan.fleet);
  });
}

function planSync(run: RolloutRun, fleet: Fleet<WindowsHost>): SyncPlan {
  const wanted = run.wanted as Wanted;
  const objective = forward(run, wanted, latestRollout(fleet.places, fleet.state, wanted.revision));
  const all = fleet.hosts.map((host) =>
    assess(host, objective.targetFor(host.facts), run.inventory),
  );
  return {
    fleet,
    objective,
    hosts: all.filter(hasWork),
    findings: new Map([
      ...fleet.failures,
      ...all.map((each) => [each.host.name, asQueued(each)] as const),
    ]),
    warnings: warningsOf(all),
    corrections: all.flatMap((host) => correctionFor(host, fleet, wanted.revision) ?? []),
  };
}

/** A host that is in sync is marked with the revision, and one that has drifted from it loses that mark. */
function correctionFor(
  assessed: Assessed,
  { state }: Fleet,
  revision: Revision,
): Correction | null {
  const { host, node, plan, facts, leftAlone } = assessed;
  if (leftAlone) return null;
  if (plan.changes.length > 0 || needsRestart(plan)) {
    const isMarked = isNamed(revision, markOf(assessed, state)?.revision);
    return isMarked ? { host, node, mark: { revision: null, changedAt: 0 } } : null;
  }
  if (plan.services.some(({ state: each }) => each !== 'current')) return null;
  const change = facts.ledger?.change;
  const changedAt =
    change?.revision === revision.hash && !change.undone && !(node && isUnhealthy(node))
      ? Date.parse(change.at)
      : 0;
  return { host, node, mark: { revision: revision.name, changedAt } };
}

/** A node that an earlier run changed may have suffered since. It is put back even under its own halt. */
async function lookAtChangedNodes(run: RolloutRun, plan: SyncPlan & Queue): Promise<void> {
  const { places, nodes, state } = plan.fleet;
  if (haltOf(state, plan.objective.revision)?.by) return;
  const troubled = await new ChangedNodes(run, places).troubled(nodes, state);
  if (troubled.length === 0) return;
  const troubles = troubled.map(({ host, error }) => `${host.name}: ${error.message}`);
  await run.ask(`${someOf(troubles)}. If that lasts, halt and put back?`);
  await run.withLock((locked) => schedule(locked, { ...plan, hosts: [] }));
}

async function refuseIfHalted(run: RolloutRun, plan: SyncPlan): Promise<void> {
  const { revision } = plan.objective;
  const { places, nodes } = plan.fleet;
  let { state } = plan.fleet;
  const lost = !haltOf(state, revision) && lostHalt(plan.fleet, revision);
  if (lost) {
    await addHalt(run.lock, [revision], lost);
    state = stateIn((await run.lock.read()).notes);
  }
  const halt = haltOf(state, revision);
  run.report({ type: 'planned', halted: halt !== undefined });

  const latest = latestRollout(places, state, revision);
  const left = places.filter(
    (place) => latest?.isRolledBack && holds(place, state, latest.revision),
  );
  if (halt && left.length > 0) {
    // A host that still awaits its rollback matches the source, but must not be reported as in sync.
    const pending = new Deferral(
      'rollback-pending',
      'This host has not been rolled back yet',
      FINISH_ROLLBACK_HINT,
    );
    const names = left
      .map(({ host }) => host.name)
      .filter((name) => plan.findings.get(name)?.status === 'in-sync');
    run.report({
      type: 'hosts-checked',
      hosts: new Map(names.map((name) => [name, stoppedBy('gate', pending)])),
    });
    const message = `${describeHalt(halt)}. The rollback has ${count(left.length, 'host')} left`;
    throw new WproxyError('halted', message, FINISH_ROLLBACK_HINT);
  }
  await runGates('planned', { run, state, nodes, restarted: 0 });
}

/** Cron runs outside the window end here, with no write and no lock. */
async function deferIfNoneMayStart(
  run: RolloutRun,
  { hosts, fleet, recovered }: SyncPlan & Queue,
): Promise<void> {
  if (hosts.length === 0 || hosts.some((host) => mayChangeInPlace(run, host))) return;
  const next = hosts.find(({ node }) => isExempt(run.inventory.rollout.window, node));
  const restarted = recovered.filter((end) => end.restarted).length;
  await runGates('queued', { run, state: fleet.state, nodes: fleet.nodes, restarted, next });
}
