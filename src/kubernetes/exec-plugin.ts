import { execFile, type ExecFileException } from 'node:child_process';
import * as z from 'zod';
import { withDeadline, type Clock } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import { hasCode, WproxyError } from '../support/errors.js';
import { maskPasswordsIn } from '../support/secret.js';
import type { UserEntry } from './kubeconfig-file.js';
import type { Environment } from './kubeconfig.js';

/** Long enough to finish a login in a browser. */
const TIMEOUT_MS = 60_000;
const MAX_STDERR_SHOWN = 400;

const replySchema = z.object({
  status: z
    .object({
      token: z.string().nullish(),
      clientCertificateData: z.string().nullish(),
      clientKeyData: z.string().nullish(),
      expirationTimestamp: z.string().nullish(),
    })
    .refine((status) => status.token || status.clientCertificateData),
});

export type PluginCredential = z.output<typeof replySchema>['status'];

export interface PluginOptions {
  readonly env: Environment;
  readonly clock: Clock;
  /** Ends a plugin that is still running. */
  readonly signal: AbortSignal;
}

/**
 * A kubeconfig's credential plugin. The Kubernetes client's own runner cannot be stopped, starts the
 * plugin anew for every request unless it names an expiry, and omits KUBERNETES_EXEC_INFO.
 */
export class ExecPlugin {
  #credential: Promise<PluginCredential> | null = null;
  #expiresAt = Infinity;

  constructor(
    private readonly exec: NonNullable<UserEntry['exec']>,
    private readonly clusterInfo: object,
    private readonly options: PluginOptions,
  ) {}

  /** Concurrent requests share one run. */
  credential(): Promise<PluginCredential> {
    if (this.options.clock.date().getTime() >= this.#expiresAt) this.forget();
    return (this.#credential ??= this.#fetch());
  }

  forget(): void {
    this.#credential = null;
    this.#expiresAt = Infinity;
  }

  async #fetch(): Promise<PluginCredential> {
    const { clock, signal } = this.options;
    const expired = (): Error => this.#failure(`gave no answer in ${formatDuration(TIMEOUT_MS)}`);
    try {
      const deadline = { ms: TIMEOUT_MS, expired, signal };
      const credential = this.#parse(await withDeadline(clock, deadline, (s) => this.#run(s)));
      this.#expiresAt = Date.parse(credential.expirationTimestamp ?? '') || Infinity;
      return credential;
    } catch (error) {
      this.forget();
      throw error;
    }
  }

  #run(signal: AbortSignal): Promise<string> {
    const { command, args } = this.exec;
    const options = { env: this.#environment(), signal, windowsHide: true };
    return new Promise((resolve, reject) => {
      const child = execFile(command, args ?? [], options, (error, stdout, stderr) => {
        child.kill('SIGKILL');
        if (error) reject(this.#failure(describeExit(error, stderr)));
        else resolve(stdout);
      });
      child.stdin?.end();
    });
  }

  #environment(): Environment {
    const { apiVersion, env, provideClusterInfo } = this.exec;
    const spec = { interactive: false, cluster: provideClusterInfo ? this.clusterInfo : undefined };
    return {
      ...this.options.env,
      ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
    };
  }

  #parse(stdout: string): PluginCredential {
    try {
      return replySchema.parse(JSON.parse(stdout.trim())).status;
    } catch {
      throw this.#failure('printed no credential');
    }
  }

  #failure(cause: string): WproxyError {
    return new WproxyError(
      'api-unauthorized',
      `The kubeconfig's credential plugin ${this.exec.command} ${cause}`,
      this.exec.installHint ||
        'Log in first, so that `kubectl get nodes` works without asking anything.',
    );
  }
}

/** Never the error's own message, which repeats the arguments and any secret among them. */
function describeExit(error: ExecFileException, stderr: string): string {
  if (hasCode(error, 'ENOENT')) return 'is not installed';
  const said = maskPasswordsIn(stderr.trim()).slice(-MAX_STDERR_SHOWN);
  return `failed: ${said || `it ended with ${String(error.code ?? error.signal)}`}`;
}
