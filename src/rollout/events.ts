import type { Step } from './results.js';

/** Which node's turn this is. */
export interface TurnPosition {
  readonly host: string;
  /** From 1. */
  readonly index: number;
  readonly total: number;
  /** True while the previous values are being put back. */
  readonly restoring: boolean;
}

export type ProgressEvent =
  /** Work on the whole fleet, such as "Observing hosts". It lasts until another activity or step. */
  | {
      readonly type: 'activity';
      readonly text: string;
      readonly done?: number;
      readonly total?: number;
    }
  /** A step of a turn begins. It lasts until the next one, or the end of the turn. */
  | { readonly type: 'step'; readonly turn: TurnPosition; readonly step: Step }
  /** What the current step is waiting for, or has just seen. */
  | { readonly type: 'step-detail'; readonly turn: TurnPosition; readonly detail: string }
  | {
      readonly type: 'turn-ended';
      readonly turn: TurnPosition;
      readonly ok: boolean;
      readonly text: string;
    }
  /** News that cannot wait for the result, such as the answer to Ctrl-C. Shown even when quiet. */
  | { readonly type: 'notice'; readonly text: string }
  /** One SSH or API call, for `--verbose`. */
  | {
      readonly type: 'remote-call';
      readonly target: string;
      readonly call: string;
      readonly ms: number;
      readonly outcome: string;
    };

export type Reporter = (event: ProgressEvent) => void;
