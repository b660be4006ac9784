import { X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { messageOf, WproxyError } from '../support/errors.js';
import { decodeText, readText } from '../support/files.js';
import { ExecPlugin, type PluginOptions } from './exec-plugin.js';
import type { KubeContext } from './kubeconfig.js';

export interface TlsIdentity {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

export interface Credentials {
  /** Asked before each request, since tokens and a plugin's certificates rotate. */
  current(): Promise<{ headers: Record<string, string | string[]>; tls: TlsIdentity }>;
  /** After a 401. Whether asking again may give something better. */
  discard(): boolean;
}

export async function loadCredentials(
  context: KubeContext,
  options: PluginOptions,
): Promise<Credentials> {
  const { user } = context;
  const tls = await readTls(context);
  const plugin = user.exec && new ExecPlugin(user.exec, clusterInfo(context, tls), options);
  return {
    async current() {
      const issued = await plugin?.credential();
      const { clientCertificateData: cert, clientKeyData: key } = issued ?? {};
      return {
        headers: headersFor(context, (await readToken(context)) || issued?.token),
        tls: cert && key ? { ...tls, cert, key } : tls,
      };
    },
    discard() {
      plugin?.forget();
      return Boolean(plugin);
    },
  };
}

async function readToken({ user }: KubeContext): Promise<string | null | undefined> {
  return user.tokenFile ? (await readText(user.tokenFile, 'the API token')).trim() : user.token;
}

function headersFor(
  { user }: KubeContext,
  token: string | null | undefined,
): Record<string, string | string[]> {
  const headers: Record<string, string | string[]> = {};
  if (token) {
    if (/[^ -~]/.test(token)) throw unusable('token', 'it holds a line break or stray character');
    headers.Authorization = `Bearer ${token}`;
  } else if (user.username) {
    const pair = Buffer.from(`${user.username}:${user.password ?? ''}`);
    headers.Authorization = `Basic ${pair.toString('base64')}`;
  }
  if (user.as) headers['Impersonate-User'] = user.as;
  if (user['as-groups']?.length) headers['Impersonate-Group'] = user['as-groups'];
  return headers;
}

async function readTls({ cluster, user }: KubeContext): Promise<TlsIdentity> {
  const [ca, cert, key] = await Promise.all([
    readPem(cluster['certificate-authority-data'], cluster['certificate-authority'], 'CA'),
    readPem(user['client-certificate-data'], user['client-certificate'], 'client certificate'),
    readPem(user['client-key-data'], user['client-key'], 'client key'),
  ]);
  try {
    if (ca !== undefined) new X509Certificate(ca);
  } catch {
    throw unusable('certificate authority', 'it is not a PEM certificate');
  }
  try {
    if (cert !== undefined || key !== undefined) createSecureContext({ cert, key });
  } catch (error) {
    throw unusable('client certificate or key', messageOf(error));
  }
  return { ca, cert, key };
}

async function readPem(
  base64: string | null | undefined,
  path: string | null | undefined,
  what: string,
): Promise<string | undefined> {
  if (base64) return decodeText(Buffer.from(base64, 'base64'));
  return path ? readText(path, `the kubeconfig's ${what}`) : undefined;
}

/** What a plugin with `provideClusterInfo` is told. */
function clusterInfo({ cluster }: KubeContext, { ca }: TlsIdentity): object {
  const extension = 'client.authentication.k8s.io/exec';
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster['proxy-url'],
    config: cluster.extensions?.find(({ name }) => name === extension)?.extension,
  };
}

function unusable(what: string, cause: string): WproxyError {
  return new WproxyError(
    'kubeconfig-invalid',
    `The kubeconfig's ${what} cannot be used: ${cause}`,
    'Fetch the kubeconfig again from the cluster.',
  );
}
