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

type WatchEvent =
  | { readonly type: 'ERROR'; readonly object: Status }
  | {
      readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
      readonly object: { readonly metadata: ObjectMeta };
    };

/** Lists, then watches from that listing, and lists again after anything that may have left a gap. */
export class Watch {
  readonly #collection: Collection;
  /** A value that differs whenever the object has changed in a way that counts. */
  readonly #mark: (metadata: ObjectMeta) => string;
  #marks: Map<string, string> | null = null;
  #resourceVersion: string | null = null;
  #pause = FIRST_PAUSE_MS;
  #lastError = '';

  constructor(
    private readonly api: Api,
    target: WatchTarget,
    private readonly options: WatchOptions,
  ) {
    const { signal } = options;
    if (target === 'windows-nodes') {
      this.#collection = { ...windowsNodeCollection(), signal };
      this.#mark = ({ uid }) => uid;
    } else {
      const { name, ...collection } = target;
      const query = { fieldSelector: `metadata.name=${name}` };
      this.#collection = { ...collection, query, signal };
      this.#mark = ({ resourceVersion }) => resourceVersion;
    }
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

  async #follow(): Promise<void> {
    this.#resourceVersion ??= await this.#list();
    const query = {
      ...this.#collection.query,
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion: this.#resourceVersion,
      timeoutSeconds: String(WATCH_SECONDS),
    };
    const call: Call = { ...this.#collection, verb: 'watch', query, timeoutMs: SILENCE_MS };
    const started = this.api.clock.now();
    try {
      await this.api.stream(call, (event: WatchEvent) => this.#take(call, event));
    } finally {
      // A watch that lasted ends the back-off. One that merely opened does not.
      if (this.api.clock.now() - started > LONGEST_PAUSE_MS) {
        this.#pause = FIRST_PAUSE_MS;
        this.#lastError = '';
      }
    }
  }

  async #list(): Promise<string> {
    const { items, resourceVersion } = await this.api.list(
      this.#collection,
      ({ metadata }: { metadata: ObjectMeta }) => [metadata.name, this.#mark(metadata)] as const,
    );
    const before = this.#marks;
    this.#marks = new Map(items);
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
    const before = this.#marks?.get(metadata.name);
    if (event.type === 'DELETED') this.#marks?.delete(metadata.name);
    else this.#marks?.set(metadata.name, this.#mark(metadata));
    if (this.#marks?.get(metadata.name) !== before) this.options.onChange();
  }

  /** An expired position is routine, and a lasting fault is news only once. */
  #recover(error: unknown): void {
    this.#resourceVersion = null;
    this.#pause = Math.max(this.#pause, Math.min(retryAfterMs(error), LONGEST_ASKED_PAUSE_MS));
    const expired = error instanceof ApiRefusal && error.status?.code === GONE;
    if (expired || this.#isStopped() || messageOf(error) === this.#lastError) return;
    this.#lastError = messageOf(error);
    this.options.onError(error);
  }
}
