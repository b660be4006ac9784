import type { Inventory } from '../../inventory/types.js';
import type { ClusterNode, ClusterReader, HeldLock } from '../../kubernetes/types.js';
import { revisionIn } from '../../plan/ledger.js';
import { type HostPlan, planHost } from '../../plan/plan.js';
import { isNamed, type Revision, revisionNamed } from '../../plan/revision.js';
import type { TurnNews, TurnPosition } from '../../results/events.js';
import type { Halt, Step } from '../../results/types.js';
import { revisionsOf } from '../../state/halts.js';
import type { TurnRecord } from '../../state/turn-record.js';
import type { TurnStore } from '../../state/turn-store.js';
import type { Clock } from '../../support/clock.js';
import type { WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import type { LockedRun, Member } from '../context.js';
import type { ChangedNodes } from '../gates/changed-nodes.js';
import type { Hooks } from '../gates/hooks.js';
import { backward, forward, type Objective, outdated } from '../objective.js';
import type { Outcome } from './transitions.js';

export interface TurnStart {
  readonly host: Member;
  readonly node: ClusterNode | null;
  readonly record: TurnRecord;
  /** What the gates saw and admitted. Null for a turn taken over from another run. */
  readonly admitted: { readonly facts: HostFacts; readonly objective: Objective } | null;
  readonly place: Pick<TurnPosition, 'index' | 'total'>;
  /** How many other hosts this run has restarted, or is restarting. */
  readonly restarted: number;
  readonly changed?: ChangedNodes;
  readonly onDrained?: () => void;
}

/** What one action works with. It knows nothing of the other hosts, or of the run's result. */
export interface Turn extends Omit<TurnStart, 'place'> {
  readonly run: LockedRun;
  readonly store: TurnStore;
  readonly cluster: ClusterReader | null;
  readonly lock: HeldLock;
  readonly inventory: Inventory;
  readonly clock: Clock;
  readonly hooks?: Hooks;
  /** From the latest observation of the host. Null before the first. */
  readonly facts: HostFacts | null;
  /** How the action before this one ended. */
  readonly last: Outcome;
  /** The latest thing that went wrong. */
  readonly error: WproxyError | null;
  report(news: TurnNews): void;
  begin(step: Step): void;
}

/** What an action brings back: an outcome for the state machine, and the evidence for it. */
export interface Finding {
  readonly outcome?: Outcome;
  readonly error?: WproxyError;
  readonly facts?: HostFacts;
  /** The halt that the action has stored. */
  readonly halt?: Halt;
}

type Aim = Pick<Turn, 'run' | 'record' | 'admitted' | 'facts'>;

/** A record has only the name of its revision. The plan, the ledger or a halt knows the hash. */
export function revisionOfTurn({ run, record, admitted, facts }: Aim): Revision {
  const ledger = facts?.ledger;
  return revisionNamed(
    record.revision,
    admitted?.objective.revision,
    run.wanted?.revision,
    ...(ledger ? [revisionIn(ledger.change), revisionIn(ledger.rollout)] : []),
    ...run.state().halted.flatMap(revisionsOf),
  );
}

export function objectiveOf(turn: Aim): Objective {
  const { run, record, admitted } = turn;
  const revision = revisionOfTurn(turn);
  if (record.goal !== 'sync') return backward(record.goal, revision);
  if (!run.wanted || !isNamed(run.wanted.revision, record.revision)) return outdated(revision);
  return admitted?.objective ?? forward(run, run.wanted, null);
}

export function planFor(turn: Omit<Aim, 'facts'>, facts: HostFacts): HostPlan {
  const target = objectiveOf({ ...turn, facts }).targetFor(facts);
  return planHost(target, facts, turn.run.inventory.rollout);
}
