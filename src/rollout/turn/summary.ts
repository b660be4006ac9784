/** Puts the course of a turn into words and values. What happens next is the table's decision. */
import { valuesBack, verdictOn } from '../../fleet/assess.js';
import { isNamed } from '../../plan/revision.js';
import { cleanupWarning } from '../../plan/settings/shutdown-script.js';
import { haltError } from '../../results/halts.js';
import { type HostOutcome, stoppedBy } from '../../results/outcomes.js';
import type { Halt, Step } from '../../results/types.js';
import { failureOf } from '../../state/halts.js';
import { abandonHint, type TurnRecord } from '../../state/turn-record.js';
import { hasCode, WproxyError } from '../../support/errors.js';
import { Deferral, interrupted, type Verdict } from '../../support/verdicts.js';
import type { HostFacts } from '../../windows/types.js';
import type { LockedRun } from '../context.js';
import { planFor, revisionOfTurn, type TurnStart } from './context.js';
import { valuesReverted } from './health.js';
import { type Ending, type Outcome, RUN_GOES_ON } from './transitions.js';

interface Failure {
  readonly step: Step;
  readonly error: WproxyError;
  readonly outcome?: Outcome['type'];
}

export interface Course {
  readonly ending: Ending;
  readonly record: TurnRecord;
  /** The last observation of the host. After `done` and `restored`, these facts were verified. */
  readonly facts: HostFacts | null;
  /** In their order. A turn that is `done` has recovered from them. */
  readonly failures: readonly Failure[];
  readonly restarted: boolean;
  /** The halt that this turn has stored. */
  readonly halt?: Halt;
}

export interface TurnEnd extends Pick<Course, 'ending' | 'record' | 'restarted'> {
  readonly outcome: HostOutcome;
  /** Why the run must start no further turn, or null if it may. */
  readonly stop: Verdict;
  readonly text: string;
  readonly warnings: readonly string[];
}

interface Proof {
  readonly outcome: HostOutcome;
  readonly warnings: readonly string[];
  readonly stop?: Verdict;
}

export function summarise(run: LockedRun, start: TurnStart, course: Course): TurnEnd {
  const { ending, record, restarted } = course;
  const cause = ending === 'done' || ending === 'waiting' ? undefined : causeOf(run, start, course);
  const proof = proofOf(run, start, course);
  const outcome = { ...(cause && stoppedBy(cause.step, cause.error)), ...proof?.outcome };
  const halt = failureOf(run.state(), revisionOfTurn({ ...start, ...course, run }));
  const isWanted =
    run.command === 'sync' && run.wanted && isNamed(run.wanted.revision, record.revision);
  const warnings = [...(proof?.warnings ?? [])];

  if (ending === 'restored' && !(halt && isWanted)) {
    warnings.push(
      halt || record.wasReady || !cause
        ? `${record.host} was put back, after it had failed with revision ${record.revision}.`
        : `${record.host} was NotReady before its turn and still is. It was put back and is skipped until it is Ready. The rollout is not halted.`,
    );
  }
  let stop = proof?.stop ?? (ending === 'waiting' ? course.failures.at(-1)?.error : null) ?? null;
  if (!RUN_GOES_ON[ending] && cause) {
    const latest = course.failures.at(-1);
    const setback =
      latest !== course.failures.find(isLasting) && course.failures.length > 1 ? latest : undefined;
    const { error } = (ending === 'aborted' ? undefined : setback) ?? cause;
    const notPutBack = record.goal === 'restore' && (setback ?? start.record.goal === 'restore');
    const more = notPutBack ? `${record.host} was not put back: ${error.message}` : '';
    if (notPutBack) warnings.push(`${more}. ${error.hint}`);
    // A halt from an earlier run is the reason only for a sync of the halted revision.
    const isReason = halt && ending !== 'aborted' && (course.halt ?? isWanted);
    stop = isReason ? haltError(halt, more && `. ${more}`) : error;
  }
  const text = (outcome.error ?? outcome.deferred)?.message ?? successOf(start, course);
  return { ending, record, restarted, outcome, stop, text, warnings };
}

function successOf({ admitted }: TurnStart, { ending, record }: Course): string {
  if (ending === 'waiting') return 'verified, but its workloads are not back';
  if (!admitted) return 'closed the turn that an earlier run left open';
  if (ending === 'restored') return 'put back';
  return record.inPlace ? 'changed with no restart' : 'restarted and verified';
}

/** A call without an answer, or a lifted cordon, is often made up for by a second try. */
function isLasting({ outcome }: Failure): boolean {
  return outcome !== 'no-answer' && outcome !== 'uncordoned';
}

/** The endings `deferred` and `stuck` may have no error of their own, so this supplies one. */
function causeOf(run: LockedRun, { node }: TurnStart, course: Course): Failure | undefined {
  const { ending, record, failures } = course;
  const cause = failures.find(isLasting) ?? failures[0];
  if (ending === 'deferred') {
    return cause ?? { step: 'drain', error: run.stop.aborted ? interrupted() : calledOff() };
  }
  const isSilent =
    !cause ||
    (record.phase === 'stuck' && hasCode(cause.error, 'ssh-unreachable', 'host-no-reply'));
  if (ending !== 'stuck' || !isSilent) return cause;
  const error = new WproxyError(
    'node-stuck',
    `The node has not come back healthy from its restart${node ? ', and stays cordoned' : ''}`,
    `Repair the node and run wproxy again. ${abandonHint(record.host)}`,
  );
  return { step: 'wait', error };
}

function calledOff(): Deferral {
  return new Deferral(
    'called-off',
    'Its turn was cancelled before the write, because another node had failed',
    'This node is changed when the rollout continues.',
  );
}

/** What the verified facts show. A finished turn can still fail its host, as by a service's override. */
function proofOf(run: LockedRun, start: TurnStart, course: Course): Proof | null {
  const { ending, record, facts, restarted } = course;
  if (facts === null || !['done', 'waiting', 'restored'].includes(ending)) return null;
  const { name } = start.host;
  const plan = planFor({ ...start, run, record }, facts);
  const reverted = valuesReverted(plan.changes);
  const cleanup = record.inPlace ? null : cleanupWarning(facts.antrea, record.boot);
  const warnings = cleanup === null ? [] : [`${name}: ${cleanup}`];
  const seen: HostOutcome = {
    node: start.node?.name ?? null,
    ...(!restarted && !record.inPlace && { cameBack: true }),
  };

  if (record.goal === 'restore') {
    if (reverted) {
      warnings.push(`${name} was only partly put back. ${reverted.message}. ${reverted.hint}`);
    }
    return { outcome: { ...seen, restored: true }, warnings };
  }
  // A launcher that sets a variable did so before the rollout too, so a rollback is not blamed for it.
  const counted = plan.services.filter(
    ({ differences }) => record.goal === 'sync' || differences.length === 0,
  );
  const outcome = {
    ...seen,
    ...verdictOn(counted, 'changed'),
    services: plan.services,
    blockers: [],
    ...(!record.inPlace && { pulls: facts.pulls ?? [] }),
    ...(record.goal === 'rollback' && valuesBack(plan, facts)),
    ...(reverted && stoppedBy('verify', reverted)),
  };
  // Whatever resets a value at boot would do so on the next node too.
  return { outcome, warnings, stop: record.inPlace ? null : reverted };
}
