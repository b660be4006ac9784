import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { formatDuration } from '../../support/duration.js';
import { hasCode, messageOf, WproxyError } from '../../support/errors.js';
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

/** Others wait for a renewal to see that the holder lives, and the holder learns of a halt by it. */
const LONGEST_RENEWAL_PAUSE_MS = 5000;
/** The holder gives the lock up this long before another run may take it over. */
const LONGEST_MARGIN_MS = 15_000;

type Change = (record: LeaseRecord) => LeaseRecord;

const unchanged: Change = (record) => record;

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
  /** Calls are numbered as they are sent. */
  #lastSent = 0;
  #lastAnswered = 0;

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
    return Math.min(Math.max(durationMs / 6, 1000), WRITE_TIMEOUT_MS);
  }

  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** A read is enough while the renewals are on time. */
  confirm(): Promise<void> {
    // Any call that is sent from now on will do, so the turns of a wave share one.
    const sentBefore = this.#lastSent;
    return this.#inTurn(async () => {
      const isDue = this.api.clock.now() - this.#renewedAt > this.#renewalPauseMs();
      if (this.#lastAnswered > sentBefore) this.#timeLeft();
      else await this.#renew(isDue ? unchanged : null);
    });
  }

  notes(): Notes {
    return notesOf(this.#record);
  }

  updateNotes(change: (notes: Notes) => NoteChanges): Promise<void> {
    return this.#inTurn(() => this.#renew((record) => withNotes(record, change)));
  }

  release(): Promise<void> {
    this.#ended.abort(this.#lossError('it was released'));
    const free = async (): Promise<void> => {
      if (await this.#refresh()) await this.#put(released(this.#record));
    };
    const until = this.#renewedAt + this.claim.durationMs;
    return this.#inTurn(() => this.api.retrying(free, { until }).catch(() => undefined));
  }

  async #keepRenewing(): Promise<never> {
    for (;;) {
      await this.api.clock.sleep(this.#renewalPauseMs(), this.#ended.signal);
      // A refusal may pass too, and `#watchExpiry` sees to one that does not.
      await this.#inTurn(() => this.#renew(unchanged)).catch(() => undefined);
    }
  }

  #renewalPauseMs(): number {
    return Math.min(this.claim.durationMs / 6, LONGEST_RENEWAL_PAUSE_MS);
  }

  /**
   * Runs separately, so that a renewal that hangs cannot delay noticing that the lock has expired.
   */
  async #watchExpiry(): Promise<never> {
    for (;;) await this.api.clock.sleep(this.#timeLeft(), this.#ended.signal);
  }

  /** Tries until the server takes or refuses it, or the lock is lost. With no change, it only reads. */
  async #renew(change: Change | null): Promise<void> {
    const { signal } = this.#ended;
    try {
      await this.api.retrying(() => this.#renewOnce(change), { signal, until: Infinity });
    } catch (error) {
      signal.throwIfAborted();
      if (this.api.closed) throw this.#lose('the connection was closed');
      throw hasCode(error, 'api-not-found') ? this.#lose('the Lease was deleted') : error;
    }
  }

  async #renewOnce(change: Change | null): Promise<void> {
    const { clock } = this.api;
    const { signal } = this.#ended;
    try {
      this.#timeLeft();
      const call = ++this.#lastSent;
      this.#stale ||= change === null;
      if (!(await this.#refresh(signal))) throw this.#lose(this.#successor());
      if (change) {
        const sentAt = clock.now();
        await this.#put(renewed(change(this.#record), clock.date()), signal);
        this.#renewedAt = sentAt;
      }
      this.#lastAnswered = call;
      this.#lastFault = '';
      this.#timeLeft();
    } catch (error) {
      this.#lastFault = `. ${messageOf(error)}`;
      throw error;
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
    const { durationMs } = this.claim;
    const trustedMs = durationMs - Math.min(durationMs / 3, LONGEST_MARGIN_MS);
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
