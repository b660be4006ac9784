import type { Notes } from '../kubernetes/types.js';
import { haltsIn } from './halts.js';
import { progressOf, turnTimesIn } from './progress.js';
import { restartsIn } from './restarting.js';
import { restartKey } from './resumes.js';
import { rolloutsIn } from './rollouts.js';
import { trialIn } from './trial.js';
import { openTurns } from './turn-record.js';

/** Throws if any note is damaged or too new, so that a run fails before its first write. */
export function checkNotes(notes: Notes): void {
  haltsIn(notes);
  restartsIn(notes);
  rolloutsIn(notes);
  trialIn(notes);
  openTurns([], notes);
  progressOf(notes, []);
  turnTimesIn(notes);
  restartKey(notes, '', '');
}
