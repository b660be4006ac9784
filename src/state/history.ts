/**
 * Past runs are noted on the lock, which every account that can sync may write. The lock is sent
 * whole at each renewal, so that note stays small: once it is full, its runs move to the archive.
 */
import { isDeepStrictEqual } from 'node:util';
import type {
  HeldLock,
  Lock,
  LockReader,
  NoteChanges,
  Notes,
  NoteWriter,
} from '../kubernetes/types.js';
import { hasCode, messageOf } from '../support/errors.js';
import type { RunRecord } from '../results/history.js';
import { HISTORY_NOTE, historyIn, historyNote } from './history-note.js';

const MAX_RUNS = 200;
const LOCK_BYTES = 16_000;
/** Kubernetes allows an object 256 KiB of annotations. */
const ARCHIVE_BYTES = 250_000;

export type Archive = Pick<Lock, 'read' | 'updateNotes'>;

/** Stores what one run does. */
export class HistoryWriter {
  #archiveFault: string | null = null;

  constructor(private readonly archive: Archive) {}

  get warnings(): string[] {
    if (this.#archiveFault === null) return [];
    return [
      `The history is full and has dropped its oldest entries, because they could not be archived: ${this.#archiveFault}. Apply deploy/rbac.yaml, which lets wproxy create and write the archive.`,
    ];
  }

  /** If the run is already stored, `run.hosts` needs only the hosts that have changed since. */
  async store(lock: NoteWriter, run: RunRecord): Promise<void> {
    const overflow: { runs?: readonly RunRecord[] } = {};
    await lock.updateNotes((notes): NoteChanges => {
      const { runs, archived } = historyIn(notes);
      const note = historyNote({ runs: merge(runs, [run]), archived });
      overflow.runs = note.length > LOCK_BYTES ? runs : undefined;
      return overflow.runs ? {} : { [HISTORY_NOTE]: note };
    });
    const full = overflow.runs;
    if (!full) return;

    // The archive comes first, so that a kill between the two writes loses nothing.
    const moved = await this.#moveToArchive(merge(full, [run]));
    await lock.updateNotes((notes) => {
      const { runs, archived } = historyIn(notes);
      const left = moved
        ? runs.filter((each) => !full.some((old) => isDeepStrictEqual(old, each)))
        : fitted(merge(runs, [run]), LOCK_BYTES);
      return { [HISTORY_NOTE]: historyNote({ runs: left, archived: archived || moved }) };
    });
  }

  async #moveToArchive(news: readonly RunRecord[]): Promise<boolean> {
    if (this.#archiveFault !== null) return false;
    try {
      await this.archive.updateNotes((notes) => {
        const runs = fitted(merge(historyIn(notes).runs, news), ARCHIVE_BYTES);
        return { [HISTORY_NOTE]: historyNote({ runs, archived: false }) };
      });
      return true;
    } catch (error) {
      // An outage passes, and the next write tries again.
      if (hasCode(error, 'api-unavailable', 'api-conflict')) throw error;
      this.#archiveFault = messageOf(error);
      return false;
    }
  }
}

/** Oldest first. Read `notes` from the lock first, so that runs on their way to the archive are not missed. */
export async function readHistory(
  notes: Notes,
  archive: LockReader,
): Promise<{ runs: RunRecord[]; warnings: string[] }> {
  const { runs, archived } = historyIn(notes);
  try {
    const earlier = historyIn((await archive.read()).notes).runs;
    return { runs: merge(earlier, runs), warnings: [] };
  } catch (error) {
    if (!hasCode(error, 'api-forbidden')) throw error;
    const warning = `Earlier runs are in the archive, which cannot be read: ${messageOf(error)}`;
    return { runs: [...runs], warnings: archived ? [warning] : [] };
  }
}

/** Removes every record. Needs permission to read the archive only if runs were moved there. */
export async function eraseHistory(lock: HeldLock, archive: Archive): Promise<void> {
  const erase = (): Record<string, null> => ({ [HISTORY_NOTE]: null });
  const notes = lock.notes();
  const stored = await archive.read().catch((error: unknown) => {
    if (!hasCode(error, 'api-forbidden') || historyIn(notes).archived) throw error;
    return null;
  });
  if (stored && HISTORY_NOTE in stored.notes) await archive.updateNotes(erase);
  if (HISTORY_NOTE in notes) await lock.updateNotes(erase);
}

function merge(earlier: readonly RunRecord[], later: readonly RunRecord[]): RunRecord[] {
  const runs = new Map(earlier.map((run) => [run.id, run]));
  for (const run of later) {
    const both = [...(runs.get(run.id)?.hosts ?? []), ...run.hosts];
    const hosts = new Map(both.map((host) => [host.name, host]));
    runs.set(run.id, { ...run, hosts: [...hosts.values()] });
  }
  return [...runs.values()].slice(-MAX_RUNS);
}

/**
 * Trims the runs to `bytes`. Runs without their hosts get up to half; the newest hosts get the
 * rest.
 */
function fitted(all: readonly RunRecord[], bytes: number): readonly RunRecord[] {
  const fits = (runs: readonly RunRecord[], room: number): boolean =>
    historyNote({ runs, archived: false }).length <= room;
  if (fits(all, bytes)) return all;
  const bare = all.map((run) => ({ ...run, hosts: [] }));
  const runs = all.slice(leastThat((drop) => fits(bare.slice(drop), bytes / 2), all.length - 1));
  const hosts = runs.reduce((sum, run) => sum + run.hosts.length, 0);
  const drop = leastThat((amount) => fits(withoutOldestHosts(runs, amount), bytes), hosts);
  return withoutOldestHosts(runs, drop);
}

function withoutOldestHosts(runs: readonly RunRecord[], amount: number): RunRecord[] {
  let left = amount;
  return runs.map((run) => {
    const hosts = run.hosts.slice(left);
    left = Math.max(0, left - run.hosts.length);
    return { ...run, hosts };
  });
}

/** The smallest amount that passes, or `most` if none below it does. */
function leastThat(passes: (amount: number) => boolean, most: number): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
