import type { Desired } from '../plan/desired.js';
import { revisionOf } from '../plan/revision.js';
import { WproxyError } from '../support/errors.js';
import type { WindowsHost } from '../windows/types.js';
import { forecast } from './checks/forecast.js';
import { assess, type Assessed, hasWork } from './fleet/assess.js';
import type { Observed } from './fleet/observe.js';
import { changeInPlace } from './in-place.js';
import { backward } from './objective.js';
import { restartOneByOne } from './queue.js';
import type { FleetResult } from './results.js';
import { Rollout } from './rollout.js';
import type { Run } from './run.js';
import { addHalt } from './state/halts.js';
import { latestRollout, type RolloutEntry } from './state/rollouts.js';
import { question, survey } from './survey.js';

/** Undoes the latest rollout. `desired` is null when the source cannot be read, which is no bar. */
export function rollback(run: Run, desired: Desired | null): Promise<FleetResult> {
  // The shutdown script is no part of a revision.
  const antrea = { ...run.inventory.antrea, cleanup: 'off' } as const;
  const scoped = { ...run, inventory: { ...run.inventory, antrea } };

  return Rollout.conduct('rollback', scoped, desired, async (rollout) => {
    const latest = latestRollout(await rollout.notes(), run);
    if (!latest) {
      throw new WproxyError(
        'no-previous-values',
        'The lock has no record of a rollout to these hosts',
        'Put the values that they should have into the inventory, and sync.',
      );
    }
    const { hosts, interrupted } = await survey(rollout, null, (observed) =>
      observed.flatMap((host) => assessIfReached(rollout, host, latest)),
    );
    const affected = hosts.filter(hasWork);
    const revisions = new Set([latest.revision, desired ? revisionOf(desired) : latest.revision]);
    if (affected.length === 0) rollout.tally.warn('There is no change to roll back.');
    else if (revisions.size > 1) {
      rollout.tally.warn(`This undoes the rollout of ${latest.id}, which had other settings.`);
    }
    await forecast(scoped, affected, null, rollout.tally);
    await rollout.confirm(
      affected.length > 0
        ? question('Roll back', affected, run.maxRestarts)
        : 'Halt sync all the same?',
    );

    // Halted first, and the current settings too, so that no scheduled sync undoes this.
    await addHalt(await rollout.lock(), {
      revisions: [...revisions],
      host: (affected[0]?.host ?? run.hosts[0])?.name ?? '',
      cause: `Rolled back by ${run.identity}`,
      since: run.clock.date().toISOString(),
    });
    rollout.tally.warn('sync is halted until the desired settings change, or wproxy resume.');
    const objective = backward('rollback', latest.revision);
    await restartOneByOne(rollout, {
      objective,
      hosts: await changeInPlace(rollout, objective, affected),
      interrupted,
    });
  });
}

/** A host that the rollout never reached must not be sent back to before an older one. */
function assessIfReached(
  { run, tally }: Rollout,
  observed: Observed<WindowsHost>,
  { id, revision }: RolloutEntry,
): Assessed<WindowsHost> | [] {
  const { host, node, facts } = observed;
  if (facts.ledger?.rollout.id === id) {
    return assess(observed, backward('rollback', revision).targetFor(facts), run.inventory);
  }
  tally.observed(host, { node: node?.name ?? null, status: 'in-sync' });
  return [];
}
