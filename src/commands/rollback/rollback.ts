import { whereOf } from '../../fleet/holdings.js';
import type { Desired } from '../../plan/desired.js';
import { revisionOf, sameRevision } from '../../plan/revision.js';
import { warn } from '../../results/events.js';
import { folded } from '../../results/fold.js';
import type { FleetResult } from '../../results/types.js';
import type { LockedRun, ReadOnlyRun, RolloutRun, Run } from '../../rollout/context.js';
import { forecast } from '../../rollout/forecast.js';
import { runGates } from '../../rollout/gates/table.js';
import { correctMarks, dropOldMarks } from '../../rollout/marks.js';
import { announce, observe, passPreflight, questionFor } from '../../rollout/plan.js';
import { planAfterRecovery } from '../../rollout/recover.js';
import { type Queue, schedule } from '../../rollout/scheduler.js';
import { addHalt, EVERY_HOST } from '../../state/halts.js';
import { count, someOf } from '../../support/count.js';
import { Deferral } from '../../support/verdicts.js';
import type { WindowsHost } from '../../windows/types.js';
import { recorded } from '../recorded.js';
import { planRollback, type RollbackPlan } from './plan.js';

type Prepared = RollbackPlan<WindowsHost> & Queue;

/** Undoes the latest rollout. Works even if the source cannot be read: `desired` is then null. */
export function rollback(given: Run, desired: Desired | null): Promise<FleetResult> {
  return recorded(withoutShutdownScript(given), { command: 'rollback', desired }, async (run) => {
    const shown = await prepare(run, null);
    await run.ask(questionFor(run, shown.hosts, await forecast(run, shown, null)));
    await run.withLock(async (locked) => {
      // Another run may have reached more hosts meanwhile.
      const plan = await prepare(locked, shown);
      run.report({ type: 'rollback-begun' });
      await haltSync(locked, plan, `Rollback begun by ${run.identity}`);
      warn(run, 'sync is halted for these settings until wproxy resume.');
      await correctMarks(run, plan.fleet, plan.corrections);
      const ends = await schedule(locked, plan);

      const back = new Set(
        ends.filter(({ outcome }) => outcome.status === 'changed').map(({ record }) => record.host),
      );
      const left = plan.holders.filter((name) => !back.has(name));
      if (left.length === 0) await haltSync(locked, plan, `Rolled back by ${run.identity}`);
      else warn(run, `The rollback has ${count(left.length, 'host')} left: ${someOf(left)}.`);
    });
    await dropOldMarks(run, shown.fleet);
  });
}

/** `rollback --dry-run`. */
export function previewRollback(
  given: ReadOnlyRun,
  desired: Desired | null,
  options: { readonly preflight?: boolean } = {},
): Promise<FleetResult> {
  return folded(
    withoutShutdownScript(given),
    { command: 'rollback', desired, dryRun: true },
    async (run) => {
      const wanted = desired && { desired, revision: await revisionOf(desired, run.revisionKey) };
      const plan = announce(run, await planRollback(run, await observe(run), wanted));
      await forecast(run, plan, null);
      if (options.preflight) await passPreflight(run, plan.hosts, desired, 'rollback');
    },
  );
}

/** Hosts that passed the preflight for the `earlier` plan are not tested again. */
async function prepare(run: RolloutRun, earlier: Prepared | null): Promise<Prepared> {
  let seen = earlier?.latest;
  const plan = await planAfterRecovery(run, async (fleet) => {
    const planned = await planRollback(run, fleet, run.wanted, seen);
    seen = planned.latest;
    if (earlier && !sameRevision(earlier.objective.revision, planned.objective.revision)) {
      throw superseded();
    }
    return planned;
  });
  await runGates('planned', { run, ...plan.fleet, restarted: 0 });
  const tested = new Set(earlier?.hosts.map(({ host }) => host));
  const untested = plan.hosts.filter(({ host }) => !tested.has(host));
  for (const { host } of await passPreflight(
    run,
    untested,
    run.wanted?.desired ?? null,
    'rollback',
  )) {
    tested.add(host);
  }
  const hosts = plan.hosts.filter(({ host }) => tested.has(host));
  return { ...plan, hosts, recovered: [...(earlier?.recovered ?? []), ...plan.recovered] };
}

/** The desired revision is halted too, so that no scheduled sync undoes the rollback. */
async function haltSync(
  run: LockedRun,
  { objective, fleet }: Prepared,
  cause: string,
): Promise<void> {
  const desired = run.wanted?.revision;
  const revisions = [
    objective.revision,
    ...(desired && !sameRevision(desired, objective.revision) ? [desired] : []),
  ];
  // Naming one of its hosts lets this inventory's `wproxy resume` lift the halt.
  const place = fleet.places.find(({ node }) => node) ?? fleet.places[0];
  const where = place ? whereOf(place) : { host: EVERY_HOST };
  await addHalt(run.held, revisions, {
    ...where,
    cause,
    since: run.clock.date().toISOString(),
    by: 'rollback',
  });
}

/** A rollback leaves the shutdown script alone, because a revision does not include it. */
function withoutShutdownScript<R extends ReadOnlyRun>(run: R): R {
  const antrea = { ...run.inventory.antrea, cleanup: 'off' } as const;
  return { ...run, inventory: { ...run.inventory, antrea } };
}

function superseded(): Deferral {
  return new Deferral(
    'superseded',
    'Another rollout has begun since this rollback was planned, so nothing was rolled back',
    'See wproxy rollback --dry-run for what a rollback would do now.',
  );
}
