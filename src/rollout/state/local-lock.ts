import { mkdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { lock as lockFile } from 'proper-lockfile';
import * as z from 'zod/mini';
import type { HeldLock, Lock, LockHolder, LockState } from '../../kubernetes/types.js';
import type { Clock } from '../../support/clock.js';
import { hasCode, messageOf, WproxyError } from '../../support/errors.js';
import { readText, writeAtomically } from '../../support/files.js';
import { deserialise, serialise } from './stored-state.js';

const POLL_MS = 250;
const RENEW_MS = 1000;

const schema = z.object({
  holder: z.nullable(z.object({ identity: z.string(), since: z.string(), pid: z.number() })),
  notes: z.record(z.string(), z.string()),
});
type Stored = z.infer<typeof schema>;

/**
 * Stands in for the Lease outside Kubernetes. It only keeps out runs that share its folder. As with
 * the Lease, a lock is taken over only after watching it, because the wall clock may have been set.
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
    const silentMs = Math.abs(this.clock.date().getTime() - (renewedAt ?? -Infinity));
    const held = holder && silentMs <= this.durationMs;
    return { holder: held ? { identity: holder.identity, since: holder.since } : null, notes };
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

  /** Waits until the holder renews or lets go. Removes a lock that stays silent for its duration. */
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
      throw error;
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
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      unlock = await lockFile(this.#file, {
        lockfilePath: this.#marker,
        realpath: false,
        stale: Infinity,
        update: RENEW_MS,
        onCompromised,
      });
    } catch (error) {
      if (hasCode(error, 'ELOCKED')) return null;
      throw new WproxyError(
        'lock-unavailable',
        `Cannot keep a lock in ${this.folder}: ${messageOf(error)}`,
        'Set WPROXY_STATE_DIR to a folder that this user can write.',
      );
    }

    const holder = { identity, since: this.clock.date().toISOString(), pid: process.pid };
    let { notes } = await this.#load();
    await this.#store({ holder, notes });
    const confirm = async (): Promise<void> => {
      if ((await this.#load()).holder?.identity !== identity) onCompromised();
      lost.signal.throwIfAborted();
    };
    return {
      lost: lost.signal,
      confirm,
      notes: () => notes,
      setNote: async (key, value) => {
        await confirm();
        const others = Object.entries(notes).filter(([name]) => name !== key);
        notes = Object.fromEntries(value === null ? others : [...others, [key, value]]);
        await this.#store({ holder, notes });
      },
      release: () =>
        confirm()
          .then(() => this.#store({ holder: null, notes }))
          .then(() => unlock())
          .catch(() => undefined),
    };
  }

  async #load(): Promise<Stored> {
    try {
      return deserialise(await readText(this.#file, 'the lock'), schema, this.#file);
    } catch (error) {
      if (hasCode(error, 'file-missing')) return { holder: null, notes: {} };
      throw error;
    }
  }

  #store(state: Stored): Promise<void> {
    return writeAtomically(this.#file, serialise(state));
  }
}
