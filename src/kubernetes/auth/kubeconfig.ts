import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { WproxyError } from '../../support/errors.js';
import { resolvePath } from '../../support/files.js';
import { maskPassword } from '../../support/secret.js';
import {
  readKubeconfig,
  type ClusterEntry,
  type Kubeconfig,
  type UserEntry,
} from './kubeconfig-file.js';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface KubeconfigOptions {
  readonly kubeconfig?: string | null;
  readonly context?: string | null;
  readonly env: Environment;
}

export interface KubeContext {
  readonly cluster: ClusterEntry & { readonly server: string };
  readonly user: UserEntry & { readonly name?: string | null };
}

/** Looks where kubectl does, but never falls back to localhost:8080. */
export async function loadKubeContext(options: KubeconfigOptions): Promise<KubeContext> {
  const paths = kubeconfigPaths(options);
  if (paths.length === 0) return inCluster(options);
  const files = await Promise.all(paths.map(readKubeconfig));
  return select(files, options.context, paths.join(', '));
}

export function serverUrl(server: string): URL {
  const full = server.includes('://') ? server : `https://${server}`;
  if (/^https?:/i.test(full) && URL.canParse(full)) return new URL(full);
  throw new WproxyError(
    'kubeconfig-invalid',
    `The kubeconfig's server ${maskPassword(server)} is not an HTTP or HTTPS address`,
    'Write it as https://host:port.',
  );
}

/** Drops the credentials. Keeps the path, under which gateways such as Rancher serve the API. */
export function serverAddress({ origin, pathname }: URL): string {
  return origin + pathname.replace(/\/+$/, '');
}

function kubeconfigPaths({ kubeconfig, env }: KubeconfigOptions): string[] {
  if (kubeconfig) return [kubeconfig];
  const listed = (env.KUBECONFIG ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((path) => resolvePath('.', path));
  if (listed.length > 0) {
    // kubectl passes over missing files. When all are missing, reading one gives the error.
    const present = listed.filter((path) => existsSync(path));
    return present.length > 0 ? present : listed.slice(0, 1);
  }
  return [env.HOME || env.USERPROFILE || homedir(), env.USERPROFILE]
    .flatMap((home) => (home ? [join(home, '.kube', 'config')] : []))
    .filter((path) => existsSync(path))
    .slice(0, 1);
}

/** As in kubectl, the first file to define a name, or the current context, wins. */
function select(
  files: readonly Kubeconfig[],
  wanted: KubeconfigOptions['context'],
  where: string,
): KubeContext {
  const name = wanted || files.find((file) => file.currentContext)?.currentContext;
  const context = entryNamed(
    name,
    files.map((file) => file.contexts),
    where,
  );
  if (!name || !context) {
    const contexts = files.flatMap((file) => file.contexts);
    const known = [...new Set(contexts.flatMap((entry) => entry.name ?? []))].join(', ');
    throw new WproxyError(
      'kube-context-missing',
      name
        ? `There is no context "${name}" in ${where}`
        : `There is no current-context in ${where}`,
      known
        ? `Set cluster.context in the inventory to one of: ${known}.`
        : 'Check that this is the right kubeconfig: it defines no context.',
    );
  }
  const dangling = (what: string): WproxyError =>
    new WproxyError(
      'kubeconfig-invalid',
      `Context "${name}" in ${where} has no ${what}`,
      'Check it with `kubectl config view --minify`.',
    );
  const cluster = entryNamed(
    context.cluster,
    files.map((file) => file.clusters),
    where,
  );
  if (!cluster) throw dangling(`entry for its cluster "${context.cluster ?? ''}"`);
  if (!cluster.server) throw dangling(`server for its cluster "${context.cluster ?? ''}"`);
  const user = entryNamed(
    context.user,
    files.map((file) => file.users),
    where,
  );
  if (context.user && !user) throw dangling(`entry for its user "${context.user}"`);
  return { cluster: { ...cluster, server: cluster.server }, user: user ?? {} };
}

/** Refuses two different entries of one name in one file, as new versions of kubectl do. */
function entryNamed<T extends { readonly name?: string | null }>(
  name: string | null | undefined,
  lists: readonly (readonly T[])[],
  where: string,
): T | undefined {
  if (!name) return undefined;
  const namesakes = lists.map((list) => list.filter((entry) => entry.name === name));
  const [first, ...others] = namesakes.find((found) => found.length > 0) ?? [];
  if (others.every((other) => isDeepStrictEqual(other, first))) return first;
  throw new WproxyError(
    'kubeconfig-invalid',
    `Two different entries are named "${name}" in ${where}`,
    'Remove or rename all but one of them.',
  );
}

function inCluster({ env, context }: KubeconfigOptions): KubeContext {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  // A context that was asked for by name must not fall back to the pod's own cluster.
  if (!host || !port || context) {
    throw new WproxyError(
      'kubeconfig-missing',
      `Found no kubeconfig${context ? ` for context "${context}"` : ''}: KUBECONFIG is not set and there is no ~/.kube/config`,
      'Set cluster.kubeconfig in the inventory, or `cluster: none` for hosts outside Kubernetes.',
    );
  }
  return {
    cluster: {
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      'certificate-authority': `${SERVICE_ACCOUNT}/ca.crt`,
    },
    user: { tokenFile: `${SERVICE_ACCOUNT}/token` },
  };
}
