import { asQueued, assess, type Assessed, hasWork, valuesBack } from '../../fleet/assess.js';
import { holds, lostHalt } from '../../fleet/holdings.js';
import { revisionIn } from '../../plan/ledger.js';
import { describeDestination } from '../../plan/plan.js';
import { isNamed, revisionNamed, sameRevision } from '../../plan/revision.js';
import { type HostOutcome, stoppedBy } from '../../results/outcomes.js';
import type { ReadOnlyRun, Wanted } from '../../rollout/context.js';
import type { Correction } from '../../rollout/marks.js';
import { backward, noPreviousValues } from '../../rollout/objective.js';
import type { Fleet, Plan } from '../../rollout/plan.js';
import { revisionsOf } from '../../state/halts.js';
import { markOf } from '../../state/marks.js';
import { someOf } from '../../support/count.js';
import { WproxyError } from '../../support/errors.js';
import { getOrCreate } from '../../support/maps.js';
import { Deferral } from '../../support/verdicts.js';
import type { HostFacts, HostReader } from '../../windows/types.js';
import { rolloutToUndo, type Undoable, withUnmarkedHosts } from './latest.js';
import { holdsUnrecorded } from './unrecorded.js';

export interface RollbackPlan<Windows extends HostReader> extends Plan<Windows> {
  readonly latest: Undoable;
  /** Every host of the inventory that holds the revision, whether or not it can go back in this run. */
  readonly holders: readonly string[];
  readonly corrections: readonly Correction[];
}

/** Plans the way back for every host that holds the revision of the latest rollout. */
export async function planRollback<Windows extends HostReader>(
  run: ReadOnlyRun,
  selected: Fleet<Windows>,
  wanted: Wanted | null,
  seen?: Undoable,
): Promise<RollbackPlan<Windows>> {
  const desired = wanted?.revision ?? null;
  const fleet = await withUnmarkedHosts(run, selected, desired);
  const latest = rolloutToUndo(run, fleet, desired, seen);
  if (!latest) throw noRollout(fleet);
  const { revision } = latest;
  const objective = backward('rollback', revision);
  const findings = new Map(fleet.failures);
  const reached: Assessed<Windows>[] = [];
  const matched = new Set(fleet.hosts.map(({ host }) => host.name));
  const holders = fleet.places
    .filter((place) => holds(place, fleet.state, revision) || latest.vanished?.has(place.host.name))
    .map(({ host }) => host.name)
    .filter((name) => !matched.has(name));
  const corrections: Correction[] = [];
  const isUnrecordedHolder = holdsUnrecorded(run, fleet, revision, wanted);

  for (const observed of fleet.hosts) {
    const { host, node, facts } = observed;
    const rollout = facts.ledger?.rollout;
    let isHolder: boolean;
    let outcome: HostOutcome;
    if (rollout && sameRevision(revisionIn(rollout), revision)) {
      const assessed = assess(observed, objective.targetFor(facts), run.inventory);
      reached.push(assessed);
      const back = valuesBack(assessed.plan, facts);
      isHolder = !back.valuesBack;
      outcome = { ...asQueued(assessed), ...back, backTo: rollout.previousRevision };
    } else {
      // Its ledger, if it has one, would undo another rollout.
      isHolder = isUnrecordedHolder(observed);
      outcome = isHolder
        ? stoppedBy('observe', noPreviousValues(revision))
        : { status: 'in-sync', untouched: true };
    }
    findings.set(host.name, { node: node?.name ?? null, ...outcome });
    if (isHolder) holders.push(host.name);
    const mark = markOf(observed, fleet.state);
    if (isHolder || isNamed(revision, mark?.revision)) {
      const held = isHolder ? revision.name : (outcome.backTo ?? null);
      corrections.push({
        host,
        node,
        mark: { revision: held, changedAt: isHolder ? (mark?.changedAt ?? 0) : 0 },
      });
    }
  }

  const { odd, warnings } = oddOnes(run, reached, latest.id);
  for (const { host, facts } of reached.filter(hasWork)) {
    const halted = haltedDestination(facts, fleet);
    if (halted) odd.set(host.name, halted);
  }
  for (const [name, deferral] of odd) {
    findings.set(name, { ...findings.get(name), ...stoppedBy('gate', deferral) });
  }
  if (holders.length === 0) {
    warnings.push(`There is no change to roll back: no host holds revision ${revision.name}.`);
  } else if (wanted && !sameRevision(wanted.revision, revision)) {
    warnings.push(
      `This undoes the rollout of revision ${revision.name}, which had other settings.`,
    );
  }
  const hosts = reached.filter((each) => hasWork(each) && !odd.has(each.host.name));
  return { fleet, objective, hosts, findings, warnings, latest, holders, corrections };
}

/** A revision that has failed or was undone does not go out again by way of a rollback. */
function haltedDestination({ ledger }: HostFacts, fleet: Fleet): Deferral | null {
  const previous = ledger?.rollout.previousRevision;
  if (previous === undefined) return null;
  const earlier = ledger?.change.earlierRollout;
  const revision = revisionNamed(previous, earlier && revisionIn(earlier));
  const isBlamed = fleet.state.halted.some(
    (halt) =>
      halt.by !== 'halt' &&
      revisionsOf(halt)
        .slice(0, 1)
        .some((each) => isNamed(each, previous)),
  );
  if (!isBlamed && !lostHalt(fleet, revision)) return null;
  return new Deferral(
    'halted',
    `It would go back to revision ${revision.name}, which is halted`,
    'To go back to it anyway, run wproxy resume first.',
  );
}

/**
 * Holds back hosts whose previous settings differ from those that most hosts of the latest rollout had,
 * as after re-imaging. The admin rarely wants those settings back.
 */
function oddOnes(
  { named = [] }: ReadOnlyRun,
  reached: readonly Assessed[],
  rolloutStart = '',
): { odd: Map<string, Deferral>; warnings: string[] } {
  const groups = new Map<string, { shown: string; hosts: Assessed[] }>();
  for (const host of reached) {
    const { key, shown } = describeDestination(host.plan.target, host.facts);
    getOrCreate(groups, key, () => ({ shown, hosts: [] })).hosts.push(host);
  }
  const votesOf = (hosts: readonly Assessed[]): number =>
    hosts.filter(({ facts }) => (facts.ledger?.change.at ?? '') >= rolloutStart).length;
  const most = Math.max(...[...groups.values()].map(({ hosts }) => votesOf(hosts)));
  const odd = new Map<string, Deferral>();
  const warnings: string[] = [];

  for (const { shown, hosts } of groups.size > 1 ? groups.values() : []) {
    const names = hosts.filter(hasWork).map(({ host }) => host.name);
    const staying = votesOf(hosts) === most ? [] : names.filter((name) => !named.includes(name));
    const going = names.filter((name) => !staying.includes(name));
    const message = `Its previous settings differ from those of most hosts: ${shown}`;
    const hint = 'To roll this host back anyway, name it with --limit.';
    for (const name of staying) odd.set(name, new Deferral('other-previous-values', message, hint));
    if (going.length > 0) warnings.push(`Going back to ${shown}: ${someOf(going)}.`);
    if (staying.length > 0) {
      warnings.push(
        `Skipped, because they would go back to ${shown}: ${staying.join(', ')}. To roll them back anyway, name them with --limit.`,
      );
    }
  }
  return { odd, warnings };
}

function noRollout({ failures }: Fleet): WproxyError {
  const unread =
    failures.size > 0 ? `. These could not be read: ${someOf([...failures.keys()])}` : '';
  return new WproxyError(
    'no-previous-values',
    `No host has a record of a rollout${unread}`,
    'Put the values that they should have into the inventory, and sync.',
  );
}
