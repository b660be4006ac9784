import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { formatDuration } from '../../support/duration.js';
import { hasCode, messageOf, WproxyError } from '../../support/errors.js';
import { retryAfterMs } from '../api-errors.js';
import { WRITE_TIMEOUT_MS, type Api } from '../api.js';
import {
  holderOf,
  isHeldBy,
  notesOf,
  released,
  renewed,
  withNotes,
  type Claim,
  type LeaseRecord,
} from './lease-record.js';
import type { HeldLock, NoteChanges, Notes, ObjectRef } from '../types.js';

/** Fractions of the lease duration. The last third is a margin before another run may take over. */
const RENEW_EVERY = 1 / 6;
const TRUSTED_FOR = 2 / 3;

const RETRY_PAUSE_MS = 200;
const RELEASE_ATTEMPTS = 3;

type Change = (record: LeaseRecord) => LeaseRecord;

/** Keeps a Lease renewed. Each write is conditional on the last one, and they go one at a time. */
export class HeldLease implements HeldLock {
  readonly #lost = new AbortController();
  /** Aborts when the lock is lost or released. */
  readonly #ended = new AbortController();
  readonly #inTurn = pLimit(1);
  #record: LeaseRecord;
  /** After a failed write, the server may hold something other than `#record`. */
  #stale = false;
  /** When the last successful write was sent. No other run can have seen it earlier. */
  #renewedAt: number;
  #lastFault = '';

  constructor(
    private readonly api: Api,
    private readonly ref: Required<ObjectRef>,
    private readonly claim: Claim,
    acquired: { record: LeaseRecord; sentAt: number },
  ) {
    this.#record = acquired.record;
    this.#renewedAt = acquired.sentAt;
    setMaxListeners(0, this.#lost.signal);
    // Both loops reject when `#ended` aborts.
    void Promise.allSettled([this.#keepRenewing(), this.#watchExpiry()]);
  }

  /** Short enough to try again before the lock is given up. */
  static callTimeoutMs({ durationMs }: Claim): number {
    return Math.min(Math.max(durationMs * RENEW_EVERY, 1000), WRITE_TIMEOUT_MS);
  }

  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  confirm(): Promise<void> {
    return this.#inTurn(() => this.#renew());
  }

  notes(): Notes {
    return notesOf(this.#record);
  }

  setNote(key: string, value: string | null): Promise<void> {
    return this.updateNotes(() => ({ [key]: value }));
  }

  updateNotes(change: (notes: Notes) => NoteChanges): Promise<void> {
    return this.#inTurn(() => this.#renew((record) => withNotes(record, change)));
  }

  release(): Promise<void> {
    this.#ended.abort(this.#lossError('it was released'));
    return this.#inTurn(async () => {
      for (let attempt = 1; attempt <= RELEASE_ATTEMPTS; attempt++) {
        try {
          if (await this.#refresh()) await this.#put(released(this.#record));
          return;
        } catch (error) {
          if (!hasCode(error, 'api-conflict', 'api-unavailable')) return;
        }
      }
    });
  }

  async #keepRenewing(): Promise<never> {
    for (;;) {
      await this.api.clock.sleep(this.claim.durationMs * RENEW_EVERY, this.#ended.signal);
      await this.confirm();
    }
  }

  /**
   * Runs separately, so that a renewal that hangs cannot delay noticing that the lock has expired.
   */
  async #watchExpiry(): Promise<never> {
    for (;;) await this.api.clock.sleep(this.#timeLeft(), this.#ended.signal);
  }

  /** Retries until the write succeeds or the lock is lost. */
  async #renew(change?: Change): Promise<void> {
    const { clock } = this.api;
    const { signal } = this.#ended;
    for (;;) {
      this.#timeLeft();
      try {
        if (!(await this.#refresh(signal))) throw this.#lose(this.#successor());
        const sentAt = clock.now();
        await this.#put(renewed(change?.(this.#record) ?? this.#record, clock.date()), signal);
        this.#renewedAt = sentAt;
        this.#lastFault = '';
        this.#timeLeft();
        return;
      } catch (error) {
        signal.throwIfAborted();
        if (this.api.closed) throw this.#lose('the connection was closed');
        if (change && hasCode(error, 'api-error', 'damaged-state', 'newer-format')) throw error;
        if (hasCode(error, 'api-not-found')) throw this.#lose('the Lease was deleted');
        this.#lastFault = `. ${messageOf(error)}`;
        await clock.sleep(Math.max(RETRY_PAUSE_MS, retryAfterMs(error)), signal);
      }
    }
  }

  /** Whether the Lease is still ours, as far as the server has told. */
  async #refresh(signal?: AbortSignal): Promise<boolean> {
    if (this.#stale) {
      const timeoutMs = HeldLease.callTimeoutMs(this.claim);
      this.#record = await this.api.once({ ...this.ref, verb: 'get', timeoutMs, signal });
      this.#stale = false;
    }
    return isHeldBy(this.#record, this.claim);
  }

  async #put(body: LeaseRecord, signal?: AbortSignal): Promise<void> {
    const timeoutMs = HeldLease.callTimeoutMs(this.claim);
    this.#stale = true;
    this.#record = await this.api.once({ ...this.ref, verb: 'update', body, timeoutMs, signal });
    this.#stale = false;
  }

  /** Throws `lock-lost` when no time is left. */
  #timeLeft(): number {
    this.#ended.signal.throwIfAborted();
    const trustedMs = this.claim.durationMs * TRUSTED_FOR;
    const left = this.#renewedAt + trustedMs - this.api.clock.now();
    if (left > 0) return Math.ceil(left);
    throw this.#lose(`it was not renewed for ${formatDuration(trustedMs)}${this.#lastFault}`);
  }

  #successor(): string {
    const holder = holderOf(this.#record);
    return holder ? `${holder.identity} holds it now` : 'someone else released it';
  }

  #lose(cause: string): WproxyError {
    const error = this.#lossError(cause);
    this.#ended.abort(error);
    this.#lost.abort(error);
    return error;
  }

  #lossError(cause: string): WproxyError {
    return new WproxyError(
      'lock-lost',
      `Lost the lock ${this.ref.namespace}/${this.ref.name}: ${cause}`,
      'See `wproxy status`. The next run continues where this one stopped.',
    );
  }
}
