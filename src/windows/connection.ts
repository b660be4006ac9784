import { listedName } from '../ssh/known-hosts.js';
import type { ExecResult, SshDialer, SshSession, SshTarget } from '../ssh/types.js';
import { abortable } from '../support/abortable.js';
import { withDeadline, type Clock } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import { hasCode, messageOf, toProblem, WproxyError } from '../support/errors.js';
import { noReply } from './failures.js';
import type { Operation, Reply, Requests } from './protocol.js';
import { bootstrapCommand, decodeReply, encodeCall } from './wire.js';

/** A write is never sent twice, so it is not risked on a connection that has idled for longer. */
const FRESH_MS = 30_000;

const READS: ReadonlySet<Operation> = new Set(['observe', 'probe']);

export interface HostOptions {
  readonly name: string;
  readonly target: SshTarget;
  readonly dialer: SshDialer;
  readonly clock: Clock;
  /** Told of each `connect` and each operation; the outcome is `ok` or an error's code. */
  readonly onCall?: (call: string, ms: number, outcome: string) => void;
}

interface Limits {
  readonly ms: number;
  readonly signal?: AbortSignal | undefined;
}

/** Runs operations on one host, keeping the SSH connection from one success to the next call. */
export class Connection {
  readonly #open = new Set<SshSession>();
  /**
   * Counts calls to `close`, so that a call in progress does not retry or keep its connection after
   * one.
   */
  #closings = 0;
  #idle: { readonly session: SshSession; readonly since: number } | undefined;

  #target: SshTarget;

  constructor(private readonly options: HostOptions) {
    this.#target = options.target;
  }

  follow({ from, to }: { from: string; to: string }): void {
    const hostKeyAlias = listedName({ ...this.options.target, address: from });
    this.#target = { ...this.options.target, address: to, hostKeyAlias, hostKeyChecking: 'strict' };
  }

  async connect(signal?: AbortSignal): Promise<void> {
    if (!this.#idle) this.#keep(await this.#dial(signal));
  }

  async call<O extends Operation>(
    operation: O,
    request: Requests[O],
    limits: Limits,
  ): Promise<Reply<O>> {
    const stdin = encodeCall(operation, request);
    const timing = { ...limits, since: this.options.clock.now() };
    const kept = this.#takeIdle(READS.has(operation) ? Infinity : FRESH_MS);
    if (kept) {
      const closings = this.#closings;
      try {
        return await this.#run(kept, operation, stdin, timing);
      } catch (error) {
        const wasDead = hasCode(error, 'host-no-reply') && closings === this.#closings;
        if (!wasDead || !READS.has(operation)) throw error;
      }
    }
    return this.#run(await this.#dial(limits.signal), operation, stdin, timing);
  }

  close(): void {
    this.#closings++;
    this.#idle = undefined;
    for (const session of this.#open) this.#drop(session);
  }

  #takeIdle(maxIdleMs: number): SshSession | undefined {
    const idle = this.#idle;
    this.#idle = undefined;
    if (!idle || this.options.clock.now() - idle.since <= maxIdleMs) return idle?.session;
    this.#drop(idle.session);
    return undefined;
  }

  async #dial(signal: AbortSignal | undefined): Promise<SshSession> {
    const { name, dialer, clock } = this.options;
    const target = this.#target;
    const ms = target.connectTimeoutMs;
    const closings = this.#closings;
    const expired = (): Error =>
      new WproxyError(
        'ssh-unreachable',
        `No SSH connection to ${name} (${target.address}, port ${target.port}) within ${formatDuration(ms)}`,
        'Check that the host is up, that sshd runs, and that no firewall is in the way.',
      );
    let queue: Promise<unknown> | undefined;
    // A host that had to queue behind other hosts' logins gets its time again afterwards.
    const sleep: Clock['sleep'] = async (_, timer = new AbortController().signal) => {
      await clock.sleep(ms, timer);
      if (queue) await abortable(queue, timer).then(() => clock.sleep(ms, timer));
    };
    return this.#timed('connect', () =>
      withDeadline({ sleep }, { ms, expired, signal }, async (abandoned) => {
        const session = await dialer.connect(target, abandoned, (over) => {
          queue = over;
        });
        if (abandoned.aborted || closings !== this.#closings) session.close();
        else this.#open.add(session);
        return session;
      }),
    );
  }

  async #run<O extends Operation>(
    session: SshSession,
    operation: O,
    stdin: string,
    { ms, signal, since }: Limits & { readonly since: number },
  ): Promise<Reply<O>> {
    const { clock } = this.options;
    // Counted from the first try: a read that fails on the kept connection gets a second.
    const expired = (): Error =>
      noReply(operation, `no complete reply came within ${formatDuration(clock.now() - since)}`);
    try {
      const reply = await this.#timed(operation, async () => {
        const output = await withDeadline(clock, { ms, expired, signal }, (abandoned) =>
          exec(session, operation, stdin, abandoned),
        );
        return decodeReply(operation, output);
      });
      this.#keep(session);
      return reply;
    } catch (error) {
      this.#drop(session);
      throw error;
    }
  }

  async #timed<T>(call: string, work: () => Promise<T>): Promise<T> {
    const { clock, onCall } = this.options;
    const started = clock.now();
    let outcome = 'ok';
    try {
      return await work();
    } catch (error) {
      outcome = toProblem(error).code;
      throw error;
    } finally {
      onCall?.(call, clock.now() - started, outcome);
    }
  }

  #keep(session: SshSession): void {
    if (this.#idle || !this.#open.has(session)) this.#drop(session);
    else this.#idle = { session, since: this.options.clock.now() };
  }

  #drop(session: SshSession): void {
    if (this.#open.delete(session)) session.close();
  }
}

/**
 * The command may have run before the connection broke, so this reports no reply, not an
 * unreachable host.
 */
async function exec(
  session: SshSession,
  operation: Operation,
  stdin: string,
  signal: AbortSignal,
): Promise<ExecResult> {
  try {
    return await session.exec(bootstrapCommand(), stdin, signal);
  } catch (error) {
    if (error instanceof WproxyError && error.code !== 'ssh-unreachable') throw error;
    throw noReply(operation, messageOf(error));
  }
}
