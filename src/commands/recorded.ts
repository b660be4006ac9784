import { Recorder } from '../history/recorder.js';
import { newSummary } from '../history/summary.js';
import type { HeldLock } from '../kubernetes/types.js';
import { NodeEvents } from '../notify/node-events.js';
import type { Desired } from '../plan/desired.js';
import { revisionOf } from '../plan/revision.js';
import { isChange, type ProgressEvent } from '../results/events.js';
import { type Ending, endingOf, ResultFold } from '../results/fold.js';
import type { FleetResult, RunSummary } from '../results/types.js';
import type { LockedRun, RolloutRun, Run } from '../rollout/context.js';
import { type Destinations, findDestinations } from '../rollout/preflight/destinations.js';
import { haltOf } from '../state/halts.js';
import { withLock } from '../state/locking.js';
import { stateIn } from '../state/notes.js';
import { declined, throwIfStopped } from '../support/verdicts.js';

interface Task extends Pick<RolloutRun, 'command' | 'readDesired'> {
  readonly desired: Desired | null;
}

/** Runs the phases of a command that changes hosts. The result, the Events and the history hear them. */
export async function recorded(
  given: Run,
  task: Task,
  phases: (run: RolloutRun) => Promise<void>,
): Promise<FleetResult> {
  const subscribers = new Subscribers(given, task);
  const ended = new AbortController();
  const ending = await endingOf(begin(given, task, subscribers, ended.signal).then(phases));
  ended.abort();
  return subscribers.close(ending);
}

async function begin(
  given: Run,
  { command, desired, readDesired }: Task,
  subscribers: Subscribers,
  ended: AbortSignal,
): Promise<RolloutRun> {
  const wanted = desired && { desired, revision: await revisionOf(desired, given.revisionKey) };
  subscribers.report({ type: 'planned', revision: wanted?.revision.name });
  const { holder, notes } = await given.lock.read();

  const run: RolloutRun = {
    ...given,
    command,
    wanted,
    readDesired,
    stateAtStart: stateIn(notes),
    report: subscribers.report,
    async ask(question) {
      throwIfStopped(given);
      if (given.confirm && !(await given.confirm(question, subscribers.preview()))) {
        throw declined();
      }
    },
    withLock: (work) =>
      withLock(run, async (held) => {
        let destinations: Promise<Destinations> | undefined;
        const locked: LockedRun = {
          ...run,
          held,
          state: () => stateIn(held.notes()),
          nodes: async (view) =>
            (await (view ? run.cluster?.freshNodes(ended) : run.cluster?.watchedNodes(ended))) ??
            [],
          destinations: () => (destinations ??= findDestinations(run, desired)),
          withLock: (inner) => inner(locked),
        };
        try {
          return await subscribers.writingThrough(held, () => work(locked));
        } finally {
          if (wanted) {
            run.report({ type: 'planned', halted: !!haltOf(locked.state(), wanted.revision) });
          }
        }
      }),
  };
  // A host that another run is restarting would look broken, so first see whether that run is alive.
  if (holder) await run.withLock(() => Promise.resolve());
  return run;
}

/** Passes each event on, and adds `run-started` before the first change and `run-ended` after the last. */
class Subscribers {
  readonly #fold: ResultFold;
  readonly #recorder: Recorder;
  readonly #nodeEvents: NodeEvents;
  #summary: RunSummary;
  #hasStarted = false;
  #held: HeldLock | null = null;

  constructor(
    private readonly run: Run,
    { command, desired }: Task,
  ) {
    this.#fold = new ResultFold({ command, desired }, run);
    this.#recorder = new Recorder(run, {
      updateNotes: (change) => (this.#held ?? run.lock).updateNotes(change),
    });
    this.#nodeEvents = new NodeEvents(run);
    this.#summary = newSummary(run, command, null);
  }

  readonly report = (event: ProgressEvent): void => {
    // A run that only finishes an open turn has the revision of that turn.
    const planned = event.type === 'planned' && !this.#hasStarted ? event.revision : undefined;
    const revision = isChange(event) ? event.subject?.revision : planned;
    if (revision) this.#summary = { ...this.#summary, revision };
    if (isChange(event) && !this.#hasStarted) {
      this.#hasStarted = true;
      this.report({ type: 'run-started', run: this.#summary });
    }
    this.run.report(event);
    for (const subscriber of [this.#fold, this.#nodeEvents, this.#recorder]) subscriber.hear(event);
  };

  preview(): FleetResult {
    return this.#fold.result();
  }

  /** While the lock is held, the history goes through it, or the two would undo each other's writes. */
  async writingThrough<T>(held: HeldLock, work: () => Promise<T>): Promise<T> {
    this.#held = held;
    try {
      return await work();
    } finally {
      await this.#recorder.finish();
      this.#held = null;
    }
  }

  async close(ending: Ending): Promise<FleetResult> {
    const result = this.#fold.result(ending);
    const run = {
      ...this.#summary,
      endedAt: this.run.clock.date().toISOString(),
      result: result.result,
    };
    if (this.#hasStarted) this.report({ type: 'run-ended', run, result });
    const warnings = [...(await this.#recorder.finish()), ...(await this.#nodeEvents.finish())];
    return { ...result, warnings: [...result.warnings, ...warnings], run };
  }
}
