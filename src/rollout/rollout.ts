import type { HeldLock, LockState } from '../kubernetes/types.js';
import { type Desired, showDesired } from '../plan/desired.js';
import { Audit } from './audit.js';
import type { FleetResult } from './results.js';
import { Deferral, type Run, throwIfStopped } from './run.js';
import { takeLock } from './state/locking.js';
import { Tally } from './tally.js';

/** What the steps of one `sync` or `rollback` share. */
export class Rollout {
  readonly audit: Audit;
  /** Names of the hosts that this run has restarted. */
  readonly restarted = new Set<string>();
  #lock: HeldLock | null = null;

  private constructor(
    readonly run: Run,
    readonly tally: Tally,
  ) {
    this.audit = new Audit(run.cluster);
  }

  /** Runs `steps`, lets go of everything however they end, and returns the result. */
  static conduct(
    command: 'sync' | 'rollback',
    run: Run,
    desired: Desired | null,
    steps: (rollout: Rollout) => Promise<void>,
  ): Promise<FleetResult> {
    const tally = new Tally(command, desired ? showDesired(desired) : {}, run.allHosts);
    const rollout = new Rollout(run, tally);
    return tally.conclude(async () => {
      try {
        // Before anything is observed: a host that another run is restarting only looks broken.
        if ((await run.lock.read()).holder) await rollout.lock();
        await steps(rollout);
      } finally {
        await rollout.#lock?.release();
        tally.warn(...(await rollout.audit.finish()));
      }
    });
  }

  /** Taken at the first call, so that a fleet in sync costs no write at all. */
  async lock(): Promise<HeldLock> {
    this.#lock ??= await takeLock(this.run);
    return this.#lock;
  }

  async notes(): Promise<LockState['notes']> {
    return this.#lock?.notes() ?? (await this.run.lock.read()).notes;
  }

  async confirm(question: string): Promise<void> {
    throwIfStopped(this.run);
    if (!this.run.confirm || (await this.run.confirm(question, this.tally.result()))) return;
    throw new Deferral('declined', 'Not confirmed', 'Answer y, or pass --yes, to go ahead.');
  }
}
