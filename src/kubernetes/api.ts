import { setMaxListeners } from 'node:events';
import { withDeadline, type Clock } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import { hasCode, messageOf, WproxyError } from '../support/errors.js';
import { parseJson } from '../support/json.js';
import { isAnswerTo } from './answers.js';
import { refusal, unavailable } from './api-errors.js';
import { toRequest, type Call, type Collection } from './calls.js';
import type { ApiTransport } from './types.js';

const CALL_TIMEOUT_MS = 10_000;
const PAGE_TIMEOUT_MS = 30_000;
const PAGE_SIZE = 500;
const RETRY_PAUSES_MS = [250, 500, 1000, 2000];
/** No further attempt starts after this long, so that time-outs are repeated less than refusals. */
const RETRY_WINDOW_MS = 25_000;

export interface ApiOptions {
  readonly transport: ApiTransport;
  readonly clock: Clock;
  /** Told of each request. `outcome` is the HTTP status, or why there was none. */
  readonly onCall?: (call: string, ms: number, outcome: string) => void;
}

interface Page<T> {
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
  readonly items: T[];
}

/** Gives requests their deadline, retries and errors. */
export class Api {
  readonly server: string;
  readonly clock: Clock;
  readonly #transport: ApiTransport;
  readonly #onCall: ApiOptions['onCall'];
  readonly #closed = new AbortController();

  constructor({ transport, clock, onCall }: ApiOptions) {
    this.server = transport.server;
    this.clock = clock;
    this.#transport = transport;
    this.#onCall = onCall;
    setMaxListeners(0, this.#closed.signal);
  }

  get closed(): boolean {
    return this.#closed.signal.aborted;
  }

  /** Repeats after passing faults, so a write must carry a precondition. */
  call<T>(call: Call): Promise<T> {
    return this.retrying(() => this.once<T>(call), call.signal);
  }

  /** As `call`, with null for an object that does not exist. */
  async find<T>(call: Call): Promise<T | null> {
    try {
      return await this.call<T>(call);
    } catch (error) {
      if (hasCode(error, 'api-not-found')) return null;
      throw error;
    }
  }

  /** Reads every page. Only what `keep` makes of each item stays in memory. */
  async list<T>(
    collection: Collection,
    keep: (item: never) => T,
  ): Promise<{ items: T[]; resourceVersion: string }> {
    const items: T[] = [];
    let next: string | undefined;
    for (;;) {
      const query = { ...collection.query, limit: String(PAGE_SIZE), continue: next };
      const call: Call = { ...collection, verb: 'list', query, timeoutMs: PAGE_TIMEOUT_MS };
      const page = await this.call<Page<never>>(call);
      items.push(...page.items.map((item) => keep(item)));
      next = page.metadata.continue;
      if (!next) return { items, resourceVersion: page.metadata.resourceVersion };
    }
  }

  async once<T>(call: Call): Promise<T> {
    const { status, body } = await this.#attempt(call, (signal) =>
      this.#transport.send(toRequest(call), signal),
    );
    return this.#parse(call, status, body) as T;
  }

  /** Hands over each event of a watch, and returns when the server ends it. */
  async stream(call: Call, onEvent: (event: never) => void): Promise<void> {
    await this.#attempt(call, async (signal) => {
      const { status, lines } = await this.#transport.stream(toRequest(call).path, signal);
      let body = '';
      for await (const line of lines) {
        signal.throwIfAborted();
        if (status !== 200) body += line;
        else if (line !== '') onEvent(this.#parse(call, status, line) as never);
      }
      if (status !== 200) throw refusal(this.server, call, status, body);
      return { status };
    });
  }

  async retrying<T>(work: () => Promise<T>, signal = this.#closed.signal): Promise<T> {
    const started = this.clock.now();
    for (const pause of RETRY_PAUSES_MS) {
      try {
        return await work();
      } catch (error) {
        const late = this.clock.now() - started > RETRY_WINDOW_MS;
        if (late || !hasCode(error, 'api-unavailable')) throw error;
      }
      await this.clock.sleep(pause, signal);
    }
    return work();
  }

  close(): void {
    this.#closed.abort(
      new WproxyError('api-error', 'The connection to the cluster is closed', 'Run wproxy again.'),
    );
    this.#transport.close();
  }

  async #attempt<T extends { status: number }>(
    call: Call,
    exchange: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const { signal = this.#closed.signal, timeoutMs: ms = CALL_TIMEOUT_MS } = call;
    this.#closed.signal.throwIfAborted();
    signal.throwIfAborted();
    const started = this.clock.now();
    const expired = (): Error => new Error(`no answer within ${formatDuration(ms)}`);
    const report = (outcome: string): void => {
      const { method, path } = toRequest(call);
      this.#onCall?.(`${method} ${path}`, this.clock.now() - started, outcome);
    };
    try {
      const reply = await withDeadline(this.clock, { ms, expired, signal }, exchange);
      report(String(reply.status));
      return reply;
    } catch (error) {
      report(signal.aborted ? 'cancelled' : messageOf(error));
      signal.throwIfAborted();
      if (error instanceof WproxyError) throw error;
      throw unavailable(this.server, call, messageOf(error));
    }
  }

  #parse(call: Call, status: number, body: string): unknown {
    const answer = parseJson(body);
    if (status < 300 && isAnswerTo(call, answer)) return answer;
    throw refusal(this.server, call, status, body);
  }
}
