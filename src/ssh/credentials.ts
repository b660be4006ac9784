import { getOrCreate } from '../support/maps.js';
import { rawAgentKeys } from './agent.js';
import { isForOpenSsh, loadKeyFile, type KeyFile } from './key-file.js';
import { PasswordBudget } from './password-budget.js';
import type { SshTarget } from './types.js';

const WINDOWS_AGENT = '\\\\.\\pipe\\openssh-ssh-agent';

/** By account and password. The inventories of one command share them. */
export type PasswordBudgets = Map<string, PasswordBudget>;

/** What a run can log in with. Decrypting a key is slow by design, so each is loaded once. */
export class Credentials {
  readonly #keys = new Map<string, Promise<KeyFile>>();
  readonly #agentsForOpenSsh = new Map<string, Promise<boolean>>();
  readonly #agentPath: string | undefined;

  constructor(
    env: NodeJS.ProcessEnv,
    private readonly budgets: PasswordBudgets = new Map(),
  ) {
    this.#agentPath =
      env.SSH_AUTH_SOCK || (process.platform === 'win32' ? WINDOWS_AGENT : undefined);
  }

  keyFiles({ privateKeys, passphrase }: SshTarget): Promise<KeyFile[]> {
    return Promise.all(
      privateKeys.map((path) =>
        getOrCreate(this.#keys, JSON.stringify([path, passphrase?.reveal()]), () =>
          loadKeyFile(path, passphrase),
        ),
      ),
    );
  }

  agent({ agent = this.#agentPath }: SshTarget): string | undefined {
    return agent ?? undefined;
  }

  /** Whether a key file or the agent has a certificate or a hardware key. */
  async needOpenSsh(target: SshTarget): Promise<boolean> {
    if ((await this.keyFiles(target)).some((file) => file.needsOpenSsh)) return true;
    const agent = this.agent(target);
    if (!agent) return false;
    return getOrCreate(this.#agentsForOpenSsh, agent, () => rawAgentKeys(agent).then(isForOpenSsh));
  }

  /** `CORP\ops`, `ops@corp.example` and `OPS` may be one account, so they share a budget. */
  budget({ user, password }: SshTarget): PasswordBudget {
    const account = user.toLowerCase().replace(/^.*\\|@.*$/g, '');
    const id = JSON.stringify([account, password?.reveal()]);
    return getOrCreate(this.budgets, id, () => new PasswordBudget());
  }
}
