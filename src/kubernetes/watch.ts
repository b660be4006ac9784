import { withDeadline } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import type { Status } from './answers.js';
import { ApiRefusal, refusal, retryAfterMs } from './api-errors.js';
import type { Api } from './api.js';
import type { Call, Collection, ObjectMeta } from './calls.js';
import { windowsNodeCollection } from './nodes.js';
import type { ClusterReader } from './types.js';

/** The server ends each watch after this long. One that lasts longer has gone silent. */
const WATCH_SECONDS = 20;
const SILENCE_MS = (WATCH_SECONDS + 5) * 1000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 3000;
const LONGEST_ASKED_PAUSE_MS = 120_000;
/** How long a second watch has to repeat an event, and the first to catch up with the second. */
const ECHO_TIMEOUT_MS = 2000;
const CATCH_UP_PAUSES_MS = [0, 20, 80, 400];
const GONE = 410;

type WatchTarget = Parameters<ClusterReader['watch']>[0];
type WatchOptions = Parameters<ClusterReader['watch']>[1];

interface Watched {
  readonly metadata: ObjectMeta;
}

type WatchEvent =
  | { readonly type: 'ERROR'; readonly object: Status }
  | {
      readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
      readonly object: Watched;
    };

interface Listener<T> extends WatchOptions {
  /** What to keep of each object. `onChange` is called when the kept value changes. */
  readonly keep: (object: never) => T;
  /** Called when the watch breaks. Changes may be missed from then on. */
  readonly onGap?: () => void;
}

export function watchForChanges(
  api: Api,
  target: WatchTarget,
  options: WatchOptions,
): Promise<void> {
  if (target === 'windows-nodes') {
    const keep = ({ metadata }: Watched): string => metadata.uid;
    return new Watch(api, windowsNodeCollection(), { ...options, keep }).run();
  }
  const { name, ...collection } = target;
  const query = { fieldSelector: `metadata.name=${name}` };
  const keep = ({ metadata }: Watched): string => metadata.resourceVersion;
  return new Watch(api, { ...collection, query }, { ...options, keep }).run();
}

/** Lists, then watches from that listing, and lists again after anything that may have left a gap. */
export class Watch<T> {
  /** By name. Null until the first listing. */
  objects: Map<string, T> | null = null;
  readonly #collection: Collection;
  #resourceVersion: string | null = null;
  /** The resourceVersion of the latest change that is known. */
  #lastChange = 0;
  #pause = FIRST_PAUSE_MS;
  #lastError = '';

  constructor(
    private readonly api: Api,
    collection: Collection,
    private readonly options: Listener<T>,
  ) {
    this.#collection = { ...collection, signal: options.signal };
  }

  async run(): Promise<void> {
    const { clock } = this.api;
    const { signal } = this.options;
    while (!this.#isStopped()) {
      await this.#follow().catch((error: unknown) => this.#recover(error));
      await clock.sleep(this.#pause, signal).catch(() => undefined);
      this.#pause = Math.min(this.#pause * 2, LONGEST_PAUSE_MS);
    }
  }

  #isStopped(): boolean {
    return this.options.signal.aborted || this.api.closed;
  }

  /** Lists, unless the watch can go on from where it was. */
  async catchUp(): Promise<string> {
    return (this.#resourceVersion ??= await this.#list());
  }

  /**
   * A stalled watch looks like a quiet one. So this opens a second, one event back: the server
   * repeats that event, which shows that watches work, and goes on with any that were missed.
   */
  async isCurrent(): Promise<boolean> {
    const { clock } = this.api;
    const done = new AbortController();
    const call = { ...this.#watchFrom(String(this.#lastChange - 1)), signal: done.signal };
    let latest = Infinity;
    const echo = new Promise<void>((resolve) => {
      const note = (event: WatchEvent): void => {
        latest = event.type === 'ERROR' ? Infinity : Number(event.object.metadata.resourceVersion);
        resolve();
      };
      this.api.stream(call, note).then(resolve, () => resolve());
    });
    try {
      const expired = (): Error => new Error('no event');
      await withDeadline(clock, { ms: ECHO_TIMEOUT_MS, expired }, () => echo).catch(() => null);
      for (const pause of latest === Infinity ? [] : CATCH_UP_PAUSES_MS) {
        await clock.sleep(pause);
        if (Number(this.#resourceVersion) >= latest) return true;
      }
      return false;
    } finally {
      done.abort();
    }
  }

  #watchFrom(resourceVersion: string): Call {
    const query = {
      ...this.#collection.query,
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion,
      timeoutSeconds: String(WATCH_SECONDS),
    };
    return { ...this.#collection, verb: 'watch', query, timeoutMs: SILENCE_MS };
  }

  async #follow(): Promise<void> {
    const from = await this.catchUp();
    const call = this.#watchFrom(from);
    const started = this.api.clock.now();
    try {
      await this.api.stream(call, (event: WatchEvent) => this.#take(call, event));
      // A gateway that cannot stream ends each watch early and empty.
      const early = this.api.clock.now() - started < SILENCE_MS / 2;
      if (early && this.#resourceVersion === from) this.#lose();
    } finally {
      // Reset the back-off only if the watch stayed open for a while.
      if (this.api.clock.now() - started > LONGEST_PAUSE_MS) {
        this.#pause = FIRST_PAUSE_MS;
        this.#lastError = '';
      }
    }
  }

  async #list(): Promise<string> {
    const { items, resourceVersion } = await this.api.list(this.#collection, (object: Watched) => {
      this.#lastChange = Math.max(this.#lastChange, Number(object.metadata.resourceVersion));
      return [object.metadata.name, this.options.keep(object as never)] as const;
    });
    const before = this.objects;
    this.objects = new Map(items);
    const same =
      before?.size === items.length && items.every(([name, mark]) => before.get(name) === mark);
    if (!same) this.options.onChange();
    return resourceVersion;
  }

  #take(call: Call, event: WatchEvent): void {
    if (event.type === 'ERROR') {
      const reply = { status: event.object.code ?? 500, body: JSON.stringify(event.object) };
      throw refusal(this.api.server, call, reply);
    }
    const { metadata } = event.object;
    this.#resourceVersion = metadata.resourceVersion;
    if (event.type === 'BOOKMARK') return;
    this.#lastChange = Number(metadata.resourceVersion);
    const before = this.objects?.get(metadata.name);
    if (event.type === 'DELETED') this.objects?.delete(metadata.name);
    else this.objects?.set(metadata.name, this.options.keep(event.object as never));
    if (this.objects?.get(metadata.name) !== before) this.options.onChange();
  }

  #lose(): void {
    this.#resourceVersion = null;
    this.options.onGap?.();
  }

  /**
   * An expired resourceVersion (410) is normal and not reported. A repeated error is reported once.
   */
  #recover(error: unknown): void {
    this.#lose();
    this.#pause = Math.max(this.#pause, Math.min(retryAfterMs(error), LONGEST_ASKED_PAUSE_MS));
    const expired = error instanceof ApiRefusal && error.status?.code === GONE;
    if (expired || this.#isStopped() || messageOf(error) === this.#lastError) return;
    this.#lastError = messageOf(error);
    this.options.onError(error);
  }
}
