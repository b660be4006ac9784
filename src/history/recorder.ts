import type { NoteWriter } from '../kubernetes/types.js';
import type { Change } from '../plan/types.js';
import { shorten } from '../support/shorten.js';
import type { ProgressEvent, Subject } from '../results/events.js';
import type { ResultBuilder } from '../rollout/result-builder.js';
import type { FleetResult, RunSummary } from '../results/types.js';
import type { Run } from '../rollout/context.js';
import { HistoryWriter } from '../state/history.js';
import { detailOf, notRecorded } from './summary.js';
import type { HostRecord, RunRecord } from './types.js';

const MAX_CHANGES = 30;
const MAX_VALUE_LENGTH = 500;
const MAX_ENTRIES = 50;

/**
 * Writes a run into the history as it goes, so that a killed one leaves a record too. It writes in the
 * background: no rollout waits for, or fails on, its history.
 */
export class Recorder {
  readonly #writer: HistoryWriter;
  readonly #hosts = new Map<string, HostRecord>();
  readonly #unsaved = new Set<HostRecord['name']>();
  /** Hosts whose last change needed no turn. No event says how their verification ended. */
  readonly #inPlace = new Set<HostRecord['name']>();
  readonly #changes = new Map<string, Change>();
  #record: (RunSummary & Pick<RunRecord, 'detail' | 'ignoredWindow'>) | null = null;
  #saved: Promise<void> = Promise.resolve();
  #isQueued = false;
  #failure: string | null = null;

  constructor(
    private readonly run: Run,
    private readonly results: ResultBuilder,
    private readonly lock: () => Promise<NoteWriter>,
  ) {
    this.#writer = new HistoryWriter(run.archive);
  }

  hear(event: ProgressEvent): void {
    if (event.type === 'run-started') {
      this.#record = { ...event.run, ...(this.run.ignoreWindow && { ignoredWindow: true }) };
      this.#save();
    } else if (event.type === 'run-ended') {
      this.#end(event.run, event.result);
    } else if (event.type === 'step' && event.subject) {
      const isNew = this.#begin(event.subject);
      const hasGrown = event.step === 'write' && this.#noteChanges(event.subject, () => true);
      if (isNew || hasGrown) this.#save();
    } else if (event.type === 'turn-ended' && this.#isOpen(event.turn.host)) {
      this.#inPlace.delete(event.turn.host);
      this.#update(event.turn.host, { endedAt: this.#now(), ...this.#outcomeOf(event.turn.host) });
      this.#save();
    } else if (event.type === 'changing-in-place') {
      this.#inPlace.add(event.subject.host);
      this.#begin(event.subject);
      this.#save();
    } else if (event.type === 'changed-in-place') {
      const isScript = event.change !== 'values';
      this.#noteChanges(event.subject, ({ kind }) => isScript === (kind === 'shutdown-script'));
      const outcome = isScript ? 'script-changed' : 'changed';
      this.#update(event.subject.host, { endedAt: this.#now(), outcome });
    }
  }

  /** Waits for the last write, and returns warnings. */
  async finish(): Promise<string[]> {
    await this.#saved;
    return this.#failure === null ? this.#writer.warnings : [this.#failure];
  }

  #end(summary: RunSummary, { error, deferred }: FleetResult): void {
    for (const name of this.#inPlace) {
      if (this.#isOpen(name) || this.results.of(name)?.error) {
        this.#update(name, this.#outcomeOf(name));
      }
    }
    this.#record = { ...this.#record, ...summary, ...detailOf((error ?? deferred)?.message) };
    this.#save();
  }

  /** Opens a record for the host. Returns false if one is open already. */
  #begin({ host: name }: Subject): boolean {
    if (this.#isOpen(name)) return false;
    const startedAt = this.#now();
    this.#hosts.set(name, {
      name,
      startedAt,
      endedAt: null,
      outcome: 'unfinished',
      restarts: 0,
      code: null,
    });
    this.#unsaved.add(name);
    return true;
  }

  #isOpen(name: string): boolean {
    return this.#hosts.get(name)?.endedAt === null;
  }

  #update(name: string, news: Partial<HostRecord>): void {
    const host = this.#hosts.get(name);
    if (!host) return;
    this.#hosts.set(name, { ...host, ...news });
    this.#unsaved.add(name);
  }

  #outcomeOf(name: string): Pick<HostRecord, 'outcome' | 'restarts' | 'code'> {
    const { status, restored, error, deferred } = this.results.of(name) ?? {};
    const isTold = status === 'changed' || status === 'failed' || status === 'deferred';
    return {
      outcome: restored ? 'put-back' : isTold ? status : 'unchanged',
      restarts: this.results.restartsOf(name),
      code: (error ?? deferred)?.code ?? null,
    };
  }

  /**
   * Returns whether a change was added. Skips a turn that was left open for another revision,
   * because it does not make the planned changes.
   */
  #noteChanges({ host, goal, revision }: Subject, picks: (change: Change) => boolean): boolean {
    if (goal !== this.#record?.command || revision !== this.results.revision) return false;
    const known = this.#changes.size;
    for (const change of this.results.of(host)?.changes.filter(picks) ?? []) {
      this.#changes.set(JSON.stringify(change), change);
    }
    return this.#changes.size > known && known < MAX_CHANGES;
  }

  /** Queues at most one write. It includes every update made before it starts. */
  #save(): void {
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#saved = this.#saved.then(() => this.#write());
  }

  async #write(): Promise<void> {
    this.#isQueued = false;
    if (!this.#record) return;
    const names = [...this.#unsaved];
    this.#unsaved.clear();
    const record = {
      ...this.#record,
      name: this.run.inventory.name,
      changes: [...this.#changes.values()].slice(0, MAX_CHANGES).map(abridged),
      changeCount: this.#changes.size,
      hosts: names.flatMap((name) => this.#hosts.get(name) ?? []),
      hostCount: this.#hosts.size,
    };
    try {
      await this.#writer.store(await this.lock(), record);
      this.#failure = null;
    } catch (error) {
      for (const name of names) this.#unsaved.add(name);
      this.#failure = notRecorded(error);
    }
  }

  #now(): string {
    return this.run.clock.date().toISOString();
  }
}

function abridged(change: Change): Change {
  const cut = (value: string | null): string | null => value && shorten(value, MAX_VALUE_LENGTH);
  const few = (entries: readonly string[]): readonly string[] =>
    entries.length > MAX_ENTRIES ? [...entries.slice(0, MAX_ENTRIES), '…'] : entries;
  const entries = change.kind === 'env' && change.entries;
  return {
    ...change,
    before: cut(change.before),
    after: cut(change.after),
    ...(entries && { entries: { added: few(entries.added), removed: few(entries.removed) } }),
  };
}
