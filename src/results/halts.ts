import { WproxyError } from '../support/errors.js';
import type { Halt } from './types.js';

export const FINISH_ROLLBACK_HINT =
  'Run wproxy rollback to finish it. Outside the maintenance window, add --ignore-window.';

const HINTS = {
  failure:
    'To go back on every node, run wproxy rollback. To go on, change the desired settings, or fix the cause and run wproxy resume.',
  rollback: 'Change the desired settings, or fix the cause and run wproxy resume.',
  halt: 'Run wproxy resume to continue the rollout, or wproxy rollback to undo it.',
};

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

export function haltHint({ by }: Halt): string {
  return HINTS[by ?? 'failure'];
}

export function describeHalt({ host, cause, since, by }: Halt): string {
  return `The rollout was halted ${by ? '' : `at ${host} `}on ${since}: ${cause}`;
}

export function haltError(halt: Halt, more = ''): WproxyError {
  return new WproxyError('halted', describeHalt(halt) + more, haltHint(halt));
}
