import type { ClusterNode, HeldLock, Notes } from '../kubernetes/types.js';
import type { Desired } from '../plan/desired.js';
import { revisionOf } from '../plan/revision.js';
import { isChange, type ProgressEvent, type Subject } from '../results/events.js';
import type { Observed } from '../fleet/assess.js';
import { Recorder } from '../history/recorder.js';
import { newSummary } from '../history/summary.js';
import { NodeEvents } from '../notify/node-events.js';
import { ResultBuilder } from './result-builder.js';
import type { FleetResult, Halt, Progress, RunSummary, Status } from '../results/types.js';
import { declined, type Run, throwIfStopped } from './context.js';
import { checkNotes } from '../state/check-notes.js';
import { addHalt, haltOf } from '../state/halts.js';
import { takeLock } from '../state/locking.js';
import { type HostProgress, noteProgress } from '../state/progress.js';
import { type InventoryMarks, marksOf, noteRollout } from '../state/rollouts.js';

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
  /** The Nodes whose turns this run holds open, stuck ones included. */
  readonly openNodes = new Set<string>();
  /** Durations of the successful turns since the progress was last stored. */
  readonly turnsMs: number[] = [];
  readonly #ended = new AbortController();
  readonly #nodeEvents: NodeEvents;
  readonly #recorder: Recorder;
  #summary: RunSummary;
  #hasStarted = false;
  #lock: HeldLock | null = null;
  #heading: Pick<Progress, 'goal' | 'revision'> | null = null;

  private constructor(
    readonly command: 'sync' | 'rollback',
    readonly run: Run,
    /** Null when a rollback cannot read the source. */
    readonly desired: Desired | null,
  ) {
    this.results = new ResultBuilder({ command, desired }, run);
    this.marks = marksOf(run.allHosts, []);
    this.#nodeEvents = new NodeEvents(run);
    this.#recorder = new Recorder(run, this.results, () => this.lock());
    this.#summary = newSummary(run, command, this.results.revision);
  }

  /** Runs `phases` and returns the result. Releases the lock even if they fail. */
  static async conduct(
    command: 'sync' | 'rollback',
    run: Run,
    desired: Desired | null,
    phases: (rollout: Rollout, notesAtStart: Notes) => Promise<void>,
  ): Promise<FleetResult> {
    const rollout = new Rollout(command, run, desired);
    const result = await rollout.results.conclude(async () => {
      const { holder, notes } = await run.lock.read();
      checkNotes(notes);
      // Check the lock first: a host that another run is restarting would look broken.
      if (holder) await rollout.lock();
      await phases(rollout, notes);
    });
    return rollout.#close(result);
  }

  emit(event: ProgressEvent): void {
    if (isChange(event)) this.start(event.subject?.revision);
    this.run.report(event);
    this.results.hear(event);
    this.#nodeEvents.hear(event);
    this.#recorder.hear(event);
  }

  /** Emits `run-started` once, before the first change. An open turn passes its own revision. */
  start(revision = this.results.revision): void {
    if (this.#hasStarted) return;
    this.#hasStarted = true;
    this.#summary = { ...this.#summary, revision };
    this.emit({ type: 'run-started', run: this.#summary });
  }

  /** Taken at the first call, so that a fleet in sync costs no write at all. */
  async lock(): Promise<HeldLock> {
    this.#lock ??= await takeLock(this.run);
    return this.#lock;
  }

  async notes(): Promise<Notes> {
    return this.#lock?.notes() ?? (await this.run.lock.read()).notes;
  }

  /** The Windows Nodes as they are now. One whose turn has begun counts as cordoned at once. */
  async nodes(): Promise<ClusterNode[]> {
    const nodes = (await this.run.cluster?.watchedNodes(this.#ended.signal)) ?? [];
    return nodes.map((node) =>
      this.openNodes.has(node.name) ? { ...node, unschedulable: true } : node,
    );
  }

  async confirm(question: string): Promise<void> {
    throwIfStopped(this.run);
    if (!this.run.confirm || (await this.run.confirm(question, this.results.result()))) return;
    throw declined();
  }

  saw(hosts: readonly Observed[]): void {
    this.marks = marksOf(this.run.allHosts, hosts);
  }

  async noteRollout(revision: string): Promise<string> {
    return noteRollout(await this.lock(), this.marks, revision, this.run.clock.date());
  }

  /** Sets the goal and revision that `noteProgress` stores. */
  track(goal: Progress['goal'], revision: string): void {
    this.#heading = { goal, revision };
  }

  /** Also refreshes the lock's notes, so the run sees any new halt. */
  async noteProgress({ isLast } = { isLast: false }): Promise<void> {
    if (!this.#lock || !this.#heading) return;
    const states = this.run.allHosts.flatMap(({ name }) => {
      const status = this.results.of(name)?.status;
      return status ? [[name, PROGRESS[status]] as const] : [];
    });
    await noteProgress(this.#lock, {
      ...this.#heading,
      states: new Map(states),
      turnsMs: this.turnsMs.splice(0),
      isLast,
    });
  }

  async halt(subject: Subject, cause: string): Promise<Halt> {
    const { host, node, revision } = subject;
    const since = this.run.clock.date().toISOString();
    const at = { host, ...(node && { node: node.name }) };
    const halt = await addHalt(await this.lock(), { revisions: [revision], ...at, cause, since });
    this.emit({ type: 'halted', subject, halt });
    return halt;
  }

  async #close(result: FleetResult): Promise<FleetResult> {
    this.#ended.abort();
    // A run that only finished an open turn keeps the revision of that turn.
    const revision =
      this.#hasStarted && !this.#heading ? this.#summary.revision : this.results.revision;
    const endedAt = this.run.clock.date().toISOString();
    const run = { ...this.#summary, endedAt, revision, result: result.result };
    if (this.#hasStarted) this.emit({ type: 'run-ended', run, result });
    this.results.warn(...(await this.#recorder.finish()));
    // This fails only if the lock was lost, which the run has already reported.
    await this.noteProgress({ isLast: true }).catch(() => undefined);
    await this.#lock?.release();
    if (this.#lock && this.desired) {
      this.results.halted = haltOf(this.#lock.notes(), revisionOf(this.desired)) !== undefined;
    }
    this.results.warn(...(await this.#nodeEvents.finish()));
    const { error, deferred } = result;
    return {
      ...this.results.result({ ...(error && { error }), ...(deferred && { deferred }) }),
      run,
    };
  }
}
