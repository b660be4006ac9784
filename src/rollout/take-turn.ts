/** Connects one turn to the run: what the turn is given, and what its ending means for the result. */
import type { ClusterNode } from '../kubernetes/types.js';
import { planHost } from '../plan/plan.js';
import { revisionOf } from '../plan/revision.js';
import { cleanupWarning } from '../plan/settings/shutdown-script.js';
import { hasCode, WproxyError } from '../support/errors.js';
import type { HostFacts } from '../windows/types.js';
import type { Subject, TurnNews, TurnPosition } from '../results/events.js';
import { assess, valuesBack, verdictOn, willRestart } from '../fleet/assess.js';
import { approvalGate } from './gates/approval.js';
import { fleetGates } from './gates/fleet.js';
import { leftAlone } from '../fleet/node-annotations.js';
import { availabilityGate } from './gates/node.js';
import { forward, objectiveOf } from './objective.js';
import { preflight } from './phases/preflight.js';
import type { Halt } from '../results/types.js';
import type { Rollout } from './rollout.js';
import { Deferral, interrupted, type Member, type Verdict } from './context.js';
import { haltAt, haltError, haltOf } from '../state/halts.js';
import { abandonHint, type TurnRecord } from '../state/turn-record.js';
import { turnStore } from '../state/turn-store.js';
import type { NodeContext } from './turn/context.js';
import { valuesReverted } from './turn/health.js';
import { runTurn, type TurnResult } from './turn/run-turn.js';

export interface TurnStart {
  readonly host: Member;
  readonly node: ClusterNode | null;
  readonly record: TurnRecord;
  /** The facts that the gates checked. Null for a turn taken over from another run. */
  readonly facts: HostFacts | null;
  readonly place: Pick<TurnPosition, 'index' | 'total'>;
  readonly onDrained?: () => void;
}

export interface TurnEnd {
  /** Why the run must start no further turn, or null if it may continue. */
  readonly stop: Verdict;
  /** Whether the node has been given up on for now, and stays cordoned. */
  readonly isStuck?: boolean;
}

/** Runs a turn and records its result. */
export async function takeTurn(rollout: Rollout, start: TurnStart): Promise<TurnEnd> {
  if (start.node) rollout.openNodes.add(start.node.name);
  const began = rollout.run.clock.now();
  const context = await contextOf(rollout, start);
  const haltedBefore = haltAt(context.lock.notes(), start.record);
  const result = await runTurn(context, start.record, start.facts).finally(() =>
    start.host.windows.close(),
  );

  const { record, ending } = result;
  if (ending === 'done' && start.facts) rollout.turnsMs.push(rollout.run.clock.now() - began);
  const cause = causeOf(rollout, start, result);
  const ok = ending === 'done' || cause === null;
  const success = start.facts
    ? 'restarted and verified'
    : 'closed the turn that an earlier run left open';
  if (!ok) rollout.results.fail(start.host, cause.step, cause.error);
  const leftOver =
    ending === 'done' || ending === 'restored' ? recordProof(rollout, start, result) : null;
  // A finished turn can still fail its host, for example if a service overrides a variable.
  const unverified = ending === 'done' ? rollout.results.of(start.host.name)?.error : undefined;
  const failure = ok ? unverified : cause.error;
  context.report(record, { type: 'turn-ended', ok: !failure, text: failure?.message ?? success });

  const halt = haltAt(context.lock.notes(), record);
  const isNew = halt?.since !== haltedBefore?.since;
  const stop = leftOver ?? stopAfter(rollout, { ...result, cause }, halt, isNew);
  return { stop, isStuck: ending === 'stuck' && record.phase === 'stuck' };
}

function stopAfter(
  rollout: Rollout,
  { ending, record, cause, setback }: TurnResult,
  halt: Halt | undefined,
  haltIsNew: boolean,
): Verdict {
  // A halt from an earlier run stops only a sync of the halted revision.
  const { command, desired } = rollout;
  const isDesired = command === 'sync' && desired && revisionOf(desired) === record.revision;
  switch (ending) {
    case 'done':
      return null;
    case 'restored':
      if (halt && isDesired) return haltError(halt);
      rollout.results.warn(
        halt || !cause
          ? `${record.host} was put back, after it had failed with revision ${record.revision}.`
          : `${record.host} was NotReady before its turn and still is. It was put back and is skipped until it is Ready. The rollout is not halted.`,
      );
      return null;
    case 'unchanged':
      // These leave the node as it was, so the others need not wait for it.
      return hasCode(cause?.error, 'drain-blocked', 'drain-timeout', 'drain-failed')
        ? null
        : (cause?.error ?? null);
    case 'deferred':
    case 'stuck':
    case 'lost': {
      const last = (setback ?? cause)?.error ?? null;
      const notPutBack = record.goal === 'restore' && last && last.message !== halt?.cause;
      const more = notPutBack ? `${record.host} was not put back: ${last.message}` : '';
      if (notPutBack) rollout.results.warn(`${more}. ${last.hint}`);
      return halt && (isDesired || haltIsNew) ? haltError(halt, more && `. ${more}`) : last;
    }
  }
}

function calledOff(): Deferral {
  return new Deferral(
    'called-off',
    'Its turn was cancelled before the write, because another node had failed',
    'This node is changed when the rollout continues.',
  );
}

/**
 * Supplies a cause for the endings `deferred` and `stuck`, which may have no error of their own.
 */
function causeOf(
  { run }: Rollout,
  { node }: TurnStart,
  { ending, cause, record }: TurnResult,
): TurnResult['cause'] {
  if (ending === 'deferred') {
    return cause ?? { step: 'drain', error: run.stop.aborted ? interrupted() : calledOff() };
  }
  const silent =
    !cause ||
    (record.phase === 'stuck' && hasCode(cause.error, 'ssh-unreachable', 'host-no-reply'));
  if (ending !== 'stuck' || !silent) return cause;
  const error = new WproxyError(
    'node-stuck',
    `The node has not come back healthy from its restart${node ? ', and stays cordoned' : ''}`,
    `Repair the node and run wproxy again. ${abandonHint(record.host)}`,
  );
  return { step: 'wait', error };
}

/** Returns an error if a rollback left a value that something on the host sets at each boot. */
function recordProof(
  rollout: Rollout,
  { host, node }: TurnStart,
  { record, facts }: TurnResult,
): Verdict {
  const { results, run } = rollout;
  if (facts === null) return null;
  const plan = planHost(
    objectiveOf(rollout, record).targetFor(facts),
    facts,
    run.inventory.rollout,
  );
  const reverted = valuesReverted(plan.changes);
  const cleanup = cleanupWarning(facts.antrea, record.boot);
  if (cleanup !== null) results.warn(`${host.name}: ${cleanup}`);
  results.amend(host, {
    node: node?.name ?? null,
    ...(!results.hasRestarted(host) && { cameBack: true }),
  });

  if (record.goal === 'restore') {
    results.amend(host, { restored: true });
    if (reverted) {
      results.warn(`${host.name} was only partly put back. ${reverted.message}. ${reverted.hint}`);
    }
    return null;
  }
  // A launcher that sets a variable did so before the rollout too, so a rollback is not blamed for it.
  const counted = plan.services.filter(
    ({ differences }) => record.goal === 'sync' || differences.length === 0,
  );
  results.amend(host, { ...verdictOn(counted, 'changed'), services: plan.services, blockers: [] });
  results.amend(host, { pulls: facts.pulls ?? [] });
  if (record.goal === 'rollback') results.amend(host, valuesBack(plan, facts));
  if (reverted) results.fail(host, 'verify', reverted);
  return reverted;
}

async function contextOf(
  rollout: Rollout,
  { host, node, place, onDrained }: TurnStart,
): Promise<NodeContext> {
  const { run, results, desired } = rollout;
  const { cluster, inventory, clock, identity, stop, hooks } = run;
  const lock = await rollout.lock();
  const store = turnStore(cluster, node, lock, rollout.openNodes);
  const subjectOf = ({ goal, revision }: TurnRecord): Subject => ({
    host: host.name,
    node,
    goal,
    revision,
  });

  return {
    ...{ host, store, cluster, lock, inventory, clock, identity, stop, hooks },
    objectiveOf: (record) => objectiveOf(rollout, record),
    halt: (record, cause) => rollout.halt(subjectOf(record), cause),

    report(record: TurnRecord, news: TurnNews) {
      const turn = { ...place, host: host.name, restoring: record.goal === 'restore' };
      if (record.phase !== 'draining') onDrained?.();
      rollout.emit({ ...news, turn, subject: subjectOf(record) });
    },

    async mayCordonAgain() {
      const now = await store.node();
      const nodes = (await rollout.nodes()).map((each) => (each.name === now?.name ? now : each));
      const bar = leftAlone(now, inventory.cluster);
      if (bar) {
        return new Deferral(bar.code, `${host.name}: ${bar.message}`, abandonHint(host.name));
      }
      const restarted = results.restarted - Number(results.hasRestarted(host));
      return (
        fleetGates(run, { nodes, turns: [], restarted, next: now }) ??
        (now && availabilityGate(now, nodes, inventory.rollout.minAvailable))
      );
    },

    async correctionFor(facts) {
      if (rollout.command !== 'sync' || !desired) return null;
      if (haltOf(lock.notes(), revisionOf(desired))) return null;
      const objective = forward(rollout, desired);
      if (approvalGate(run, objective.revision)) return null;
      const assessed = assess({ host, facts, node }, objective.targetFor(facts), inventory);
      if (!willRestart(assessed)) return null;
      return (await preflight(run, [assessed], desired, results)).size === 0
        ? objective.revision
        : null;
    },
  };
}
