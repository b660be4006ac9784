import { randomUUID } from 'node:crypto';
import { hasCode } from '../../support/errors.js';
import type { Api } from '../api.js';
import { HeldLease } from './held-lease.js';
import {
  annotationPatch,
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
    const record = await this.api.retrying(() => this.#get());
    if (!record) return { holder: null, notes: {} };
    const renewal = renewalOf(record, this.api.clock.date());
    return { holder: holderOf(record), ...(renewal && { renewal }), notes: notesOf(record) };
  }

  updateNotes(change: (notes: Notes) => NoteChanges): Promise<void> {
    return this.api.retrying(async () => {
      const current = await this.#get();
      const wanted = withNotes(current ?? this.#blank(), change);
      try {
        await this.#store(current, wanted);
      } catch (error) {
        if (!current || !hasCode(error, 'api-conflict')) throw error;
        // A busy holder writes between every read and write of ours. This gets past it, unless the
        // role lacks `patch` or the same notes have changed.
        const body = annotationPatch(current, wanted);
        await this.api.once({ ...this.#ref, verb: 'patch', body }).catch(() => {
          throw error;
        });
      }
    });
  }

  async acquire(identity: string, options: AcquireOptions): Promise<Acquisition> {
    const claim = { id: randomUUID(), identity, durationMs: this.#durationMs };
    const { signal } = options;
    let deadPulse: string | null = null;
    for (;;) {
      // After a failed write, another run may have won, or only the answer was lost.
      const found = await this.api.retrying(
        async () => {
          const record = await this.#get(signal);
          const taken = record && holderOf(record) && !isHeldBy(record, claim);
          if (taken && pulseOf(record) !== deadPulse) return { taken: record };
          signal.throwIfAborted();
          return { held: await this.#take(record, claim) };
        },
        { signal },
      );
      if (found.held) return { held: found.held };
      const heldBy = await this.#livingHolder(found.taken, options);
      if (heldBy) return { heldBy };
      deadPulse = pulseOf(found.taken);
    }
  }

  /** Waits until the holder renews the Lease, releases it, or is silent for its lease duration. */
  async #livingHolder(
    first: LeaseRecord,
    { signal, onWait }: AcquireOptions,
  ): Promise<LockHolder | null> {
    const { clock } = this.api;
    const storedMs = (first.spec?.leaseDurationSeconds ?? 0) * 1000;
    const expiry = clock.now() + (storedMs || this.#durationMs);
    let holder = holderOf(first);
    if (holder) onWait(holder);
    while (holder && clock.now() < expiry) {
      await clock.sleep(Math.min(POLL_MS, expiry - clock.now()), signal);
      const record = await this.api.retrying(() => this.#get(signal), { signal });
      holder = record && holderOf(record);
      if (record && pulseOf(record) !== pulseOf(first)) return holder;
    }
    return null;
  }

  async #take(current: LeaseRecord | null, claim: Claim): Promise<HeldLock> {
    const { clock } = this.api;
    const sentAt = clock.now();
    const wanted = claimed(current ?? this.#blank(), claim, clock.date());
    const record = await this.#store(current, wanted, HeldLease.callTimeoutMs(claim));
    return new HeldLease(this.api, this.#ref, claim, { record, sentAt });
  }

  #blank(): LeaseRecord {
    const { apiVersion, namespace, name } = this.#ref;
    return { apiVersion, kind: 'Lease', metadata: { name, namespace } };
  }

  /** One attempt, which fails if the Lease is no longer `current`. */
  #store(current: LeaseRecord | null, body: LeaseRecord, timeoutMs?: number): Promise<LeaseRecord> {
    return this.api.once({ ...this.#ref, verb: current ? 'update' : 'create', body, timeoutMs });
  }

  /** One attempt. */
  async #get(signal?: AbortSignal): Promise<LeaseRecord | null> {
    try {
      const record = await this.api.once<LeaseRecord>({ ...this.#ref, verb: 'get', signal });
      checkFormat(record);
      return record;
    } catch (error) {
      if (hasCode(error, 'api-not-found')) return null;
      throw error;
    }
  }
}
