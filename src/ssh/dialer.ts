import { setMaxListeners } from 'node:events';
import { connect as connectTcp } from 'node:net';
import type { Duplex } from 'node:stream';
import pLimit, { type LimitFunction } from 'p-limit';
import { systemClock, withDeadline } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import { formatEndpoint } from '../support/endpoint.js';
import { hasCode, WproxyError } from '../support/errors.js';
import { getOrCreate } from '../support/maps.js';
import { abortable } from '../support/abortable.js';
import { Connection, type Role } from './connection.js';
import { unreachable } from './failures.js';
import { HostKeys } from './host-keys.js';
import { Credentials } from './login.js';
import { OutputBudget } from './output-budget.js';
import type { HostKeyReader, PresentedKey, SshDialer, SshTarget } from './types.js';

/** By default, sshd starts to drop connections when ten have not logged in yet (MaxStartups). */
const LOGINS_PER_JUMP_HOST = 4;

export interface DialerOptions {
  readonly env?: NodeJS.ProcessEnv;
  /** Leaves known_hosts as it is. */
  readonly readOnly?: boolean;
}

/** Make one for each run: it caches key files, known_hosts and refused logins to jump hosts. */
export function createDialer({
  env = process.env,
  readOnly = false,
}: DialerOptions = {}): SshDialer & HostKeyReader {
  return new Dialer(new Credentials(env), new HostKeys(!readOnly));
}

class Dialer implements SshDialer, HostKeyReader {
  readonly #jumps = new Map<string, Promise<Connection>>();
  readonly #loginQueues = new Map<string, LimitFunction>();
  readonly #output = new OutputBudget();
  #closing = unlimitedController();

  constructor(
    private readonly credentials: Credentials,
    private readonly hostKeys: HostKeys,
  ) {}

  async connect(target: SshTarget, signal: AbortSignal, role: Role = 'node'): Promise<Connection> {
    signal.throwIfAborted();
    const [hostKey, login] = await abortable(
      Promise.all([this.hostKeys.checkFor(target), this.credentials.loginFor(target)]),
      signal,
    );
    const connection = await this.#reach(target, role, signal);
    await connection.establish(hostKey, login, signal);
    return connection;
  }

  async readHostKey(
    target: SshTarget,
    unwantedTypes: readonly string[],
    signal: AbortSignal,
  ): Promise<PresentedKey> {
    const hostKey = await abortable(this.hostKeys.checkFor(target, unwantedTypes), signal);
    const connection = await this.#reach(target, 'node', signal);
    return hostKey.examine(await connection.presentedKey(hostKey, signal));
  }

  close(): void {
    this.#closing.abort();
    this.#closing = unlimitedController();
    for (const jump of this.#jumps.values()) jump.then((open) => open.close(), ignore);
    this.#jumps.clear();
  }

  async #reach(target: SshTarget, role: Role, signal: AbortSignal): Promise<Connection> {
    const socket = target.jump
      ? await this.#tunnel(target.jump, target, signal)
      : connectTcp({ host: target.address, port: target.port, noDelay: true });
    return new Connection(target, socket, role, this.#output);
  }

  async #tunnel(jump: SshTarget, target: SshTarget, signal: AbortSignal): Promise<Duplex> {
    for (let isRetry = false; ; isRetry = true) {
      const connection = await this.#shared(jump, signal);
      const opening = connection.forward(target);
      try {
        return await abortable(opening, signal);
      } catch (error) {
        opening.then((late) => late.resume().destroy(), ignore);
        // An idle connection may have died unnoticed, which says nothing about the target.
        if (connection.isOpen || isRetry || signal.aborted) throw error;
      }
    }
  }

  async #shared(jump: SshTarget, signal: AbortSignal): Promise<Connection> {
    const id = JSON.stringify(jump);
    const current = (): Promise<Connection> => getOrCreate(this.#jumps, id, () => this.#open(jump));
    const forget = (stale: Promise<Connection>): void => {
      if (this.#jumps.get(id) === stale) this.#jumps.delete(id);
    };
    const opening = current();
    // A refused login is cached: repeating it for every node would get this machine banned.
    opening.catch((error: unknown) => hasCode(error, 'ssh-unreachable') && forget(opening));
    const connection = await abortable(opening, signal);
    if (connection.isOpen) return connection;
    forget(opening);
    return abortable(current(), signal);
  }

  /** Has a deadline of its own, so that one node giving up does not fail those that share it. */
  async #open(jump: SshTarget): Promise<Connection> {
    const queue = getOrCreate(this.#loginQueues, formatEndpoint(jump), () =>
      pLimit(LOGINS_PER_JUMP_HOST),
    );
    const deadline = {
      ms: jump.connectTimeoutMs,
      expired: () => unreachable(jump, `no answer in ${formatDuration(jump.connectTimeoutMs)}`),
      signal: this.#closing.signal,
    };
    try {
      return await withDeadline(systemClock, deadline, async (signal) => {
        // Open the previous hop first. Inside the queue, a chain could wait for its own slot.
        if (jump.jump) await this.#shared(jump.jump, signal);
        return queue(() => this.connect(jump, signal, 'jump host'));
      });
    } catch (error) {
      if (!(error instanceof WproxyError) || error.message.startsWith('Jump host')) throw error;
      throw new WproxyError(error.code, `Jump host: ${error.message}`, error.hint);
    }
  }
}

function unlimitedController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

function ignore(): void {
  // The caller that awaited this promise has already seen the error.
}
