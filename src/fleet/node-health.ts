import type { ClusterNode } from '../kubernetes/types.js';
import { markOn } from '../state/marks.js';
import { TURN_ANNOTATION } from '../state/turn-record.js';

/** For this long after a node's turn, or after it went down, wproxy takes the one for news. */
export const AFTERMATH_MS = 3_600_000;

export function isUnhealthy({ ready, networkUnavailable }: ClusterNode): boolean {
  return !ready || networkUnavailable === true;
}

export interface Ailment {
  readonly message: string;
  readonly hint: string;
  /** Whether it began within an hour of the node's turn. */
  readonly followsTurn: boolean;
}

/** Null for a Node that is healthy, in a turn, or being removed. */
export function ailmentOf(node: ClusterNode | null, now: Date): Ailment | null {
  if (!node || !isUnhealthy(node) || node.leaving || TURN_ANNOTATION in node.annotations) {
    return null;
  }
  const { changedAt = 0, revision } = markOn(node) ?? {};
  const followsTurn = changedAt > 0 && (node.downSince ?? now.getTime()) - changedAt < AFTERMATH_MS;
  const state = `The Node ${node.name} ${node.ready ? 'has the condition NetworkUnavailable' : 'is NotReady'}`;
  return {
    message: followsTurn ? `${state}, soon after it got revision ${revision ?? ''}` : state,
    hint: `Read the kubelet's log.${followsTurn ? ' If the settings are at fault, run wproxy rollback.' : ''}`,
    followsTurn,
  };
}

export function ailmentWarnings(
  places: readonly { readonly node: ClusterNode | null }[],
  now: Date,
): string[] {
  return places
    .flatMap(({ node }) => ailmentOf(node, now) ?? [])
    .map(({ message, hint }) => `${message}. ${hint}`);
}
