import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { pipeline, type Duplex } from 'node:stream';
import { abortable } from '../../support/abortable.js';
import { ended, killGroup, OWN_GROUP } from '../../support/child-process.js';
import { formatEndpoint } from '../../support/endpoint.js';
import { messageOf, WproxyError } from '../../support/errors.js';
import { BRIDGE } from '../bridge.js';
import { CommandOutput } from '../command-output.js';
import { commandRefused, tooMuchOutput, unreachable } from '../failures.js';
import type { OutputBudget } from '../output-budget.js';
import type { Settle } from '../password-budget.js';
import { tunnelThrough } from '../tunnel.js';
import type { ExecResult, Link, Role, SshTarget } from '../types.js';
import { asArguments, literal, loginArguments, pathOption, type Options } from './arguments.js';
import { clientFailed, loginFailure } from './failures.js';
import { Prompts } from './prompts.js';

/** Windows' ssh cannot share a connection, so each command logs in again, and takes no secret. */
const SHARES = process.platform !== 'win32';
/** The shared connection ends by itself when it is idle for this long, even if wproxy is killed. */
const IDLE_SECONDS = 60;
const EXIT_MS = 2000;
const KEPT_LOG = 32 * 1024;
const SSH_FAILED = 255;
/** As for the built-in client, only a call's deadline counts on a node. */
const UNANSWERED_KEEPALIVES = { node: '100000', 'jump host': '3' };

export interface OpenSshOptions {
  readonly target: SshTarget;
  readonly role: Role;
  readonly env: NodeJS.ProcessEnv;
  readonly budget: OutputBudget;
  /** Lines of known_hosts. With `isOnlyKey`, ssh reads no other file. */
  readonly trusted: { readonly lines: readonly string[]; readonly isOnlyKey: boolean };
  /** Opens the way to a host that cannot be dialled directly. */
  readonly tunnel: ((signal: AbortSignal) => Promise<Duplex>) | undefined;
}

/** A session through the user's own ssh: one process logs in, and each command shares its login. */
export class OpenSshSession implements Link {
  readonly #folder = mkdtempSync(join(tmpdir(), 'wproxy-'));
  readonly #control = join(this.#folder, 'ssh');
  readonly #closing = new AbortController();
  readonly #servers: Server[] = [];
  readonly #children = new Set<ChildProcessWithoutNullStreams>();
  #env: NodeJS.ProcessEnv;
  /** Starts a command, once it is followed by one. */
  #arguments: readonly string[] = [];
  /** Why the way to the host closed. It says more than ssh can. */
  #tunnelFailure: WproxyError | undefined;

  constructor(private readonly options: OpenSshOptions) {
    this.#env = { ...options.env, SSH_ASKPASS_REQUIRE: 'never' };
  }

  get isOpen(): boolean {
    return !this.#closing.signal.aborted && (!SHARES || existsSync(this.#control));
  }

  async establish(
    permit: (signal: AbortSignal) => Promise<Settle>,
    signal: AbortSignal,
  ): Promise<void> {
    const { target } = this.options;
    const prompts = new Prompts(target, () => permit(this.#closing.signal));
    let log = '';
    try {
      const options = { ...this.#hostKeys(), ...this.#route(), ...this.#secrets(prompts) };
      const child = this.#spawn(this.#login(options));
      child.stdin.end();
      child.stdout.resume();
      child.stderr.on('data', (text: Buffer) => (log = (log + text.toString()).slice(-KEPT_LOG)));
      const exit = ended(child).catch((error: unknown) => {
        throw clientFailed(messageOf(error));
      });
      await abortable(abortable(exit, this.#closing.signal), signal);
      if (child.exitCode !== 0) throw loginFailure(target, log, this.#tunnelFailure);
      prompts.end(log);
    } catch (error) {
      prompts.end(log);
      this.close();
      throw error;
    }
  }

  async exec(command: string, stdin: string, signal: AbortSignal): Promise<ExecResult> {
    const { target, budget } = this.options;
    signal.throwIfAborted();
    if (!this.isOpen) throw unreachable(target, 'the connection was lost');
    const child = this.#spawn([...this.#arguments, command]);
    const output = new CommandOutput(budget);
    try {
      await new Promise((resolve, reject) => {
        output.listenTo(child, (cause) => reject(tooMuchOutput(target, cause)));
        child.stdin.end(stdin);
        abortable(ended(child), signal).then(resolve, reject);
      });
      const result = output.read();
      if (result.exitCode !== SSH_FAILED) return result;
      if (/exec request failed|refused by peer/.test(result.stderr)) throw commandRefused(target);
      return { ...result, exitCode: null };
    } catch (error) {
      this.close();
      throw error;
    } finally {
      output.discard();
    }
  }

  forward(next: SshTarget): Promise<Duplex> {
    const child = this.#spawn(['-W', formatEndpoint(next), ...this.#arguments]);
    return Promise.resolve(tunnelThrough(child, (words) => unreachable(next, `ssh: ${words}`)));
  }

  close(): void {
    this.#close(unreachable(this.options.target, 'the connection was closed'));
  }

  #close(reason: unknown): void {
    if (this.#closing.signal.aborted) return;
    // First, so that ssh cannot go on once a prompt is left unanswered.
    for (const child of this.#children) killGroup(child, 'SIGKILL');
    this.#closing.abort(reason);
    for (const server of this.#servers) server.close();
    const remove = (): void => rmSync(this.#folder, { recursive: true, force: true });
    if (!existsSync(this.#control)) remove();
    else {
      const limits = { env: this.#env, stdio: 'ignore', timeout: EXIT_MS } as const;
      void ended(spawn('ssh', ['-Oexit', ...this.#arguments], limits)).then(remove, remove);
    }
  }

  /** Returns the arguments that log in, and notes those that then start a command. */
  #login(options: Options): string[] {
    const { target, role } = this.options;
    const login = loginArguments(target, {
      ...options,
      ServerAliveCountMax: UNANSWERED_KEEPALIVES[role],
      ControlPath: SHARES ? pathOption(this.#control) : 'none',
    });
    // Only this level shows what sshd says in place of its version.
    const logging = '-oLogLevel=DEBUG1';
    if (!SHARES) {
      this.#arguments = login;
      return [logging, ...login, 'exit'];
    }
    // If the shared connection is gone, ssh would dial by itself, unless its ProxyCommand fails.
    const shared = { ControlPath: pathOption(this.#control), ProxyCommand: 'false' };
    this.#arguments = ['-F', 'none', '-T', ...asArguments(shared), '--', 'shared'];
    return [logging, '-N', '-oControlMaster=yes', `-oControlPersist=${IDLE_SECONDS}`, ...login];
  }

  #hostKeys(): Options {
    const { target, trusted } = this.options;
    const own = join(this.#folder, 'known_hosts');
    writeFileSync(own, `${trusted.lines.join('\n')}\n`);
    // ssh names the last line that it found, so the user's own files come last.
    const files = trusted.isOnlyKey ? [own] : [own, ...target.knownHosts];
    return {
      UserKnownHostsFile: files.map(pathOption).join(' '),
      GlobalKnownHostsFile: trusted.isOnlyKey && 'none',
    };
  }

  /** wproxy opens the tunnel, so that jump hosts are checked and shared as for any other host. */
  #route(): Options {
    const { tunnel } = this.options;
    if (!tunnel) return { ProxyCommand: 'none' };
    const note = (error: unknown): void => {
      if (error instanceof WproxyError) this.#tunnelFailure = error;
    };
    this.#serve('WPROXY_SSH_TUNNEL', (ssh) => {
      tunnel(this.#closing.signal).then(
        (stream) => pipeline(ssh, stream, ssh, note),
        (error: unknown) => this.#close(error),
      );
    });
    return { ProxyCommand: literal(`"${process.execPath}" "${BRIDGE}"`) };
  }

  #secrets(prompts: Prompts): Options {
    const { password, passphrase } = this.options.target;
    if (!SHARES || !(password ?? passphrase)) return { BatchMode: 'yes' };
    this.#serve('WPROXY_SSH_PROMPTS', (askpass) => {
      prompts.answer(askpass).catch((error: unknown) => this.#close(error));
    });
    this.#env = {
      // Before 8.4, ssh uses an askpass program only if there is a display.
      DISPLAY: 'none',
      ...this.#env,
      PATH: [this.#env.PATH ?? '/usr/bin', dirname(process.execPath)].join(delimiter),
      SSH_ASKPASS: BRIDGE,
      SSH_ASKPASS_REQUIRE: 'force',
    };
    const off = !password && 'no';
    return { BatchMode: 'no', PasswordAuthentication: off, KbdInteractiveAuthentication: off };
  }

  /** Listens for the bridge, which finds the socket in `variable`. */
  #serve(variable: string, onConnection: (socket: Socket) => void): void {
    const name = `${basename(this.#folder)}-${variable}`;
    const path = SHARES ? join(this.#folder, String(this.#servers.length)) : `\\\\.\\pipe\\${name}`;
    const server = createServer((socket) => {
      socket.on('error', () => undefined);
      this.#closing.signal.addEventListener('abort', () => socket.destroy());
      onConnection(socket);
    });
    server.on('error', (error) => this.#close(clientFailed(error.message)));
    this.#servers.push(server.listen(path));
    this.#env = { ...this.#env, [variable]: path };
  }

  #spawn(args: readonly string[]): ChildProcessWithoutNullStreams {
    const child = spawn('ssh', args, { ...OWN_GROUP, env: this.#env });
    child.stdin.on('error', () => undefined);
    this.#children.add(child);
    return child.on('exit', () => this.#children.delete(child));
  }
}
