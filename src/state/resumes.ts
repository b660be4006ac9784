/** When `wproxy resume` last ran for each host. A resume resets the host's restart count. */
import type { Notes, NoteWriter } from '../kubernetes/types.js';
import { HostNotes } from './host-notes.js';

const resumes = new HostNotes('resumes');

/** When a resume last covered the whole cluster. An older wproxy stores only this time. */
export function lastResume(notes: Notes): string {
  return notes.resumed ?? '';
}

/** A host counts its restarts for as long as this stays the same. */
export function restartKey(notes: Notes, host: string, revision: string): string {
  return `${revision}/${lastResume(notes)}${resumes.read(notes, [host]).get(host) ?? ''}`;
}

export function markResumed(
  writer: NoteWriter,
  hosts: readonly string[] | 'all',
  at: Date,
): Promise<void> {
  if (hosts === 'all') return writer.updateNotes(() => ({ resumed: at.toISOString() }));
  const stamps = new Map(hosts.map((host) => [host, `+${at.toISOString()}`]));
  return writer.updateNotes((notes) => resumes.storing(notes, stamps));
}
