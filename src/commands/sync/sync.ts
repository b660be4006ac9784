import type { Notes } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { sameSettings } from '../../plan/revision.js';
import { count } from '../../support/count.js';
import { WproxyError } from '../../support/errors.js';
import { asQueued, assess, hasWork, warningsOf } from '../../fleet/assess.js';
import { approvalGate } from '../../rollout/gates/approval.js';
import { FINISH_ROLLBACK_HINT } from '../../rollout/halt-rules.js';
import { forward } from '../../rollout/objective.js';
import { rollOut } from '../../rollout/phases/roll-out.js';
import type { FleetResult, Halt } from '../../results/types.js';
import type { Rollout } from '../../rollout/rollout.js';
import { Deferral, type Run } from '../../rollout/context.js';
import { describeHalt, haltError, haltOf } from '../../state/halts.js';
import { progressOf } from '../../state/progress.js';

/** Calls `readDesired` again before each host, so that outdated settings stop being rolled out. */
export function sync(
  run: Run,
  desired: Desired,
  readDesired: () => Promise<Desired>,
): Promise<FleetResult> {
  return rollOut('sync', run, desired, (rollout) => {
    const { results } = rollout;
    const objective = forward(rollout, desired);
    return {
      plan(fleet) {
        const hosts = fleet.hosts.map((host) =>
          assess(host, objective.targetFor(host.facts), run.inventory),
        );
        for (const host of hosts) results.observed(host.host, asQueued(host));
        results.warn(...warningsOf(hosts));
        return { objective, hosts: hosts.filter(hasWork) };
      },

      haltGate(notes) {
        const halt = haltOf(notes, objective.revision);
        results.halted = halt !== undefined;
        const unapproved = approvalGate(run, objective.revision);
        if (unapproved || !halt) return unapproved;
        return unfinishedRollback(rollout, halt, notes) ?? haltError(halt);
      },

      async sourceGate() {
        if (sameSettings(desired, await readDesired())) return null;
        return new Deferral(
          'superseded',
          'The desired settings changed during the rollout',
          'The next run rolls out the new ones.',
        );
      },
    };
  });
}

/**
 * A host that still awaits its rollback matches the source, but must not be reported as in sync.
 */
function unfinishedRollback(
  { run, results, marks }: Rollout,
  halt: Halt,
  notes: Notes,
): WproxyError | null {
  const progress = progressOf(notes, marks.hosts);
  const left = new Set(progress?.goal === 'rollback' ? [...progress.toDo, ...progress.failed] : []);
  if (left.size === 0) return null;
  const hint = FINISH_ROLLBACK_HINT;
  const pending = new Deferral('rollback-pending', 'This host has not been rolled back yet', hint);
  for (const host of run.hosts) {
    if (left.has(host.name) && results.of(host.name)?.status === 'in-sync') {
      results.fail(host, 'gate', pending);
    }
  }
  return new WproxyError(
    'halted',
    `${describeHalt(halt)}. The rollback has ${count(left.size, 'host')} left`,
    hint,
  );
}
