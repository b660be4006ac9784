import type { ClusterNode } from '../kubernetes/types.js';
import type { HostOutcome } from './outcomes.js';
import type { FleetResult, Halt, RunSummary, Step, TurnSummary } from './types.js';

/** Which node's turn this is. */
export interface TurnPosition {
  readonly host: string;
  /** From 1. */
  readonly index: number;
  readonly total: number;
  /** True while the previous values are being put back. */
  readonly restoring: boolean;
  /** Set for a turn with no drain and no restart. */
  readonly inPlace?: true;
}

/** The Node that an event is about, and what is being done to it. */
export interface Subject {
  readonly host: string;
  readonly node: Pick<ClusterNode, 'name' | 'uid'> | null;
  readonly goal: TurnSummary['goal'];
  readonly revision: string;
}

/** What happens during a turn. */
export type TurnNews =
  /** A step begins. It lasts until the next one, or the end of the turn. */
  | { readonly type: 'step'; readonly step: Step }
  /** What the current step is waiting for, or has just seen. */
  | { readonly type: 'step-detail'; readonly detail: string }
  /** The node has failed, and its previous values are about to be written. */
  | { readonly type: 'putting-back'; readonly reason: string }
  | { readonly type: 'restart-requested'; readonly boot: string }
  | {
      readonly type: 'wrote-in-place';
      readonly change: 'values' | 'script-registered' | 'script-removed';
    }
  | {
      readonly type: 'turn-ended';
      readonly ok: boolean;
      readonly text: string;
      readonly outcome: HostOutcome;
    };

/** The one stream that the terminal, the Kubernetes Events, the history and the result all listen to. */
export type ProgressEvent =
  /** Work on the whole fleet, such as "Observing hosts". It lasts until another activity or step. */
  | {
      readonly type: 'activity';
      readonly text: string;
      readonly done?: number;
      readonly total?: number;
    }
  /** There is no `subject` while the host is still being admitted. */
  | (TurnNews & { readonly turn: TurnPosition; readonly subject?: Subject })
  /** What hosts were found to hold and need, by name. It replaces what was known of them. */
  | { readonly type: 'hosts-observed'; readonly hosts: ReadonlyMap<string, HostOutcome> }
  /** What a further check, such as the preflight, adds to that. */
  | { readonly type: 'hosts-checked'; readonly hosts: ReadonlyMap<string, HostOutcome> }
  /** What has become known of the run as a whole. */
  | ({ readonly type: 'planned' } & Pick<FleetResult, 'revision' | 'halted' | 'forecast'>)
  /** The hosts' ledgers mark these variables as secret, whatever the inventory says today. */
  | { readonly type: 'secrets-found'; readonly names: readonly string[] }
  | { readonly type: 'warned'; readonly warnings: readonly string[] }
  | { readonly type: 'rollback-begun' }
  | { readonly type: 'turn-abandoned'; readonly subject: Subject }
  /** There is no `subject` for `wproxy halt`. */
  | { readonly type: 'halted'; readonly subject?: Subject; readonly halt: Halt }
  /** Before the run's first change. A run that changes nothing has neither this event nor the next. */
  | { readonly type: 'run-started'; readonly run: RunSummary }
  | { readonly type: 'run-ended'; readonly run: RunSummary; readonly result: FleetResult }
  /**
   * A message that cannot wait for the result, such as the answer to Ctrl-C. Shown even when quiet.
   */
  | { readonly type: 'notice'; readonly text: string }
  /** One SSH or API call, for `--verbose`. */
  | {
      readonly type: 'remote-call';
      readonly target: string;
      readonly call: string;
      readonly ms: number;
      readonly outcome: string;
    };

const CHANGING_STEPS: readonly Step[] = [
  'shutdown-script',
  'cordon',
  'write',
  'restart',
  'uncordon',
];

/**
 * Whether the event reports a change. Observing a stuck node, as each run does, is not a change.
 */
export function isChange(event: ProgressEvent): event is ProgressEvent & { subject?: Subject } {
  if (event.type === 'step') return CHANGING_STEPS.includes(event.step);
  return event.type === 'rollback-begun' || event.type === 'halted';
}

export type Reporter = (event: ProgressEvent) => void;

export function warn(run: { readonly report: Reporter }, ...warnings: readonly string[]): void {
  if (warnings.length > 0) run.report({ type: 'warned', warnings });
}
