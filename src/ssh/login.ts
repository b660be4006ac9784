import ssh2, { type AnyAuthMethod, type BaseAgent, type ParsedKey } from 'ssh2';
import { formatEndpoint } from '../support/endpoint.js';
import { WproxyError, type Problem } from '../support/errors.js';
import { getOrCreate } from '../support/maps.js';
import type { Secret } from '../support/secret.js';
import { loadKeyFile, type KeyFile } from './key-file.js';
import type { SshTarget } from './types.js';

const WINDOWS_AGENT = '\\\\.\\pipe\\openssh-ssh-agent';

const REMEDY =
  "Check ssh.user and the key or password. On Windows, an administrator's public key belongs in " +
  '%ProgramData%\\ssh\\administrators_authorized_keys, open to SYSTEM and Administrators only. ' +
  'wproxy cannot log in with certificates, hardware keys or Kerberos, even where ssh can.';

/** What a dialer can log in with. Decrypting a key is slow by design, so each is loaded once. */
export class Credentials {
  readonly #keys = new Map<string, Promise<KeyFile>>();
  readonly #agentPath: string | undefined;

  constructor(env: NodeJS.ProcessEnv) {
    this.#agentPath =
      env.SSH_AUTH_SOCK || (process.platform === 'win32' ? WINDOWS_AGENT : undefined);
  }

  async loginFor(target: SshTarget): Promise<Login> {
    const { privateKeys, passphrase, password, agent = this.#agentPath } = target;
    const files = await Promise.all(
      privateKeys.map((path) =>
        getOrCreate(this.#keys, JSON.stringify([path, passphrase?.reveal()]), () =>
          loadKeyFile(path, passphrase),
        ),
      ),
    );
    const problem = blockingProblem(files);
    if (problem && !password && !agent) throw keyUnusable(problem);
    return new Login(target, files, agent ?? undefined);
  }
}

/** Tries the login methods for one connection, in order: key files, the password, the agent. */
export class Login {
  readonly #tried: string[] = [];
  readonly #attempts: Generator<AnyAuthMethod, undefined>;
  #agentHoldsNamedKey = false;
  #offered: readonly string[] | null = null;

  constructor(
    private readonly target: SshTarget,
    private readonly files: readonly KeyFile[],
    private readonly agentPath: string | undefined,
  ) {
    this.#attempts = this.#plan();
  }

  /** `offered` is what the server takes, which it tells only after a first refusal. */
  next(offered: readonly string[] | null): AnyAuthMethod | false {
    this.#offered = offered;
    return this.#attempts.next().value ?? false;
  }

  refusal(reason?: string): WproxyError {
    const problem = blockingProblem(this.files);
    if (problem && !this.target.password && !this.#agentHoldsNamedKey) return keyUnusable(problem);
    const details = [
      reason,
      `tried ${this.#tried.join(', ') || 'nothing: there is no usable key, agent or password'}`,
      this.#offered && `the server takes ${this.#offered.join(', ')}`,
      ...this.files.map((file) => file.problem?.message),
    ];
    return new WproxyError(
      'ssh-auth-failed',
      `${formatEndpoint(this.target)} refused the login as ${this.target.user} (${details.filter(Boolean).join('; ')})`,
      REMEDY,
    );
  }

  *#plan(): Generator<AnyAuthMethod, undefined> {
    const { user: username, password } = this.target;
    for (const { key, path } of this.files) {
      if (!key || !this.#mayTry('publickey')) continue;
      this.#tried.push(`the key ${path}`);
      yield { type: 'publickey', username, key };
    }
    if (this.#offered === null) yield { type: 'none', username };
    if (password) yield* this.#withPassword(username, password);
    // Last, because an agent with many keys uses up the attempts that the server allows.
    if (this.agentPath && this.#mayTry('publickey')) {
      yield { type: 'agent', username, agent: this.#agent(this.agentPath) };
    }
    return undefined;
  }

  /** Sends the password by one method only: every failure counts towards locking the account. */
  *#withPassword(username: string, password: Secret): Generator<AnyAuthMethod> {
    if (this.#mayTry('password')) {
      this.#tried.push('the password');
      yield { type: 'password', username, password: password.reveal() };
    } else if (this.#mayTry('keyboard-interactive')) {
      this.#tried.push('the password');
      const unsent = [password];
      yield {
        type: 'keyboard-interactive',
        username,
        prompt: (_name, _instructions, _language, prompts, answer) =>
          answer(prompts.map(({ echo }) => (echo ? '' : (unsent.pop()?.reveal() ?? '')))),
      };
    }
  }

  /**
   * Offers the agent's keys that the target names first. With IdentitiesOnly, it offers no others.
   */
  #agent(path: string): BaseAgent {
    const agent = ssh2.createAgent(path) as BaseAgent<ParsedKey>;
    const list = agent.getIdentities.bind(agent);
    const isNamed = (key: ParsedKey): boolean =>
      this.files.some(({ publicBytes }) => publicBytes.includes(key.getPublicSSH()));
    agent.getIdentities = (done) =>
      list((error, listed = []) => {
        const held = listed as ParsedKey[];
        this.#agentHoldsNamedKey = held.some(isNamed);
        const others = this.target.identitiesOnly ? [] : held.filter((key) => !isNamed(key));
        const keys = [...held.filter(isNamed), ...others];
        this.#tried.push(error ? 'the agent, which did not answer' : `${keys.length} agent key(s)`);
        done(null, keys);
      });
    return agent;
  }

  #mayTry(method: string): boolean {
    return this.#offered?.includes(method) ?? true;
  }
}

function blockingProblem(files: readonly KeyFile[]): Problem | undefined {
  return files.some(({ key }) => key) ? undefined : files[0]?.problem;
}

function keyUnusable({ message, hint }: Problem): WproxyError {
  return new WproxyError('ssh-key-unusable', message, hint);
}
