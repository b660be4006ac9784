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

  async #follow(): Promise<void> {
    const resourceVersion = await this.catchUp();
    const query = {
      ...this.#collection.query,
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion,
      timeoutSeconds: String(WATCH_SECONDS),
    };
    const call: Call = { ...this.#collection, verb: 'watch', query, timeoutMs: SILENCE_MS };
    const started = this.api.clock.now();
    try {
      await this.api.stream(call, (event: WatchEvent) => this.#take(call, event));
    } finally {
      // Reset the back-off only if the watch stayed open for a while.
      if (this.api.clock.now() - started > LONGEST_PAUSE_MS) {
        this.#pause = FIRST_PAUSE_MS;
        this.#lastError = '';
      }
    }
  }

  async #list(): Promise<string> {
    const { items, resourceVersion } = await this.api.list(
      this.#collection,
      (object: Watched) => [object.metadata.name, this.options.keep(object as never)] as const,
    );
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
    const before = this.objects?.get(metadata.name);
    if (event.type === 'DELETED') this.objects?.delete(metadata.name);
    else this.objects?.set(metadata.name, this.options.keep(event.object as never));
    if (this.objects?.get(metadata.name) !== before) this.options.onChange();
  }

  /**
   * An expired resourceVersion (410) is normal and not reported. A repeated error is reported once.
   */
  #recover(error: unknown): void {
    this.#resourceVersion = null;
    this.options.onGap?.();
    this.#pause = Math.max(this.#pause, Math.min(retryAfterMs(error), LONGEST_ASKED_PAUSE_MS));
    const expired = error instanceof ApiRefusal && error.status?.code === GONE;
    if (expired || this.#isStopped() || messageOf(error) === this.#lastError) return;
    this.#lastError = messageOf(error);
    this.options.onError(error);
  }
}
