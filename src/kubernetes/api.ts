import { setMaxListeners } from 'node:events';
import { withDeadline, type Clock } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import { hasCode, messageOf, WproxyError } from '../support/errors.js';
import { parseJson } from '../support/json.js';
import { isAnswerTo } from './answers.js';
import { endless, refusal, unavailable } from './api-errors.js';
import { toRequest, type Call, type Collection } from './calls.js';
import { Patience, type RetryOptions } from './patience.js';
import type { ApiReply, ApiTransport } from './types.js';

/** An admission webhook that hangs can hold a write until the server's own timeout of 34 s. */
export const WRITE_TIMEOUT_MS = 35_000;
/** A busy server queues a request for up to 15 s. */
const GET_TIMEOUT_MS = 20_000;
const PAGE_SIZE = 500;
/** 200,000 objects. Kubernetes supports 150,000 pods. */
const MAX_PAGES = 400;
const LIST_TIMEOUT_MS = 300_000;
const MAX_REFUSAL_LENGTH = 65_536;

export interface ApiOptions {
  readonly transport: ApiTransport;
  readonly clock: Clock;
  /** Waits also for a server that has never answered, which usually means a wrong address. */
  readonly awaitsFirstAnswer?: boolean;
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
  readonly patience: Patience;
  readonly #transport: ApiTransport;
  readonly #onCall: ApiOptions['onCall'];
  readonly #closed = new AbortController();

  constructor({ transport, clock, awaitsFirstAnswer = false, onCall }: ApiOptions) {
    this.server = transport.server;
    this.clock = clock;
    this.patience = new Patience(clock, awaitsFirstAnswer);
    this.#transport = transport;
    this.#onCall = onCall;
    setMaxListeners(0, this.#closed.signal);
  }

  get closed(): boolean {
    return this.#closed.signal.aborted;
  }

  /** For a request that is safe to repeat as it is. */
  call<T>(call: Call): Promise<T> {
    return this.retrying(() => this.once<T>(call), call);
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
    const deadline = this.clock.now() + LIST_TIMEOUT_MS;
    let next: string | undefined;
    for (let pages = 1; ; pages++) {
      const query = { ...collection.query, limit: String(PAGE_SIZE), continue: next };
      const call: Call = { ...collection, verb: 'list', query };
      const page = await this.call<Page<T>>(call);
      yield page;
      next = page.metadata.continue;
      if (!next) return;
      if (pages === MAX_PAGES || this.clock.now() > deadline) {
        const limits = `${MAX_PAGES} pages or ${formatDuration(LIST_TIMEOUT_MS)}`;
        throw endless(`The list of ${call.resource} from ${this.server}`, limits);
      }
    }
  }

  async once<T>(call: Call): Promise<T> {
    try {
      const reply = await this.#attempt(call, (signal) =>
        this.#transport.send(toRequest(call), signal),
      );
      const answer = this.#parse(call, reply) as T;
      this.patience.succeeded();
      return answer;
    } catch (error) {
      if (!call.signal?.aborted) this.patience.failed(error);
      throw error;
    }
  }

  /** Hands over each event of a watch, and returns when the server ends it. */
  async stream(call: Call, onEvent: (event: never) => void): Promise<void> {
    await this.#attempt(call, async (signal) => {
      const { lines, ...head } = await this.#transport.stream(toRequest(call).path, signal);
      const { status } = head;
      let body = '';
      for await (const line of lines) {
        signal.throwIfAborted();
        if (status !== 200) body += `${line}\n`;
        else if (line !== '') onEvent(this.#parse(call, { status, body: line }) as never);
        if (body.length > MAX_REFUSAL_LENGTH) break;
      }
      if (status !== 200) throw refusal(this.server, call, { ...head, body });
      return head;
    });
  }

  retrying<T>(work: () => Promise<T>, options: RetryOptions = {}): Promise<T> {
    const { signal = this.#closed.signal, until } = options;
    return this.patience.retrying(work, { signal, until });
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
