// Kept apart from state/halts.ts, so that a report need not load the storage code.
import type { Halt } from '../results/types.js';

export const FINISH_ROLLBACK_HINT =
  'Run wproxy rollback to finish it. Outside the maintenance window, add --ignore-window.';

/** A null revision is unknown, so every halt may apply to it. */
export function appliesTo(halt: Halt, revision: string | null): boolean {
  return revision === null || halt.by === 'halt' || halt.revisions.includes(revision);
}

/** The latest halt, unless `wproxy halt` made one: other settings would not get past that one. */
export function leadingHalt(halts: readonly Halt[], revision: string | null): Halt | undefined {
  return (
    halts.find(({ by }) => by === 'halt') ?? halts.findLast((halt) => appliesTo(halt, revision))
  );
}

/** Older versions read the halts only before their first node. Their run ids have 8 digits. */
export function ignoresHalts(identity: string): boolean {
  return /, run [\da-f]{8}\)$/.test(identity);
}

export function haltHint({ by }: Halt): string {
  return by === 'halt'
    ? 'Run wproxy resume to continue the rollout, or wproxy rollback to undo it.'
    : 'Change the desired settings, or fix the cause and run wproxy resume.';
}
