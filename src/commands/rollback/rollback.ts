import type { Desired } from '../../plan/desired.js';
import { revisionOf } from '../../plan/revision.js';
import { count } from '../../support/count.js';
import type { Notes } from '../../kubernetes/types.js';
import { observeFleet } from '../../fleet/observe.js';
import { planRollback } from './plan.js';
import { preflight } from '../../rollout/phases/preflight.js';
import { warnOfRestarts } from '../../rollout/phases/restart-warnings.js';
import { rollOut } from '../../rollout/phases/roll-out.js';
import { ResultBuilder } from '../../rollout/result-builder.js';
import type { FleetResult, Halt } from '../../results/types.js';
import { Deferral, type ReadOnlyRun, type Run } from '../../rollout/context.js';
import { addHalt, EVERY_HOST, haltError, haltsIn } from '../../state/halts.js';
import { progressOf } from '../../state/progress.js';
import type { RolloutEntry } from '../../state/rollouts.js';

/** Undoes the latest rollout. Works even if the source cannot be read: `desired` is then null. */
export function rollback(given: Run, desired: Desired | null): Promise<FleetResult> {
  const run = withoutShutdownScript(given);
  return rollOut('rollback', run, desired, (rollout, notesAtStart) => {
    let undone: RolloutEntry | undefined;
    const haltBefore = commandHalt(notesAtStart);

    // The desired revision is halted too, so that no scheduled sync undoes the rollback.
    const halt = async (cause: string): Promise<void> => {
      const revisions = [undone?.revision, desired && revisionOf(desired)].filter(
        (each) => typeof each === 'string',
      );
      const since = run.clock.date().toISOString();
      await addHalt(await rollout.lock(), {
        revisions: [...new Set(revisions)],
        // Naming one of its hosts lets this inventory's `wproxy resume` lift the halt.
        host: run.allHosts[0]?.name ?? EVERY_HOST,
        cause,
        since,
        by: 'rollback',
      });
    };

    return {
      plan(fleet, notes) {
        const plan = planRollback(run, fleet.hosts, notes, desired, rollout.results);
        if (undone && undone.id !== plan.rollout.id) throw superseded();
        undone = plan.rollout;
        return plan;
      },

      // No halt keeps a rollback from starting, but `wproxy halt` stops one that is under way.
      haltGate(notes) {
        const latest = commandHalt(notes);
        return latest && latest.since !== haltBefore?.since ? haltError(latest) : null;
      },

      async begin() {
        rollout.start();
        await halt(`Rollback begun by ${run.identity}`);
        rollout.results.warn('sync is halted for these settings until wproxy resume.');
      },

      async end() {
        await rollout.noteProgress();
        const progress = progressOf(await rollout.notes(), rollout.marks.hosts);
        const left = progress ? progress.toDo.length + progress.failed.length : 0;
        if (left === 0) await halt(`Rolled back by ${run.identity}`);
        else rollout.results.warn(`The rollback has ${count(left, 'host')} left.`);
      },
    };
  });
}

/** `rollback --dry-run`. */
export function previewRollback(
  given: ReadOnlyRun,
  desired: Desired | null,
  options: { readonly preflight?: boolean } = {},
): Promise<FleetResult> {
  const run = withoutShutdownScript(given);
  const results = new ResultBuilder({ command: 'rollback', desired, dryRun: true }, run);
  return results.conclude(async () => {
    const fleet = await observeFleet(run, results);
    const { notes } = await run.lock.read();
    const { hosts } = planRollback(run, fleet.hosts, notes, desired, results);
    await warnOfRestarts(run, { hosts, nodes: fleet.nodes, notes }, null, results);
    if (options.preflight) await preflight(run, hosts, desired, results, 'rollback');
  });
}

/** A rollback leaves the shutdown script alone, because a revision does not include it. */
function withoutShutdownScript<R extends ReadOnlyRun>(run: R): R {
  const antrea = { ...run.inventory.antrea, cleanup: 'off' } as const;
  return { ...run, inventory: { ...run.inventory, antrea } };
}

function commandHalt(notes: Notes): Halt | null {
  return haltsIn(notes).find(({ by }) => by === 'halt') ?? null;
}

function superseded(): Deferral {
  return new Deferral(
    'superseded',
    'Another rollout has begun since this rollback was planned, so nothing was rolled back',
    'See wproxy rollback --dry-run for what a rollback would do now.',
  );
}
