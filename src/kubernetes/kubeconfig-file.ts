import { dirname, resolve } from 'node:path';
import { parseAllDocuments, YAMLParseError, type ErrorCode } from 'yaml';
import * as z from 'zod';
import { WproxyError } from '../support/errors.js';
import { readText } from '../support/files.js';

export type Kubeconfig = z.output<ReturnType<typeof kubeconfigSchema>>;
export type ClusterEntry = z.output<ReturnType<typeof clusterSchema>>;
export type UserEntry = z.output<ReturnType<typeof userSchema>>;

const YAML_FAULTS: Partial<Record<ErrorCode, string>> = {
  DUPLICATE_KEY: 'repeats a key',
  TAB_AS_INDENT: 'is indented with a tab',
};

const text = z.string().trim().nullish();

/** Paths in the result are absolute. Errors never quote the file, which holds credentials. */
export async function readKubeconfig(path: string): Promise<Kubeconfig> {
  const invalid = (cause: string): WproxyError =>
    new WproxyError(
      'kubeconfig-invalid',
      `${path} is not a valid kubeconfig: ${cause}`,
      'Check it with `kubectl config view --kubeconfig FILE`, or fetch it again.',
    );
  const source = await readText(path, 'the kubeconfig');
  let document: unknown;
  try {
    document = firstDocument(source);
  } catch (error) {
    if (!(error instanceof YAMLParseError)) throw invalid('it is not YAML');
    const fault = YAML_FAULTS[error.code] ?? 'is not YAML';
    throw invalid(`line ${error.linePos?.[0].line ?? 1} ${fault}`);
  }
  const result = kubeconfigSchema(dirname(path)).safeParse(document ?? {});
  if (result.success) return result.data;
  throw invalid(`${result.error.issues[0]?.path.join('.') || 'its top level'} has the wrong type`);
}

/** kubectl ignores any further one. */
function firstDocument(source: string): unknown {
  const [document] = parseAllDocuments(source, { logLevel: 'error', merge: true });
  const [error] = document?.errors ?? [];
  if (error) throw error;
  return document?.toJS();
}

/* eslint-disable @typescript-eslint/explicit-function-return-type -- the schemas define the types */

function kubeconfigSchema(folder: string) {
  const name = z.string();
  const context = z.object({ cluster: text, user: text });
  return z
    .object({
      'current-context': text,
      contexts: z.array(z.object({ name, context: context.nullish() })).nullish(),
      clusters: z.array(z.object({ name, cluster: clusterSchema(folder).nullish() })).nullish(),
      users: z.array(z.object({ name, user: userSchema(folder).nullish() })).nullish(),
    })
    .transform((file) => ({
      currentContext: file['current-context'],
      contexts: (file.contexts ?? []).map((entry) => ({ name: entry.name, ...entry.context })),
      clusters: (file.clusters ?? []).map((entry) => ({ name: entry.name, ...entry.cluster })),
      users: (file.users ?? []).map((entry) => ({ name: entry.name, ...entry.user })),
    }));
}

function clusterSchema(folder: string) {
  return z.object({
    server: text,
    'certificate-authority': pathSchema(folder),
    'certificate-authority-data': text,
    'insecure-skip-tls-verify': z.boolean().nullish(),
    'tls-server-name': text,
    'proxy-url': text,
    extensions: z.array(z.object({ name: text, extension: z.unknown() })).nullish(),
  });
}

function userSchema(folder: string) {
  const exec = z.object({
    apiVersion: text,
    // A bare name is looked up in PATH.
    command: z.string().transform((name) => (/[\\/]/.test(name) ? resolve(folder, name) : name)),
    args: z.array(z.coerce.string()).nullish(),
    env: z.array(z.object({ name: z.string(), value: z.coerce.string() })).nullish(),
    installHint: text,
    provideClusterInfo: z.boolean().nullish(),
  });
  return z.object({
    token: text,
    tokenFile: pathSchema(folder),
    'client-certificate': pathSchema(folder),
    'client-certificate-data': text,
    'client-key': pathSchema(folder),
    'client-key-data': text,
    username: text,
    password: text,
    as: text,
    'as-groups': z.array(z.string()).nullish(),
    exec: exec.nullish(),
    'auth-provider': z.looseObject({ name: z.string() }).nullish(),
  });
}

function pathSchema(folder: string) {
  return text.transform((path) => path && resolve(folder, path)).optional();
}
