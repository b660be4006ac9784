import { mkdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { lock as lockFile, type LockOptions } from 'proper-lockfile';
import * as z from 'zod/mini';
import type {
  HeldLock,
  Lock,
  LockHolder,
  LockState,
  NoteChanges,
  Notes,
} from '../kubernetes/types.js';
import type { Clock } from '../support/clock.js';
import { hasCode, messageOf, remedyFor, WproxyError } from '../support/errors.js';
import { readText, writeAtomically } from '../support/files.js';
import { deserialise, serialise } from './format.js';

const VERSION = 2;
const POLL_MS = 250;
const RENEW_MS = 1000;
const WRITE_LOCK = { stale: 2000, retries: { retries: 100, factor: 1, minTimeout: 50 } };

const schema = z.object({
  holder: z.nullable(z.object({ identity: z.string(), since: z.string(), pid: z.number() })),
  notes: z.record(z.string(), z.string()),
});
type Stored = z.infer<typeof schema>;

/**
 * Replaces the Lease outside Kubernetes. It excludes only runs that share its folder. A lock is
 * taken over only after watching it for its duration, because the wall clock may have been changed.
 */
export class LocalLock implements Lock {
  readonly #file: string;
  /** Exists while the lock is held. Each renewal sets its time of modification. */
  readonly #marker: string;

  constructor(
    private readonly folder: string,
    private readonly durationMs: number,
    private readonly clock: Clock,
  ) {
    this.#file = join(folder, 'state.json');
    this.#marker = `${this.#file}.lock`;
  }

  async read(): Promise<LockState> {
    const { holder, notes } = await this.#load();
    const renewedAt = await this.#renewedAt();
    if (holder === null || renewedAt === null) return { holder: null, notes };
    const lapsed = Math.abs(this.clock.date().getTime() - renewedAt) > this.durationMs;
    const renewal = { renewed: new Date(renewedAt).toISOString(), lapsed };
    return { holder: { identity: holder.identity, since: holder.since }, renewal, notes };
  }

  async updateNotes(change: (notes: Notes) => NoteChanges): Promise<void> {
    await this.#update((state) => withNotes(state, change));
  }

  async acquire(
    identity: string,
    { signal, onWait }: Parameters<Lock['acquire']>[1],
  ): Promise<{ held: HeldLock } | { heldBy: LockHolder }> {
    for (;;) {
      const held = await this.#tryLock(identity);
      if (held) return { held };
      onWait(await this.#holder());
      if (await this.#isRenewed(signal)) return { heldBy: await this.#holder() };
    }
  }

  /** Waits until the holder renews or releases. Removes a lock that is not renewed in time. */
  async #isRenewed(signal: AbortSignal): Promise<boolean> {
    const first = await this.#renewedAt();
    const expiry = this.clock.now() + this.durationMs;
    while (this.clock.now() < expiry) {
      await this.clock.sleep(POLL_MS, signal);
      const latest = await this.#renewedAt();
      if (latest === null) return false;
      if (latest !== first) return true;
    }
    await rm(this.#marker, { recursive: true, force: true });
    return false;
  }

  /** By the wall clock. Null while nobody holds the lock. */
  async #renewedAt(): Promise<number | null> {
    try {
      return (await stat(this.#marker)).mtimeMs;
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return null;
      throw this.#unavailable(error);
    }
  }

  async #holder(): Promise<LockHolder> {
    const { holder } = await this.#load();
    return { identity: holder?.identity ?? 'unknown', since: holder?.since ?? 'unknown' };
  }

  async #tryLock(identity: string): Promise<HeldLock | null> {
    const lost = new AbortController();
    const onCompromised = (): void =>
      lost.abort(new WproxyError('lock-lost', 'This run has lost the lock', 'Run wproxy again.'));
    let unlock: () => Promise<void>;
    try {
      unlock = await this.#lockFile({
        lockfilePath: this.#marker,
        // The library goes by the wall clock: set back, it would keep a dead run's lock for as long.
        stale: Infinity,
        update: RENEW_MS,
        onCompromised,
      });
    } catch (error) {
      if (hasCode(error, 'ELOCKED')) return null;
      throw error;
    }

    const holder = { identity, since: this.clock.date().toISOString(), pid: process.pid };
    let { notes } = await this.#update((state) => ({ ...state, holder }));
    const ours = (state: Stored): Stored => {
      if (state.holder?.identity !== identity) onCompromised();
      lost.signal.throwIfAborted();
      return state;
    };
    const updateNotes: HeldLock['updateNotes'] = async (change) => {
      ({ notes } = await this.#update((state) => withNotes(ours(state), change)));
    };
    return {
      lost: lost.signal,
      confirm: async () => void ({ notes } = ours(await this.#load())),
      notes: () => notes,
      updateNotes,
      release: () =>
        this.#update((state) => ({ ...ours(state), holder: null }))
          .then(() => unlock())
          .catch(() => undefined),
    };
  }

  /** `wproxy halt` writes while another run holds the lock, so each write has a short lock of its own. */
  async #update(change: (state: Stored) => Stored): Promise<Stored> {
    const unlock = await this.#lockFile({ lockfilePath: `${this.#file}.write`, ...WRITE_LOCK });
    try {
      const state = change(await this.#load());
      await writeAtomically(this.#file, serialise(state, VERSION));
      return state;
    } finally {
      await unlock();
    }
  }

  async #lockFile(options: LockOptions & { lockfilePath: string }): Promise<() => Promise<void>> {
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      return await lockFile(options.lockfilePath, { ...options, realpath: false });
    } catch (error) {
      if (hasCode(error, 'ELOCKED') && options.retries === undefined) throw error;
      throw this.#unavailable(error);
    }
  }

  #unavailable(error: unknown): WproxyError {
    return new WproxyError(
      'lock-unavailable',
      `Cannot keep a lock in ${this.folder}: ${messageOf(error)}`,
      remedyFor(error) ??
        'Set HOME, or else WPROXY_STATE_DIR, to a folder that this user can write.',
    );
  }

  async #load(): Promise<Stored> {
    try {
      return deserialise(await readText(this.#file, 'the lock'), schema, this.#file, VERSION);
    } catch (error) {
      if (hasCode(error, 'file-missing')) return { holder: null, notes: {} };
      throw error;
    }
  }
}

function withNotes({ holder, notes }: Stored, change: (notes: Notes) => NoteChanges): Stored {
  const entries = Object.entries({ ...notes, ...change(notes) });
  const kept = entries.filter((entry): entry is [string, string] => entry[1] !== null);
  return { holder, notes: Object.fromEntries(kept) };
}
