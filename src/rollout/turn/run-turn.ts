import { isDeepStrictEqual } from 'node:util';
import { asWproxyError, hasCode, type WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import type { Step } from '../../results/types.js';
import { haltAt, hasFailed } from '../../state/halts.js';
import type { TurnRecord } from '../../state/turn-record.js';
import { ACTIONS } from './actions.js';
import type { Finding, NodeContext, Turn } from './context.js';
import { type Ending, nextAction, type Outcome } from './transitions.js';

export interface Failure {
  readonly step: Step;
  readonly error: WproxyError;
}

export interface TurnResult {
  readonly ending: Ending;
  readonly record: TurnRecord;
  /** Why the turn did not go as planned. If the ending is `done`, the turn recovered from this. */
  readonly cause: Failure | null;
  /** What went wrong afterwards, while the node was being put back. */
  readonly setback: Failure | null;
  /** The last observation of the host. After `done` and `restored`, these facts were verified. */
  readonly facts: HostFacts | null;
}

/**
 * Loops: decide the next action, store the record, run the action. `admitted` is null for a turn
 * taken over from another run. Never throws: an unexpected error leaves the turn open for the next
 * run.
 */
export async function runTurn(
  node: NodeContext,
  first: TurnRecord,
  admitted: HostFacts | null,
): Promise<TurnResult> {
  const outcomes: Outcome['type'][] = [];
  const failures: (Failure & { passing: boolean })[] = [];
  let last: Outcome = { type: admitted ? 'admitted' : 'taken-over' };
  let [record, facts, released] = [first, admitted, false];
  let step: Step | null = null;

  const begin = (next: Step): void => {
    if (next !== step) node.report(record, { type: 'step', step: next });
    step = next;
  };
  const fail = (error: WproxyError, outcome?: Outcome): void => {
    const passing = outcome?.type === 'no-answer' || outcome?.type === 'uncordoned';
    failures.push({ step: step ?? 'observe', error, passing });
  };
  const end = (ending: Ending): TurnResult => {
    const cause = failures.find(({ passing }) => !passing) ?? failures[0] ?? null;
    const latest = failures.at(-1) ?? null;
    return { ending, record, facts, cause, setback: latest === cause ? null : latest };
  };

  for (;;) {
    let finding: Finding;
    try {
      const decision = nextAction(record, {
        last,
        times: outcomes.filter((type) => type === last.type).length,
        identity: node.identity,
        halted: haltAt(node.lock.notes(), record) !== undefined,
        released,
        stopRequested:
          node.stop.aborted ||
          (record.goal === 'sync' && hasFailed(node.lock.notes(), record.revision)),
      });
      if (!isDeepStrictEqual(decision.record, record)) {
        await node.store.save(record.owner, decision.record);
        record = decision.record;
      }
      if ('ending' in decision) return end(decision.ending);

      const error = failures.at(-1)?.error ?? null;
      const report: Turn['report'] = (news) => node.report(record, news);
      finding = await ACTIONS[decision.action]({ ...node, record, facts, error, report, begin });
      released ||= decision.action === 'release';
    } catch (thrown) {
      const error = asWproxyError(thrown);
      if (!hasCode(error, 'node-gone') || last.type === 'node-gone') {
        fail(error);
        return end('stuck');
      }
      finding = { outcome: { type: 'node-gone' }, error };
    }
    if (finding.error) fail(finding.error, finding.outcome);
    if (finding.outcome) outcomes.push((last = finding.outcome).type);
    facts = finding.facts ?? facts;
  }
}
