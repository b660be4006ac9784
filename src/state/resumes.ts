/** When `wproxy resume` last ran for a host. That resets its count of restarts, and lifts its ledger's halts. */
import type { NoteWriter } from '../kubernetes/types.js';
import { textsIn, withText } from './host-groups.js';
import { idOf, type Place } from './marks.js';
import { type State, updateState } from './notes.js';

export interface Resumes {
  /** The time of the latest resume that covered the host, or the empty string. */
  latest(place: Place): string;
  /** The same for any host. */
  readonly latestOfAll: string;
  /** A host counts its restarts for as long as this stays the same. */
  restartKey(place: Place, hash: string): string;
}

export function resumesIn({ resumes, resumed }: State): Resumes {
  const textOf = textsIn(resumes);
  // `resume` dials no host, so it may have known this one only by its address.
  const own = (place: Place): string =>
    latestOf([textOf(idOf(place)), textOf(idOf({ ...place, node: null }))]);
  return {
    latest: (place) => latestOf([resumed, own(place).slice(1)]),
    latestOfAll: latestOf([resumed, ...resumes.map(({ text }) => text.slice(1))]),
    restartKey: (place, hash) => `${hash}/${resumed}${own(place)}`,
  };
}

export function markResumed(
  writer: NoteWriter,
  places: readonly Place[] | 'all',
  now: Date,
): Promise<void> {
  return updateState(writer, (state) => {
    const { resumes, halted } = state;
    // Later than every earlier resume and halt, even if that came from a machine whose clock is ahead.
    const earlier = [resumesIn(state).latestOfAll, ...halted.map(({ since }) => since)];
    const previous = Date.parse(latestOf(earlier));
    const at = new Date(Math.max(now.getTime(), (previous || 0) + 1)).toISOString();
    if (places === 'all') return { resumed: at };
    return { resumes: withText(resumes, places.map(idOf), `+${at}`) };
  });
}

function latestOf(times: readonly (string | undefined)[]): string {
  return times.reduce<string>((latest, time = '') => (time > latest ? time : latest), '');
}
