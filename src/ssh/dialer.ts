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
import { logIn } from './clients.js';
import { Connection } from './connection.js';
import { Credentials, type PasswordBudgets } from './credentials.js';
import { Busy, unreachable } from './failures.js';
import { HostKeys } from './host-keys.js';
import { OutputBudget } from './output-budget.js';
import { runProxyCommand } from './tunnel.js';
import type {
  HostKeyReader,
  Link,
  OnQueued,
  PresentedKey,
  Role,
  SshDialer,
  SshTarget,
} from './types.js';

/** By default, sshd starts to drop connections when ten have not logged in yet (MaxStartups). */
const LOGINS_PER_JUMP_HOST = 4;
const BUSY_PAUSE_MS = { first: 250, longest: 3000 };
/** The share of connectTimeout in which to try again, so that sshd's words outlast the deadline. */
const BUSY_SHARE = 0.85;

export interface DialerOptions {
  readonly env?: NodeJS.ProcessEnv;
  /** Records a new host key only before it sends that host a password. */
  readonly readOnly?: boolean;
  readonly budgets?: PasswordBudgets;
}

/** Make one for each run: it caches key files, known_hosts and refused logins. */
export function createDialer({
  env = process.env,
  readOnly = false,
  budgets,
}: DialerOptions = {}): SshDialer & HostKeyReader {
  return new Dialer(env, new Credentials(env, budgets), new HostKeys(!readOnly));
}

class JumpFailure extends WproxyError {}

class Dialer implements SshDialer, HostKeyReader {
  readonly #jumps = new Map<string, Promise<Link>>();
  readonly #loginQueues = new Map<string, LimitFunction>();
  readonly #output = new OutputBudget();
  #closing = unlimitedController();

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly credentials: Credentials,
    private readonly hostKeys: HostKeys,
  ) {}

  async connect(
    target: SshTarget,
    signal: AbortSignal,
    onQueued?: OnQueued,
    role: Role = 'node',
  ): Promise<Link> {
    signal.throwIfAborted();
    const { env, credentials } = this;
    const hostKey = await abortable(this.hostKeys.checkFor(target), signal);
    const reach = (until: AbortSignal): Promise<Duplex> => this.#reach(target, until);
    const call = { target, role, hostKey, credentials, budget: this.#output, env, reach, signal };
    return whileBusy(target, signal, () => logIn({ ...call, onQueued }));
  }

  async readHostKey(
    target: SshTarget,
    unwantedTypes: readonly string[],
    signal: AbortSignal,
  ): Promise<PresentedKey> {
    const hostKey = await abortable(this.hostKeys.checkFor(target, unwantedTypes), signal);
    return whileBusy(target, signal, async () => {
      const socket = await this.#reach(target, signal);
      const connection = new Connection(target, socket, 'node', this.#output);
      return hostKey.examine(await connection.presentedKey(hostKey, signal));
    });
  }

  close(): void {
    this.#closing.abort();
    this.#closing = unlimitedController();
    for (const jump of this.#jumps.values()) jump.then((open) => open.close(), ignore);
    this.#jumps.clear();
  }

  async #reach(target: SshTarget, signal: AbortSignal): Promise<Duplex> {
    const { jump, proxyCommand } = target;
    try {
      if (jump) return await this.#tunnel(jump, target, signal);
    } catch (error) {
      if (!proxyCommand || !hasCode(error, 'ssh-jump-refused')) throw error;
    }
    if (proxyCommand) return runProxyCommand(target, proxyCommand, this.env);
    return connectTcp({ host: target.address, port: target.port, noDelay: true });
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

  async #shared(jump: SshTarget, signal: AbortSignal): Promise<Link> {
    const id = JSON.stringify(jump);
    const current = (): Promise<Link> => getOrCreate(this.#jumps, id, () => this.#open(jump));
    const forget = (stale: Promise<Link>): void => {
      if (this.#jumps.get(id) === stale) this.#jumps.delete(id);
    };
    const opening = current();
    // A refused login is cached: repeating it for every node would get this machine banned.
    opening.catch((error: unknown) => hasCode(error, 'ssh-unreachable') && forget(opening));
    const connection = await abortable(opening, signal);
    if (connection.isOpen) return connection;
    connection.close();
    forget(opening);
    return abortable(current(), signal);
  }

  /** Has a deadline of its own, so that one node giving up does not fail those that share it. */
  async #open(jump: SshTarget): Promise<Link> {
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
        return queue(() => this.connect(jump, signal, undefined, 'jump host'));
      });
    } catch (error) {
      if (!(error instanceof WproxyError) || error instanceof JumpFailure) throw error;
      throw new JumpFailure(error.code, `Jump host: ${error.message}`, error.hint);
    }
  }
}

async function whileBusy<T>(
  { connectTimeoutMs }: SshTarget,
  signal: AbortSignal,
  attempt: () => Promise<T>,
): Promise<T> {
  const end = systemClock.now() + connectTimeoutMs * BUSY_SHARE;
  for (let ms = BUSY_PAUSE_MS.first; ; ms = Math.min(2 * ms, BUSY_PAUSE_MS.longest)) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Busy) || systemClock.now() + ms > end) throw error;
      // At random, so that hosts which share an sshd do not all come back together.
      await systemClock.sleep(ms * (1 - Math.random() / 2), signal);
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
