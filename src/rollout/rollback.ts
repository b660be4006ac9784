import type { Desired } from '../plan/desired.js';
import { awaitsRestart } from '../plan/plan.js';
import { revisionOf } from '../plan/revision.js';
import type { WindowsHost } from '../windows/types.js';
import { assess, type Assessed, hasWork } from './fleet/assess.js';
import { forecast } from './checks/forecast.js';
import { addHalt } from './state/halts.js';
import { changeInPlace } from './in-place.js';
import { backward } from './objective.js';
import type { Observed } from './fleet/observe.js';
import { restartOneByOne } from './queue.js';
import type { FleetResult } from './results.js';
import { Rollout } from './rollout.js';
import type { Run } from './run.js';
import { question, survey } from './survey.js';

/** Undoes the latest change. `desired` is null when the source cannot be read, which is no bar. */
export function rollback(run: Run, desired: Desired | null): Promise<FleetResult> {
  // The shutdown script is no part of a revision.
  const antrea = { ...run.inventory.antrea, cleanup: 'off' } as const;
  const scoped = { ...run, inventory: { ...run.inventory, antrea } };

  return Rollout.conduct('rollback', scoped, desired, async (rollout) => {
    const { hosts, interrupted } = await survey(rollout, null, (observed) =>
      assessLatestChange(rollout, observed),
    );
    const affected = hosts.filter(hasWork);
    const revision = latestRevision(affected);
    if (!affected[0] || revision === undefined) {
      rollout.tally.warn('There is no change to roll back.');
      return;
    }
    await forecast(scoped, affected, null, rollout.tally);
    await rollout.confirm(question('Roll back', affected));

    // Halted first, and the current settings too, so that no scheduled sync undoes this.
    await addHalt(await rollout.lock(), {
      revisions: [...new Set([revision, desired ? revisionOf(desired) : revision])],
      host: affected[0].host.name,
      cause: `Rolled back by ${run.identity}`,
      since: run.clock.date().toISOString(),
    });
    rollout.tally.warn('sync is halted until the desired settings change, or wproxy resume.');
    const objective = backward(revision);
    await restartOneByOne(rollout, {
      objective,
      hosts: await changeInPlace(rollout, objective, affected),
      interrupted,
    });
  });
}

/** A host that the latest change never reached must not be sent back to before an older one. */
function assessLatestChange(
  { run, tally }: Rollout,
  hosts: readonly Observed<WindowsHost>[],
): Assessed<WindowsHost>[] {
  const revision = latestRevision(hosts);
  return hosts.flatMap((observed) => {
    const { host, node, facts } = observed;
    const change = facts.ledger?.change;
    if (change && change.revision === revision && (!change.undone || awaitsRestart(facts))) {
      return assess(observed, backward(revision).targetFor(facts), run.inventory);
    }
    tally.observed(host, { node: node?.name ?? null, status: 'in-sync' });
    return [];
  });
}

function latestRevision(hosts: readonly Observed[]): string | undefined {
  const changes = hosts.flatMap(({ facts }) => facts.ledger?.change ?? []);
  return changes.toSorted((a, b) => b.at.localeCompare(a.at))[0]?.revision;
}
