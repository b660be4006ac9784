import { randomUUID } from 'node:crypto';
import { hasCode } from '../../support/errors.js';
import { retryAfterMs } from '../api-errors.js';
import type { Api } from '../api.js';
import { HeldLease } from './held-lease.js';
import {
  checkFormat,
  claimed,
  holderOf,
  isHeldBy,
  notesOf,
  pulseOf,
  renewalOf,
  withNotes,
  type Claim,
  type LeaseRecord,
} from './lease-record.js';
import type {
  HeldLock,
  Lock,
  LockHolder,
  LockState,
  NoteChanges,
  Notes,
  ObjectRef,
} from '../types.js';

const POLL_MS = 500;
const MAX_ATTEMPTS = 8;

type AcquireOptions = Parameters<Lock['acquire']>[1];
type Acquisition = { held: HeldLock } | { heldBy: LockHolder };

/** The cluster-wide lock. A takeover never depends on comparing two machines' clocks. */
export class LeaseLock implements Lock {
  readonly #ref: Required<ObjectRef>;
  readonly #durationMs: number;

  constructor(
    private readonly api: Api,
    { namespace, name, durationMs }: { namespace: string; name: string; durationMs: number },
  ) {
    this.#ref = { apiVersion: 'coordination.k8s.io/v1', resource: 'leases', namespace, name };
    this.#durationMs = durationMs;
  }

  async read(): Promise<LockState> {
    const record = await this.#get();
    if (!record) return { holder: null, notes: {} };
    const renewal = renewalOf(record, this.api.clock.date());
    return { holder: holderOf(record), ...(renewal && { renewal }), notes: notesOf(record) };
  }

  async updateNotes(change: (notes: Notes) => NoteChanges): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      const current = await this.#get();
      try {
        await this.#store(current, (record) => withNotes(record, change));
        return;
      } catch (error) {
        if (!hasCode(error, 'api-conflict', 'api-unavailable') || attempt === MAX_ATTEMPTS) {
          throw error;
        }
        if (!hasCode(error, 'api-conflict')) await this.api.clock.sleep(POLL_MS);
      }
    }
  }

  async acquire(identity: string, options: AcquireOptions): Promise<Acquisition> {
    const claim = { id: randomUUID(), identity, durationMs: this.#durationMs };
    let deadPulse: string | null = null;
    for (let attempt = 1; ; attempt++) {
      let record = await this.#get(options.signal);
      if (record && !isHeldBy(record, claim) && pulseOf(record) !== deadPulse) {
        const watched = await this.#watch(record, options);
        if ('heldBy' in watched) return watched;
        record = watched.free;
        deadPulse = record && pulseOf(record);
      }
      options.signal.throwIfAborted();
      try {
        return { held: await this.#take(record, claim) };
      } catch (error) {
        // Another run may have won, or our write succeeded but its answer was lost. Read again.
        const passing = hasCode(error, 'api-conflict', 'api-unavailable');
        if (!passing || attempt === MAX_ATTEMPTS) throw error;
        const pause = Math.min(Math.max(POLL_MS, retryAfterMs(error)), this.#durationMs);
        if (!hasCode(error, 'api-conflict')) await this.api.clock.sleep(pause, options.signal);
      }
    }
  }

  /** Waits until the holder renews the Lease, releases it, or is silent for its lease duration. */
  async #watch(
    first: LeaseRecord,
    { signal, onWait }: AcquireOptions,
  ): Promise<{ heldBy: LockHolder } | { free: LeaseRecord | null }> {
    const firstHolder = holderOf(first);
    if (!firstHolder) return { free: first };
    onWait(firstHolder);
    const { clock } = this.api;
    const storedMs = (first.spec?.leaseDurationSeconds ?? 0) * 1000;
    const expiry = clock.now() + (storedMs || this.#durationMs);
    let record: LeaseRecord | null = first;
    while (clock.now() < expiry) {
      await clock.sleep(Math.min(POLL_MS, expiry - clock.now()), signal);
      record = await this.#get(signal);
      const holder = record && holderOf(record);
      if (!record || !holder) break;
      if (pulseOf(record) !== pulseOf(first)) return { heldBy: holder };
    }
    return { free: record };
  }

  async #take(current: LeaseRecord | null, claim: Claim): Promise<HeldLock> {
    const { clock } = this.api;
    const sentAt = clock.now();
    const take = (base: LeaseRecord): LeaseRecord => claimed(base, claim, clock.date());
    const record = await this.#store(current, take, HeldLease.callTimeoutMs(claim));
    return new HeldLease(this.api, this.#ref, claim, { record, sentAt });
  }

  /** One attempt, which fails if the Lease is no longer `current`. */
  #store(
    current: LeaseRecord | null,
    change: (record: LeaseRecord) => LeaseRecord,
    timeoutMs?: number,
  ): Promise<LeaseRecord> {
    const { apiVersion, namespace, name } = this.#ref;
    return this.api.once<LeaseRecord>({
      ...this.#ref,
      verb: current ? 'update' : 'create',
      body: change(current ?? { apiVersion, kind: 'Lease', metadata: { name, namespace } }),
      timeoutMs,
    });
  }

  async #get(signal?: AbortSignal): Promise<LeaseRecord | null> {
    const record = await this.api.find<LeaseRecord>({ ...this.#ref, verb: 'get', signal });
    if (record) checkFormat(record);
    return record;
  }
}
