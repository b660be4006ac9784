import type { NoteWriter } from '../kubernetes/types.js';
import type { Change } from '../plan/types.js';
import type { ProgressEvent, Subject } from '../results/events.js';
import type { HostRecord, RunRecord } from '../results/history.js';
import type { HostOutcome } from '../results/outcomes.js';
import type { FleetResult, RunSummary } from '../results/types.js';
import type { Run } from '../rollout/context.js';
import { HistoryWriter } from '../state/history.js';
import { getOrCreate } from '../support/maps.js';
import { shorten } from '../support/shorten.js';
import { detailOf, notRecorded } from './summary.js';

const MAX_CHANGES = 30;
const MAX_VALUE_LENGTH = 500;
const MAX_ENTRIES = 50;

/**
 * Writes a run into the history as it goes, so that a killed one leaves a record too. It writes in the
 * background, twice for a restart: no rollout waits for, or fails on, its history.
 */
export class Recorder {
  readonly #writer: HistoryWriter;
  readonly #hosts = new Map<string, HostRecord>();
  readonly #unsaved = new Set<string>();
  readonly #endedBoots = new Map<string, Set<string>>();
  readonly #changes = new Map<string, Change>();
  #planned: { revision?: string | null; hosts: ReadonlyMap<string, HostOutcome> } = {
    hosts: new Map(),
  };
  #record: (RunSummary & Pick<RunRecord, 'detail' | 'ignoredWindow'>) | null = null;
  #saved: Promise<void> = Promise.resolve();
  #isQueued = false;
  #failure: string | null = null;

  constructor(
    private readonly run: Run,
    private readonly lock: NoteWriter,
  ) {
    this.#writer = new HistoryWriter(run.archive);
  }

  hear(event: ProgressEvent): void {
    switch (event.type) {
      case 'planned':
        this.#planned.revision = event.revision ?? this.#planned.revision;
        break;
      case 'hosts-observed':
        this.#planned.hosts = event.hosts;
        break;
      case 'run-started':
        this.#record = { ...event.run, ...(this.run.ignoreWindow && { ignoredWindow: true }) };
        this.#save();
        break;
      case 'step':
        if (!event.subject) break;
        if (this.#hosts.get(event.turn.host)?.endedAt !== null) this.#begin(event.turn.host);
        if (event.step !== 'write' || event.turn.inPlace) break;
        this.#noteChanges(event.subject, ({ kind }) => kind !== 'shutdown-script');
        this.#save();
        break;
      case 'restart-requested':
        getOrCreate(this.#endedBoots, event.turn.host, () => new Set()).add(event.boot);
        break;
      case 'wrote-in-place': {
        const isScript = event.change !== 'values';
        this.#noteChanges(event.subject, ({ kind }) => isScript === (kind === 'shutdown-script'));
        this.#update(event.turn.host, { outcome: isScript ? 'script-changed' : 'changed' });
        break;
      }
      case 'turn-ended':
        if (this.#hosts.get(event.turn.host)?.endedAt !== null) break;
        this.#finish(event.turn.host, event.outcome);
        if (!event.turn.inPlace || event.outcome.status) this.#save();
        break;
      case 'run-ended':
        this.#end(event.run, event.result);
        break;
      default:
    }
  }

  /** Waits for the last write, and returns warnings. */
  async finish(): Promise<string[]> {
    await this.#saved;
    return this.#failure === null ? this.#writer.warnings : [this.#failure];
  }

  #end(summary: RunSummary, { error, deferred, hosts }: FleetResult): void {
    // `wproxy status` tells from these rows which hosts have failed, also before their turn.
    for (const host of hosts.filter(({ status }) => status === 'failed')) {
      if (!this.#hosts.has(host.name)) this.#begin(host.name);
      if (this.#hosts.get(host.name)?.code === null) this.#finish(host.name, host);
    }
    this.#record = { ...this.#record, ...summary, ...detailOf((error ?? deferred)?.message) };
    this.#save();
  }

  #begin(name: string): void {
    const startedAt = this.run.clock.date().toISOString();
    this.#hosts.set(name, {
      name,
      startedAt,
      endedAt: null,
      outcome: 'unfinished',
      restarts: 0,
      code: null,
    });
    this.#unsaved.add(name);
  }

  #finish(name: string, { status, restored, error, deferred }: HostOutcome): void {
    const isScriptOnly = this.#hosts.get(name)?.outcome === 'script-changed';
    const isTold =
      status === 'failed' || status === 'deferred' || (status === 'changed' && !isScriptOnly);
    this.#update(name, {
      endedAt: this.run.clock.date().toISOString(),
      outcome: restored
        ? 'put-back'
        : isTold
          ? status
          : isScriptOnly
            ? 'script-changed'
            : 'unchanged',
      restarts: this.#endedBoots.get(name)?.size ?? 0,
      code: (error ?? deferred)?.code ?? null,
    });
  }

  #update(name: string, news: Partial<HostRecord>): void {
    const host = this.#hosts.get(name);
    if (!host) return;
    this.#hosts.set(name, { ...host, ...news });
    this.#unsaved.add(name);
  }

  /** Skips a turn that was left open for another revision, because it does not make the planned changes. */
  #noteChanges(subject: Subject | undefined, picks: (change: Change) => boolean): void {
    if (
      !subject ||
      subject.goal !== this.#record?.command ||
      subject.revision !== this.#planned.revision
    ) {
      return;
    }
    for (const change of this.#planned.hosts.get(subject.host)?.changes?.filter(picks) ?? []) {
      this.#changes.set(JSON.stringify(change), change);
    }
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
      await this.#writer.store(this.lock, record);
      this.#failure = null;
    } catch (error) {
      for (const name of names) this.#unsaved.add(name);
      this.#failure = notRecorded(error);
    }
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
