import type { Duplex } from 'node:stream';
import ssh2, { type AnyAuthMethod, type Client, type ConnectConfig } from 'ssh2';
import { WproxyError } from '../support/errors.js';
import { abortable } from '../support/abortable.js';
import { KEY_EXCHANGES } from './algorithms.js';
import { CommandOutput } from './command-output.js';
import {
  commandRefused,
  droppedAtLogin,
  forwardingRefused,
  handshakeFailure,
  printable,
  TooManyAttempts,
  tooMuchOutput,
  turnedAway,
  unreachable,
} from './failures.js';
import type { HostKeyCheck } from './host-keys.js';
import type { Login } from './login.js';
import type { OutputBudget } from './output-budget.js';
import type { ExecResult, Link, Role, SshTarget } from './types.js';

const KEEPALIVE_MS = 10_000;
/**
 * Windows' sshd answers no keepalive while PowerShell is slow to read its input, so on a node only
 * each call's deadline counts. Keepalives are still sent: a restarted host answers with a reset.
 */
const UNANSWERED_KEEPALIVES = { node: Infinity, 'jump host': 3 };
const ADMINISTRATIVELY_PROHIBITED = 1;

type SshError = Error & { readonly level?: string; readonly code?: unknown };

/** One SSH connection over `socket`, which it owns and destroys. */
export class Connection implements Link {
  readonly #client: Client = new ssh2.Client();
  readonly #ended: Promise<SshError>;
  #end: (cause: SshError) => void = () => undefined;
  #isOpen = true;
  /** The first that the server sent. */
  #greeting = '';

  constructor(
    private readonly target: SshTarget,
    private readonly socket: Duplex,
    private readonly role: Role,
    private readonly budget: OutputBudget,
  ) {
    this.#ended = new Promise((resolve) => (this.#end = resolve));
    const dropped = (): void => this.#destroy(new Error('the connection was closed'));
    // These listeners stay: Windows resets every connection at its close, so errors also come late.
    socket.on('error', (error) => this.#destroy(error));
    // ssh2 reports a greeting only if the server's version follows it.
    this.#client.on('greeting', () => (this.#greeting = ''));
    this.#client.on('end', dropped).on('close', dropped);
    this.#client.on('error', (error: SshError) => {
      // When the agent declines to sign, ssh2 goes on to the next key.
      if (error.level !== 'agent') this.#destroy(error);
    });
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Verifies the host, and only then logs in. */
  async establish(hostKey: HostKeyCheck, login: Login, signal: AbortSignal): Promise<void> {
    let presented = '';
    let isVerified = false;
    let isLoggingIn = false;
    const ready = new Promise<null>((resolve) => {
      this.#client.on('ready', () => isVerified && resolve(null));
      this.#client.on('change password', () => {
        this.#destroy(login.refusal('the password has expired'));
      });
      this.#connect(hostKey, {
        keepaliveInterval: KEEPALIVE_MS,
        keepaliveCountMax: UNANSWERED_KEEPALIVES[this.role],
        hostVerifier: (key: Buffer): boolean => {
          presented = key.toString('base64');
          isVerified = this.#accepts(hostKey, presented);
          return isVerified;
        },
        authHandler: (offered, wasAccepted, attempt) => {
          isLoggingIn = isVerified;
          if (!isVerified) return false;
          // ssh2 takes false for "nothing is left", which its types leave out.
          const send = attempt as (method: AnyAuthMethod | false) => void;
          login
            .next(presented, offered, wasAccepted)
            .then((method) => this.#isOpen && send(method))
            .catch((error: unknown) => this.#destroy(error as Error));
          return undefined;
        },
      });
    });
    const explain = (error: SshError): Error => {
      if (!isLoggingIn) return this.#handshakeFailure(error);
      if (error instanceof WproxyError) return error;
      if (error.level === 'client-authentication') return login.refusal();
      // A number is the server's reason for hanging up, such as too many attempts.
      if (typeof error.code !== 'number') return droppedAtLogin(this.target);
      const { code, message, hint } = login.refusal(printable(error.message));
      return new TooManyAttempts(code, message, hint);
    };
    try {
      const error = await this.#untilAborted(signal, Promise.race([ready, this.#ended]));
      if (error) throw explain(error);
      login.end(true);
      await abortable(hostKey.loggedIn(presented), signal);
    } catch (error) {
      login.end(false);
      this.close();
      throw error;
    }
  }

  /** Hangs up as soon as the host has presented its key. Returns it in base64. */
  async presentedKey(hostKey: HostKeyCheck, signal: AbortSignal): Promise<string> {
    const presented = new Promise<string>((resolve) => {
      const hostVerifier = (key: Buffer): boolean => {
        resolve(key.toString('base64'));
        return false;
      };
      this.#connect(hostKey, { hostVerifier });
    });
    try {
      const outcome = await abortable(Promise.race([presented, this.#ended]), signal);
      if (typeof outcome === 'string') return outcome;
      throw this.#handshakeFailure(outcome);
    } finally {
      this.close();
    }
  }

  async exec(command: string, stdin: string, signal: AbortSignal): Promise<ExecResult> {
    signal.throwIfAborted();
    const output = new CommandOutput(this.budget);
    const result = new Promise<ExecResult>((resolve, reject) => {
      const lost = (): Error => unreachable(this.target, 'the connection was lost');
      if (!this.#isOpen || !this.socket.writable) throw lost();
      let finish = (): void => reject(lost());
      // Deferred, so that output which arrived just before the end is still read.
      void this.#ended.then(() => setImmediate(() => finish()));
      this.#client.exec(command, (error, channel) => {
        if (error) {
          reject(this.#isOpen ? commandRefused(this.target) : lost());
          return;
        }
        output.listenTo(channel, (cause) => {
          reject(tooMuchOutput(this.target, cause));
          this.close();
        });
        finish = () => resolve(output.read());
        channel.on('close', () => setImmediate(finish)).end(stdin);
      });
    });
    return this.#untilAborted(signal, result).finally(() => output.discard());
  }

  /** Opens a stream to `next` from this host. */
  forward(next: SshTarget): Promise<Duplex> {
    return new Promise((resolve, reject) => {
      if (!this.socket.writable) this.close();
      if (!this.#isOpen) throw unreachable(next, 'the jump host hung up');
      this.#client.forwardOut('127.0.0.1', 0, next.address, next.port, (error, channel) => {
        if (!error) resolve(channel);
        else if ('reason' in error && error.reason === ADMINISTRATIVELY_PROHIBITED) {
          reject(forwardingRefused(this.target, next));
        } else reject(unreachable(next, printable(error.message.replace(/^\(SSH\) /, ''))));
      });
    });
  }

  close(): void {
    try {
      if (this.#isOpen) this.#client.end();
    } catch {
      // The disconnect message is optional, and ssh2 cannot send it at every stage of a handshake.
    }
    this.#destroy(new Error('the connection was closed'));
  }

  #connect({ algorithms }: HostKeyCheck, config: ConnectConfig): void {
    this.#client.connect({
      sock: this.socket,
      username: this.target.user,
      readyTimeout: 0,
      algorithms: { kex: KEY_EXCHANGES, serverHostKey: algorithms },
      ...config,
    });
    this.socket.once(
      'data',
      (chunk: Buffer) => (this.#greeting = chunk.toString('latin1', 0, 4096)),
    );
  }

  #handshakeFailure(error: Error): WproxyError {
    return this.#greeting !== '' && !/^SSH-/m.test(this.#greeting)
      ? turnedAway(this.target, this.#greeting)
      : handshakeFailure(this.target, error);
  }

  #destroy(cause: SshError): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#end(cause);
    this.socket.destroy();
  }

  #accepts(hostKey: HostKeyCheck, key: string): boolean {
    try {
      hostKey.verify(key);
      return true;
    } catch (error) {
      this.#destroy(error as Error);
      return false;
    }
  }

  async #untilAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
    try {
      return await abortable(work, signal);
    } finally {
      if (signal.aborted) this.close();
    }
  }
}
