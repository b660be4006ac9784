import { isDeepStrictEqual } from 'node:util';
import { type Subject, type TurnNews, warn } from '../../results/events.js';
import type { Step } from '../../results/types.js';
import { failureOf } from '../../state/halts.js';
import { resumesIn } from '../../state/resumes.js';
import type { TurnRecord } from '../../state/turn-record.js';
import { turnStore } from '../../state/turn-store.js';
import { asWproxyError, hasCode } from '../../support/errors.js';
import type { LockedRun } from '../context.js';
import { ACTIONS } from './actions.js';
import { type Finding, revisionOfTurn, type TurnStart } from './context.js';
import { type Course, summarise, type TurnEnd } from './summary.js';
import { type Ending, nextAction, type Outcome } from './transitions.js';

/** Never throws: an unexpected error leaves the turn open for the next run. */
export async function runTurn(run: LockedRun, start: TurnStart): Promise<TurnEnd> {
  const { host, node, place, onDrained } = start;
  const report = (record: TurnRecord, news: TurnNews): void => {
    const { goal, inPlace, phase } = record;
    const revision = revisionOfTurn({ ...start, run, record, facts: null }).name;
    const subject: Subject = { host: host.name, node, goal, revision };
    const turn = {
      ...place,
      host: host.name,
      restoring: goal === 'restore',
      ...(inPlace && { inPlace: true as const }),
    };
    if (phase !== 'draining') onDrained?.();
    run.report({ ...news, turn, subject });
  };
  const course = await follow(run, start, report).finally(() => host.windows.close());
  const end = summarise(run, start, course);
  warn(run, ...end.warnings);
  const { outcome, text } = end;
  report(course.record, {
    type: 'turn-ended',
    ok: !(outcome.error ?? outcome.deferred),
    text,
    outcome,
  });
  return end;
}

/** Loops: decide the next action, store the record, run the action. */
async function follow(
  run: LockedRun,
  start: TurnStart,
  report: (record: TurnRecord, news: TurnNews) => void,
): Promise<Course> {
  const { cluster, held: lock, inventory, clock, hooks, identity } = run;
  const store = turnStore(run, start, lock);
  const outcomes: Outcome['type'][] = [];
  const failures: Course['failures'][number][] = [];
  let last: Outcome = { type: start.admitted ? 'admitted' : 'taken-over' };
  let { record } = start;
  let facts = start.admitted?.facts ?? null;
  let [released, restarted, toldWhy] = [false, false, false];
  let halt: Course['halt'];
  let step = null as Step | null;

  const tell = (news: TurnNews): void => {
    restarted ||= news.type === 'restart-requested';
    report(record, news);
  };
  const begin = (next: Step): void => {
    if (next !== step) tell({ type: 'step', step: next });
    step = next;
  };
  const end = (ending: Ending): Course => ({ ending, record, facts, failures, restarted, halt });

  for (;;) {
    let finding: Finding;
    try {
      const failure = failureOf(run.state(), revisionOfTurn({ ...start, run, record, facts }));
      const halted = failure !== undefined;
      const decision = nextAction(record, {
        last,
        times: outcomes.filter((type) => type === last.type).length,
        identity,
        halted,
        resumed: resumesIn(run.state()).latest(start) > record.since,
        released,
        stopRequested: run.stop.aborted || (record.goal === 'sync' && halted),
      });
      if (!isDeepStrictEqual(decision.record, record)) {
        await store.save(record.owner, decision.record);
        record = decision.record;
      }
      if ('ending' in decision) return end(decision.ending);
      const reason = failures.at(-1)?.error.message ?? failure?.cause;
      if (record.goal === 'restore' && record.phase !== 'stuck' && reason && !toldWhy) {
        tell({ type: 'putting-back', reason });
        toldWhy = true;
      }

      finding = await ACTIONS[decision.action]({
        ...start,
        run,
        store,
        cluster,
        lock,
        inventory,
        clock,
        hooks,
        record,
        facts,
        last,
        error: failures.at(-1)?.error ?? null,
        report: tell,
        begin,
      });
      released ||= decision.action === 'release' && !finding.outcome;
    } catch (thrown) {
      const error = asWproxyError(thrown);
      if (!hasCode(error, 'node-gone') || last.type === 'node-gone') {
        failures.push({ step: step ?? 'observe', error });
        return end('stuck');
      }
      finding = { outcome: { type: 'node-gone' }, error };
    }
    const { error, outcome } = finding;
    if (error) failures.push({ step: step ?? 'observe', error, outcome: outcome?.type });
    if (outcome) outcomes.push((last = outcome).type);
    facts = finding.facts ?? facts;
    halt ??= finding.halt;
  }
}
