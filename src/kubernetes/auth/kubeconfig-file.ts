import { access, constants } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { parseAllDocuments, visit } from 'yaml';
import * as z from 'zod';
import { WproxyError } from '../../support/errors.js';
import { readText, writeAtomically } from '../../support/files.js';
import { readYamlFile } from '../../support/yaml/load.js';

export type Kubeconfig = z.output<ReturnType<typeof kubeconfigSchema>>;
export type ClusterEntry = z.output<ReturnType<typeof clusterSchema>>;
export type UserEntry = z.output<ReturnType<typeof userSchema>>;
export type AuthProvider = NonNullable<UserEntry['auth-provider']>;

const text = z.string().trim().nullish();
/** kubectl reads YAML 1.1, which has more words for true and false. */
const flag = z
  .union([z.boolean(), z.stringbool({ truthy: ['y', 'yes', 'on'], falsy: ['n', 'no', 'off'] })])
  .nullish();

/** Paths in the result are absolute. Errors never quote the file, which holds credentials. */
export async function readKubeconfig(path: string): Promise<Kubeconfig> {
  const file = await readYamlFile(path, 'the kubeconfig', 'kubectl');
  const result = kubeconfigSchema(path).safeParse(file.data ?? {});
  if (result.success) return result.data;
  const keys = result.error.issues[0]?.path.map(String) ?? [];
  throw new WproxyError(
    'kubeconfig-invalid',
    `${file.where(keys)}: this is not a valid kubeconfig: ${keys.join('.') || 'its top level'} has the wrong type`,
    'Check it with `kubectl config view --kubeconfig FILE`, or fetch it again.',
  );
}

/** Replaces the tokens of each OIDC login that holds the refresh token `used`. Comments stay. */
export async function storeTokens(
  path: string,
  used: string,
  tokens: Readonly<Record<string, string>>,
): Promise<void> {
  const documents = parseAllDocuments(await readText(path, 'the kubeconfig'), {
    uniqueKeys: false,
  });
  for (const document of documents) {
    visit(document, {
      Map(_, config) {
        if (String(config.get('refresh-token')).trim() !== used) return;
        for (const [key, token] of Object.entries(tokens)) config.set(key, token);
      },
    });
  }
  // Without this check, the rename would also replace a read-only file.
  await access(path, constants.W_OK);
  await writeAtomically(path, documents.map((each) => each.toString({ lineWidth: 0 })).join(''));
}

/* eslint-disable @typescript-eslint/explicit-function-return-type -- the schemas define the types */

function kubeconfigSchema(path: string) {
  const folder = dirname(path);
  const name = z.string().nullish();
  const context = z.object({ cluster: text, user: text });
  return z
    .object({
      'current-context': text,
      contexts: z.array(z.object({ name, context: context.nullish() })).nullish(),
      clusters: z.array(z.object({ name, cluster: clusterSchema(folder).nullish() })).nullish(),
      users: z.array(z.object({ name, user: userSchema(path).nullish() })).nullish(),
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
    'insecure-skip-tls-verify': flag,
    'tls-server-name': text,
    'proxy-url': text,
    extensions: z.array(z.object({ name: text, extension: z.unknown() })).nullish(),
  });
}

function userSchema(file: string) {
  const folder = dirname(file);
  const exec = z.object({
    apiVersion: text,
    // A bare name is looked up in PATH.
    command: z.string().transform((name) => (/[\\/]/.test(name) ? resolve(folder, name) : name)),
    args: z.array(z.coerce.string()).nullish(),
    env: z.array(z.object({ name: z.string(), value: z.coerce.string() })).nullish(),
    installHint: text,
    interactiveMode: text,
    provideClusterInfo: flag,
  });
  const provider = z.object({
    name: z.string(),
    config: z.record(z.string(), z.coerce.string().trim().nullish()).nullish(),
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
    'as-uid': text,
    'as-user-extra': z.record(z.string(), z.array(z.string()).nullish()).nullish(),
    'as-groups': z.array(z.string()).nullish(),
    exec: exec.nullish(),
    'auth-provider': provider
      .transform(({ name, config }) => ({ name, config: config ?? {}, file }))
      .nullish(),
  });
}

function pathSchema(folder: string) {
  return text.transform((path) => path && resolve(folder, path)).optional();
}
