import type { AnyAuthMethod, ParsedKey } from 'ssh2';
import { WproxyError, type Problem } from '../support/errors.js';
import { agentKeys, agentWithOnly } from './agent.js';
import { loginRefused } from './failures.js';
import type { KeyFile } from './key-file.js';
import type { Settle } from './password-budget.js';
import type { SshTarget } from './types.js';

/** Waits until the host that presented `hostKey` may be sent the password, or throws why not. */
export type PasswordPermit = (hostKey: string, ended: AbortSignal) => Promise<Settle>;

/** Yields each attempt, and is resumed with whether it completed a step of the login. */
type Attempts<Result> = AsyncGenerator<AnyAuthMethod, Result, boolean>;

/**
 * Chooses what to log in with: key files, the password, then the agent, whose many keys could use
 * up the attempts that the server allows. If the server asks for a second step, it starts over.
 */
export class Login {
  readonly #tried = new Set<string>();
  /** The keys, in base64, that were refused or have done their step. None is offered again. */
  readonly #spentKeys = new Set<string>();
  #attempts: Attempts<undefined> | undefined;
  #connection = new AbortController();
  #offered: readonly string[] | null = null;
  #agentKeys: readonly ParsedKey[] | undefined;
  #settlePassword: Settle | undefined;
  #isPasswordSpent = false;
  /** Why the password was not sent. */
  #withheld: WproxyError | undefined;

  constructor(
    private readonly target: SshTarget,
    private readonly files: readonly KeyFile[],
    private readonly agentPath: string | undefined,
    private readonly permit: PasswordPermit,
  ) {
    const problem = this.#blockingProblem();
    if (problem && !target.password && !agentPath) throw keyUnusable(problem);
  }

  /** `offered` is what the server takes, which it tells only after a first attempt. */
  async next(
    hostKey: string,
    offered: readonly string[] | null,
    wasAccepted: boolean,
  ): Promise<AnyAuthMethod | false> {
    this.#offered = offered;
    this.#answered(wasAccepted);
    this.#attempts ??= this.#steps(hostKey);
    return (await this.#attempts.next(wasAccepted)).value ?? false;
  }

  /** Ends this connection's login. Another connection goes on with what is left to try. */
  end(isLoggedIn: boolean): void {
    this.#answered(isLoggedIn);
    this.#attempts = undefined;
    this.#connection.abort();
    this.#connection = new AbortController();
  }

  async hasMoreToTry(): Promise<boolean> {
    const keys = [...this.files.flatMap(({ key }) => key ?? []), ...(await this.#heldKeys())];
    const hasPassword = this.target.password !== undefined && !this.#tried.has('the password');
    return (hasPassword && !this.#withheld) || keys.some((key) => !this.#spentKeys.has(idOf(key)));
  }

  refusal(reason?: string): WproxyError {
    if (this.#withheld) return this.#withheld;
    const problem = this.#blockingProblem();
    if (problem && !this.target.password) return keyUnusable(problem);
    return loginRefused(this.target, [
      reason,
      `tried ${[...this.#tried].join(', ') || 'nothing: there is no usable key, agent or password'}`,
      this.#offered ? `the server takes ${this.#offered.join(', ')}` : undefined,
      ...this.files.map((file) => file.problem?.message),
    ]);
  }

  async *#steps(hostKey: string): Attempts<undefined> {
    // Asking first costs a round trip, but no attempt: a key may be welcome only as the second step.
    if (this.target.password || !this.files.some(({ key }) => key)) yield this.#question();
    const used = new Set<string>();
    while (
      (yield* this.#withKeyFiles(used)) ||
      (yield* this.#withPassword(used, hostKey)) ||
      (yield* this.#withAgent(used))
    );
    return undefined;
  }

  *#withKeyFiles(used: Set<string>): Generator<AnyAuthMethod, boolean, boolean> {
    for (const { key, path } of this.files) {
      if (!key || !this.#claim(key, used)) continue;
      this.#tried.add(`the key ${path}`);
      if (yield { type: 'publickey', username: this.target.user, key }) return this.#did(key, used);
    }
    return false;
  }

  /** Sends the password by one method only: every failure counts towards locking the account. */
  async *#withPassword(used: Set<string>, hostKey: string): Attempts<boolean> {
    const { user: username, password } = this.target;
    const type = (['password', 'keyboard-interactive'] as const).find((it) => this.#takes(it));
    if (!password || !type || this.#isPasswordSpent || used.has('password')) return false;
    used.add('password');
    this.#isPasswordSpent = true;
    try {
      this.#settlePassword = await this.permit(hostKey, this.#connection.signal);
    } catch (error) {
      if (!(error instanceof WproxyError)) throw error;
      this.#withheld = error;
      return false;
    }
    this.#tried.add('the password');
    const unsent = [password];
    const wasAccepted = yield type === 'password'
      ? { type, username, password: password.reveal() }
      : {
          type,
          username,
          prompt: (_name, _instructions, _language, prompts, answer) =>
            answer(prompts.map(({ echo }) => (echo ? '' : (unsent.pop()?.reveal() ?? '')))),
        };
    this.#isPasswordSpent = !wasAccepted;
    return wasAccepted;
  }

  async *#withAgent(used: Set<string>): Attempts<boolean> {
    if (!this.agentPath || !this.#takes('publickey')) return false;
    for (const key of await this.#heldKeys()) {
      if (!this.#claim(key, used)) continue;
      const signing = new Set<ParsedKey>();
      const agent = agentWithOnly(this.agentPath, key, () => signing.add(key));
      yield { type: 'agent', username: this.target.user, agent };
      if (!signing.has(key)) continue;
      this.#did(key, used);
      // ssh2 does not pass on the server's answer to an agent's key.
      yield this.#question();
      return true;
    }
    return false;
  }

  /** The agent's keys that the target names come first. With IdentitiesOnly, there are no others. */
  async #heldKeys(): Promise<readonly ParsedKey[]> {
    if (this.#agentKeys || !this.agentPath) return this.#agentKeys ?? [];
    const held = await agentKeys(this.agentPath);
    const named = held?.filter((key) => this.#isNamed(key)) ?? [];
    const keys = [...new Set([...named, ...(this.target.identitiesOnly ? [] : (held ?? []))])];
    this.#tried.add(held ? `${keys.length} agent key(s)` : 'the agent, which did not answer');
    return (this.#agentKeys = keys);
  }

  #claim(key: ParsedKey, used: Set<string>): boolean {
    const id = idOf(key);
    if (!this.#takes('publickey') || this.#spentKeys.has(id) || used.has(id)) return false;
    this.#spentKeys.add(id);
    return true;
  }

  /** Notes a key that completed a step, which a new connection would need again. */
  #did(key: ParsedKey, used: Set<string>): true {
    this.#spentKeys.delete(idOf(key));
    used.add(idOf(key));
    return true;
  }

  #answered(wasAccepted: boolean): void {
    this.#settlePassword?.(wasAccepted);
    this.#settlePassword = undefined;
  }

  #question(): AnyAuthMethod {
    return { type: 'none', username: this.target.user };
  }

  #takes(method: string): boolean {
    return this.#offered?.includes(method) ?? true;
  }

  #isNamed(key: ParsedKey): boolean {
    return this.files.some(({ publicBytes }) => publicBytes.includes(key.getPublicSSH()));
  }

  #blockingProblem(): Problem | undefined {
    const hasKey =
      this.files.some(({ key }) => key) || this.#agentKeys?.some((key) => this.#isNamed(key));
    return hasKey ? undefined : this.files[0]?.problem;
  }
}

function idOf(key: ParsedKey): string {
  return key.getPublicSSH().toString('base64');
}

function keyUnusable({ message, hint }: Problem): WproxyError {
  return new WproxyError('ssh-key-unusable', message, hint);
}
