import type { HeldLock, Notes } from '../kubernetes/types.js';
import { type Desired, showDesired } from '../plan/desired.js';
import { revisionOf } from '../plan/revision.js';
import type { ProgressEvent, Subject } from './events.js';
import type { Observed } from './fleet/assess.js';
import { NodeEvents } from './node-events.js';
import { ResultBuilder } from './result-builder.js';
import type { FleetResult, Halt, Progress, Status } from './results.js';
import { Deferral, type Run, throwIfStopped } from './run.js';
import { checkNotes } from './state/check-notes.js';
import { addHalt, haltOf } from './state/halts.js';
import { takeLock } from './state/locking.js';
import { type HostProgress, noteProgress } from './state/progress.js';
import { type InventoryMarks, marksOf, noteRollout } from './state/rollouts.js';

const PROGRESS: Readonly<Record<Status, HostProgress>> = {
  'in-sync': 'done',
  changed: 'done',
  drift: 'toDo',
  deferred: 'toDo',
  failed: 'failed',
};

/** What the phases of one `sync` or `rollback` share: the lock, the events and the result. */
export class Rollout {
  readonly results: ResultBuilder;
  marks: InventoryMarks;
  readonly #nodeEvents: NodeEvents;
  #lock: HeldLock | null = null;
  #heading: Pick<Progress, 'goal' | 'revision'> | null = null;

  private constructor(
    command: 'sync' | 'rollback',
    readonly run: Run,
    /** Null when a rollback cannot read the source. */
    readonly desired: Desired | null,
  ) {
    this.results = new ResultBuilder(
      { command, desired: desired ? showDesired(desired) : {} },
      run,
    );
    this.marks = marksOf(run.allHosts, []);
    this.#nodeEvents = new NodeEvents(
      run.cluster,
      run.identity + (run.ignoreWindow ? ', with --ignore-window' : ''),
    );
  }

  /** Runs `phases`, lets go of everything however they end, and returns the result. */
  static conduct(
    command: 'sync' | 'rollback',
    run: Run,
    desired: Desired | null,
    phases: (rollout: Rollout) => Promise<void>,
  ): Promise<FleetResult> {
    const rollout = new Rollout(command, run, desired);
    return rollout.results.conclude(async () => {
      try {
        const { holder, notes } = await run.lock.read();
        checkNotes(notes);
        // Before anything is observed: a host that another run is restarting only looks broken.
        if (holder) await rollout.lock();
        await phases(rollout);
      } finally {
        await rollout.#close();
      }
    });
  }

  emit(event: ProgressEvent): void {
    this.run.report(event);
    this.results.hear(event);
    this.#nodeEvents.hear(event);
  }

  /** Taken at the first call, so that a fleet in sync costs no write at all. */
  async lock(): Promise<HeldLock> {
    this.#lock ??= await takeLock(this.run);
    return this.#lock;
  }

  async notes(): Promise<Notes> {
    return this.#lock?.notes() ?? (await this.run.lock.read()).notes;
  }

  async confirm(question: string): Promise<void> {
    throwIfStopped(this.run);
    if (!this.run.confirm || (await this.run.confirm(question, this.results.result()))) return;
    throw new Deferral('declined', 'Not confirmed', 'Answer y, or pass --yes, to go ahead.');
  }

  saw(hosts: readonly Observed[]): void {
    this.marks = marksOf(this.run.allHosts, hosts);
  }

  async noteRollout(revision: string): Promise<string> {
    return noteRollout(await this.lock(), this.marks, revision, this.run.clock.date());
  }

  /** From now on the lock's note of progress is about this. */
  track(goal: Progress['goal'], revision: string): void {
    this.#heading = { goal, revision };
  }

  /** Also brings the notes up to date, and with them any halt that has arrived. */
  async noteProgress(): Promise<void> {
    if (!this.#lock || !this.#heading) return;
    const states = this.run.allHosts.flatMap(({ name }) => {
      const status = this.results.of(name)?.status;
      return status ? [[name, PROGRESS[status]] as const] : [];
    });
    await noteProgress(this.#lock, this.#heading, new Map(states));
  }

  async halt(subject: Subject, cause: string): Promise<Halt> {
    const { host, node, revision } = subject;
    const since = this.run.clock.date().toISOString();
    const at = { host, ...(node && { node: node.name }) };
    const halt = await addHalt(await this.lock(), { revisions: [revision], ...at, cause, since });
    this.emit({ type: 'halted', subject, halt });
    return halt;
  }

  async #close(): Promise<void> {
    // Only a lost lock fails this, and the run has said so already.
    await this.noteProgress().catch(() => undefined);
    if (this.#lock && this.desired) {
      this.results.halted = haltOf(this.#lock.notes(), revisionOf(this.desired)) !== undefined;
    }
    await this.#lock?.release();
    this.results.warn(...(await this.#nodeEvents.finish()));
  }
}
