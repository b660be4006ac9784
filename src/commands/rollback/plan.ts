import type { Notes } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { describeDestination } from '../../plan/plan.js';
import { revisionOf } from '../../plan/revision.js';
import { someOf } from '../../support/count.js';
import { WproxyError } from '../../support/errors.js';
import { getOrCreate } from '../../support/maps.js';
import type { HostReader } from '../../windows/types.js';
import {
  asQueued,
  assess,
  type Assessed,
  hasWork,
  type Observed,
  valuesBack,
} from '../../fleet/assess.js';
import { backward, type Objective } from '../../rollout/objective.js';
import type { ResultBuilder } from '../../rollout/result-builder.js';
import { Deferral, type ReadOnlyRun } from '../../rollout/context.js';
import { latestRollout, marksOf, type RolloutEntry } from '../../state/rollouts.js';

export interface RollbackPlan<Windows extends HostReader> {
  readonly rollout: RolloutEntry;
  readonly objective: Objective;
  readonly hosts: readonly Assessed<Windows>[];
}

/** Plans each host's rollback, and adds the plans to the result. */
export function planRollback<Windows extends HostReader>(
  run: ReadOnlyRun,
  observed: readonly Observed<Windows>[],
  notes: Notes,
  desired: Desired | null,
  results: ResultBuilder,
): RollbackPlan<Windows> {
  const rollout = latestRollout(notes, marksOf(run.allHosts, observed));
  if (!rollout) {
    throw new WproxyError(
      'no-previous-values',
      'The lock has no record of a rollout to these hosts',
      'Put the values that they should have into the inventory, and sync.',
    );
  }
  results.revision = rollout.revision;
  const objective = backward('rollback', rollout.revision);
  const reached = observed.flatMap((each) => {
    const { host, node, facts } = each;
    // This rollout never reached the host. Its ledger would undo an older rollout, so skip it.
    if (facts.ledger?.rollout.id !== rollout.id) {
      results.observed(host, { node: node?.name ?? null, status: 'in-sync' });
      return [];
    }
    const assessed = assess(each, objective.targetFor(facts), run.inventory);
    results.observed(host, { ...asQueued(assessed), ...valuesBack(assessed.plan, facts) });
    return assessed;
  });

  const hosts = withoutOddOnes(run, reached, results);
  if (!reached.some(hasWork)) results.warn('There is no change to roll back.');
  else if (desired && revisionOf(desired) !== rollout.revision) {
    results.warn(`This undoes the rollout of ${rollout.id}, which had other settings.`);
  }
  return { rollout, objective, hosts };
}

/**
 * Skips hosts whose previous settings differ from those of most hosts, as after re-imaging. The
 * admin rarely wants those settings back.
 */
function withoutOddOnes<Windows extends HostReader>(
  { named = [] }: ReadOnlyRun,
  reached: readonly Assessed<Windows>[],
  results: ResultBuilder,
): Assessed<Windows>[] {
  const groups = new Map<string, { shown: string; hosts: Assessed<Windows>[] }>();
  for (const host of reached) {
    const { key, shown } = describeDestination(host.plan.target, host.facts);
    getOrCreate(groups, key, () => ({ shown, hosts: [] })).hosts.push(host);
  }
  const largest = Math.max(...[...groups.values()].map(({ hosts }) => hosts.length));
  const odd = new Set<Assessed>();

  for (const { shown, hosts } of groups.size > 1 ? groups.values() : []) {
    const [going, staying] = [[] as string[], [] as string[]];
    for (const assessed of hosts.filter(hasWork)) {
      const { host } = assessed;
      const goes = hosts.length === largest || named.includes(host.name);
      (goes ? going : staying).push(host.name);
      if (goes) continue;
      odd.add(assessed);
      const hint = 'To roll this host back anyway, name it with --limit.';
      const message = `Its previous settings differ from those of most hosts: ${shown}`;
      results.fail(host, 'gate', new Deferral('other-previous-values', message, hint));
    }
    if (going.length > 0) results.warn(`Going back to ${shown}: ${someOf(going)}.`);
    if (staying.length > 0) {
      results.warn(
        `Skipped, because they would go back to ${shown}: ${staying.join(', ')}. To roll them back anyway, name them with --limit.`,
      );
    }
  }
  return reached.filter((host) => hasWork(host) && !odd.has(host));
}
