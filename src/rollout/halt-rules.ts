// What a halt means. It is apart from how halts are stored, because every report loads it.
import type { Halt } from './results.js';

/** With a null revision, which means that it is not known, every halt may apply. */
export function appliesTo(halt: Halt, revision: string | null): boolean {
  return revision === null || halt.by === 'halt' || halt.revisions.includes(revision);
}

export function haltHint({ by }: Halt): string {
  return by === 'halt'
    ? 'Run wproxy resume to go on, or wproxy rollback to go back.'
    : 'Change the desired settings, or mend the cause and run wproxy resume.';
}
