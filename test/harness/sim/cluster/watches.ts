import { Refusal, type Json } from './resources.js';
import type { Route } from './route.js';
import { queryFilter } from './selectors.js';
import type { Change, Store } from './store.js';

/** One open watch, as the lines that the server sends. */
export class WatchStream implements AsyncIterable<string> {
  readonly #ended = new AbortController();
  readonly #lines: string[] = [];
  readonly #matches: (object: Json) => boolean;
  #wake = () => {};

  constructor(
    private readonly store: Store,
    private readonly route: Route,
    private readonly client: AbortSignal,
  ) {
    const { resource, namespace, query } = route;
    const filter = queryFilter(resource.name, query);
    this.#matches = (object) =>
      Boolean(object) && (!namespace || object.metadata.namespace === namespace) && filter(object);
    store.listeners.add(this.#onChange);
    client.addEventListener('abort', this.end);
    const seconds = Number(query.get('timeoutSeconds')) || 1800;
    store.clock.sleep(seconds * 1000, this.ended).then(this.#timeOut, () => undefined);
    this.#catchUp(Number(query.get('resourceVersion')));
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  readonly end = (): void => {
    this.store.listeners.delete(this.#onChange);
    this.client.removeEventListener('abort', this.end);
    this.#ended.abort(null);
    this.#wake();
  };

  /** The real server says 410 inside a stream that began with 200. */
  expire(): void {
    this.#send('ERROR', new Refusal(410, 'Expired', 'too old resource version').reply.body);
    this.end();
  }

  async *[Symbol.asyncIterator]() {
    try {
      while (this.#lines.length > 0 || !this.ended.aborted) {
        const line = this.#lines.shift();
        if (line) yield line;
        else await new Promise<void>((resolve) => (this.#wake = resolve));
        this.client.throwIfAborted();
      }
    } finally {
      this.end();
    }
  }

  #catchUp(revision: number): void {
    if (!revision) {
      const current = this.store.list(this.route.resource.name).filter(this.#matches);
      for (const object of current) this.#send('ADDED', object);
      return;
    }
    const missed = this.store.since(revision);
    if (missed) missed.forEach(this.#onChange);
    else this.expire();
  }

  readonly #onChange = ({ resource, revision, before, after }: Change): void => {
    if (resource !== this.route.resource.name) return;
    if (this.#matches(after)) this.#send(this.#matches(before) ? 'MODIFIED' : 'ADDED', after);
    else if (this.#matches(before)) {
      const metadata = { ...before.metadata, resourceVersion: String(revision) };
      this.#send('DELETED', { ...before, metadata });
    }
  };

  readonly #timeOut = (): void => {
    if (this.route.query.get('allowWatchBookmarks') === 'true') {
      this.#send('BOOKMARK', { metadata: { resourceVersion: String(this.store.revision) } });
    }
    this.end();
  };

  #send(type: string, object: Json): void {
    this.#lines.push(JSON.stringify({ type, object }));
    this.#wake();
  }
}
