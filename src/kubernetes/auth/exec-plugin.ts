import { type ChildProcess, spawn } from 'node:child_process';
import * as z from 'zod';
import { ended } from '../../support/child-process.js';
import { withDeadline } from '../../support/clock.js';
import { formatDuration } from '../../support/duration.js';
import { hasCode, WproxyError } from '../../support/errors.js';
import { parseJson } from '../../support/json.js';
import { lookUpProgram } from '../../support/programs.js';
import { maskPasswordsIn } from '../../support/secret.js';
import { oneLine } from '../../support/shorten.js';
import type { UserEntry } from './kubeconfig-file.js';
import type { Issued, LoginOptions } from './login.js';

/** Long enough to finish a login in a browser, or to type one. */
const TIMEOUT_MS = 60_000;
const INTERACTIVE_TIMEOUT_MS = 300_000;
const MAX_STDOUT = 1024 * 1024;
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

type Exec = NonNullable<UserEntry['exec']>;

/** Runs a kubeconfig's credential plugin once. Unlike kubectl, it gives the plugin a deadline. */
export async function runPlugin(
  exec: Exec,
  clusterInfo: object,
  options: LoginOptions,
): Promise<Issued> {
  const { clock, signal, terminal } = options;
  const interactive = exec.interactiveMode !== 'Never' && terminal?.canAsk === true;
  const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo : undefined };
  const env = {
    ...options.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({
      apiVersion: exec.apiVersion,
      kind: 'ExecCredential',
      spec,
    }),
  };
  const ms = interactive ? INTERACTIVE_TIMEOUT_MS : TIMEOUT_MS;
  const expired = (): Error => failure(exec, `gave no answer in ${formatDuration(ms)}`);
  const stdout = await withDeadline(clock, { ms, expired, signal }, (stop) =>
    run(exec, interactive, { ...options, env, signal: stop }),
  );
  const status = replySchema.safeParse(parseJson(stdout.trim())).data?.status;
  if (!status) throw failure(exec, 'printed no credential');
  return {
    token: status.token,
    cert: status.clientCertificateData,
    key: status.clientKeyData,
    expiresAt: Date.parse(status.expirationTimestamp ?? '') || Infinity,
  };
}

async function run(
  exec: Exec,
  interactive: boolean,
  { env, signal, terminal }: LoginOptions,
): Promise<string> {
  if (interactive) terminal?.interject('');
  let child: ChildProcess;
  try {
    child = spawn(exec.command, exec.args ?? [], {
      env,
      signal,
      killSignal: 'SIGKILL',
      windowsHide: !interactive,
      stdio: interactive ? ['inherit', 'pipe', 'inherit'] : ['ignore', 'pipe', 'pipe'],
    });
  } catch (error) {
    throw await notStarted(exec, env, error);
  }
  let [stdout, stderr] = ['', ''];
  child.stdout?.setEncoding('utf8').on('data', (text: string) => {
    if (stdout.length < MAX_STDOUT) stdout += text;
  });
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + maskPasswordsIn(text)).slice(-MAX_STDERR_SHOWN);
    terminal?.interject(maskPasswordsIn(text));
  });
  try {
    await ended(child);
  } catch (error) {
    throw await notStarted(exec, env, error);
  }
  if (child.exitCode === 0) return stdout;
  const ending = `it ended with ${String(child.exitCode ?? child.signalCode)}`;
  throw failure(exec, `failed: ${oneLine(stderr) || ending}`);
}

async function notStarted(
  exec: Exec,
  env: LoginOptions['env'],
  error: unknown,
): Promise<WproxyError> {
  if ((await lookUpProgram(exec.command, env)) === 'batch-file') {
    const installHint =
      "In the kubeconfig, set the plugin's command to cmd, and start its args with /c and the batch file.";
    return failure(
      { ...exec, installHint },
      'is a batch file, which wproxy cannot start by itself',
    );
  }
  // Never the error's own message, which may repeat the arguments and any secret among them.
  return failure(exec, hasCode(error, 'ENOENT') ? 'is not installed' : 'cannot be started');
}

function failure({ command, installHint }: Exec, cause: string): WproxyError {
  return new WproxyError(
    'api-unauthorized',
    `The kubeconfig's credential plugin ${command} ${cause}`,
    oneLine(installHint ?? '') ||
      'Log in first, so that `kubectl get nodes` works without a prompt.',
  );
}
