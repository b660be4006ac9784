import { setMaxListeners } from 'node:events';
import { withDeadline, type Clock } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import { hasCode, messageOf, WproxyError } from '../support/errors.js';
import { parseJson } from '../support/json.js';
import { isAnswerTo } from './answers.js';
import { refusal, retryAfterMs, unavailable } from './api-errors.js';
import { toRequest, type Call, type Collection } from './calls.js';
import type { ApiReply, ApiTransport } from './types.js';

/** An admission webhook that hangs can hold a write until the server's own timeout of 34 s. */
export const WRITE_TIMEOUT_MS = 35_000;
const GET_TIMEOUT_MS = 10_000;
const PAGE_TIMEOUT_MS = 30_000;
const PAGE_SIZE = 500;
const RETRY_PAUSES_MS = [250, 500, 1000, 2000];
/**
 * After this long, no third attempt starts. Slow failures thus get fewer retries than quick ones.
 */
const RETRY_WINDOW_MS = 25_000;
/** A server that sends Retry-After gets more time, and as many retries as kubectl makes. */
const THROTTLED_WINDOW_MS = 120_000;
const THROTTLED_RETRIES = 10;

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

  /** Retries after temporary failures, so a write must carry a precondition. */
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

  /** Reads every page. Only the results of `keep` stay in memory. */
  async list<T>(
    collection: Collection,
    keep: (item: never) => T,
  ): Promise<{ items: T[]; resourceVersion: string }> {
    const items: T[] = [];
    let resourceVersion = '';
    for await (const page of this.pages<never>(collection)) {
      items.push(...page.items.map((item) => keep(item)));
      ({ resourceVersion } = page.metadata);
    }
    return { items, resourceVersion };
  }

  async *pages<T>(collection: Collection): AsyncIterable<Page<T>> {
    let next: string | undefined;
    do {
      const query = { ...collection.query, limit: String(PAGE_SIZE), continue: next };
      const call: Call = { ...collection, verb: 'list', query, timeoutMs: PAGE_TIMEOUT_MS };
      const page = await this.call<Page<T>>(call);
      yield page;
      next = page.metadata.continue;
    } while (next);
  }

  async once<T>(call: Call): Promise<T> {
    const reply = await this.#attempt(call, (signal) =>
      this.#transport.send(toRequest(call), signal),
    );
    return this.#parse(call, reply) as T;
  }

  /** Hands over each event of a watch, and returns when the server ends it. */
  async stream(call: Call, onEvent: (event: never) => void): Promise<void> {
    await this.#attempt(call, async (signal) => {
      const { lines, ...head } = await this.#transport.stream(toRequest(call).path, signal);
      const { status } = head;
      let body = '';
      for await (const line of lines) {
        signal.throwIfAborted();
        if (status !== 200) body += line;
        else if (line !== '') onEvent(this.#parse(call, { status, body: line }) as never);
      }
      if (status !== 200) throw refusal(this.server, call, { ...head, body });
      return head;
    });
  }

  async retrying<T>(work: () => Promise<T>, signal = this.#closed.signal): Promise<T> {
    const started = this.clock.now();
    for (let retries = 0; ; retries++) {
      try {
        return await work();
      } catch (error) {
        const pause = pauseAfter(error, retries, this.clock.now() - started);
        if (pause === undefined) throw error;
        await this.clock.sleep(pause, signal);
      }
    }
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
    const { signal = this.#closed.signal } = call;
    const ms = call.timeoutMs ?? (call.verb === 'get' ? GET_TIMEOUT_MS : WRITE_TIMEOUT_MS);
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

  #parse(call: Call, reply: ApiReply): unknown {
    const answer = parseJson(reply.body);
    if (reply.status < 300 && isAnswerTo(call, answer)) return answer;
    throw refusal(this.server, call, reply);
  }
}

/** Undefined when it is time to give up. */
function pauseAfter(error: unknown, retries: number, elapsedMs: number): number | undefined {
  if (!hasCode(error, 'api-unavailable')) return undefined;
  const asked = retryAfterMs(error);
  if (asked > 0) {
    const patient = retries < THROTTLED_RETRIES && elapsedMs + asked <= THROTTLED_WINDOW_MS;
    return patient ? asked : undefined;
  }
  return retries === 0 || elapsedMs <= RETRY_WINDOW_MS ? RETRY_PAUSES_MS[retries] : undefined;
}
