import type { Inventory } from '../../inventory/types.js';
import type { ClusterReader, HeldLock } from '../../kubernetes/types.js';
import { type HostPlan, planHost } from '../../plan/plan.js';
import type { Clock } from '../../support/clock.js';
import type { WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import type { TurnNews } from '../../results/events.js';
import type { Hooks } from '../gates/hooks.js';
import type { Objective } from '../objective.js';
import type { Step } from '../../results/types.js';
import type { Member, Verdict } from '../context.js';
import type { TurnRecord } from '../../state/turn-record.js';
import type { TurnStore } from '../../state/turn-store.js';
import type { Outcome } from './transitions.js';

/** All that a turn is given. It knows nothing of the other hosts, or of the run's result. */
export interface NodeContext {
  readonly host: Member;
  readonly store: TurnStore;
  readonly cluster: ClusterReader | null;
  readonly lock: HeldLock;
  readonly inventory: Inventory;
  readonly clock: Clock;
  readonly identity: string;
  readonly stop: AbortSignal;
  readonly hooks?: Hooks;
  objectiveOf(record: TurnRecord): Objective;
  /** Checks the gates again after someone has uncordoned the Node during its turn. */
  mayCordonAgain(): Promise<Verdict>;
  /** The desired revision, if it is not halted, would restart this host and passes its preflight. */
  correctionFor(facts: HostFacts): Promise<string | null>;
  halt(record: TurnRecord, cause: string): Promise<unknown>;
  report(record: TurnRecord, news: TurnNews): void;
}

/** What one action works with. */
export interface Turn extends Omit<NodeContext, 'report'> {
  readonly record: TurnRecord;
  /** From the latest observation of the host. Null before the first. */
  readonly facts: HostFacts | null;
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
}

export function planFor(turn: Turn, facts: HostFacts): HostPlan {
  return planHost(turn.objectiveOf(turn.record).targetFor(facts), facts, turn.inventory.rollout);
}
