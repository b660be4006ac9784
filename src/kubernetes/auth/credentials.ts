import { X509Certificate } from 'node:crypto';
import { createSecureContext, type SecureContext, type SecureContextOptions } from 'node:tls';
import { messageOf, WproxyError } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import { runPlugin } from './exec-plugin.js';
import { basicAuthorization } from '../http.js';
import type { Environment, KubeContext } from './kubeconfig.js';
import { Login, type Issued, type LoginOptions } from './login.js';
import { OidcTokens } from './oidc.js';
import { readPem, trusting } from '../trust.js';

type Headers = Record<string, string | string[]>;

/** Node pools connections by `cert`, so a new certificate gets new connections. */
interface TlsIdentity {
  readonly secureContext: SecureContext;
  readonly cert?: string;
}

export interface Credential {
  readonly headers: Headers;
  readonly tls: TlsIdentity;
  /** Call this after a 401. True if asking again may give a new credential. */
  discard(): boolean;
}

export interface Credentials {
  /** The cluster's CA, if the kubeconfig names one. */
  readonly ca?: string;
  /** Asked before each request, since tokens and a plugin's certificates rotate. */
  current(): Promise<Credential>;
}

export async function loadCredentials(
  context: KubeContext,
  options: LoginOptions,
): Promise<Credentials> {
  const { cluster, user } = context;
  const [ca, cert, key] = await Promise.all([
    readPem(cluster['certificate-authority-data'], cluster['certificate-authority'], 'CA'),
    readPem(user['client-certificate-data'], user['client-certificate'], 'client certificate'),
    readPem(user['client-key-data'], user['client-key'], 'client key'),
  ]);
  if (ca !== undefined) checkAuthority(ca);
  const trust = await trustFor(cluster, ca, options.env);
  let tls = tlsIdentity(trust, cert, key);
  const issue = issuerFor(context, ca, options);
  const login = issue && new Login(issue, options.clock);
  return {
    ca,
    async current() {
      const issued = await login?.credential();
      if (issued?.cert && issued.key && issued.cert !== tls.cert) {
        tls = tlsIdentity(trust, issued.cert, issued.key);
      }
      const token = issued ? issued.token : await readToken(context, options.clock.date());
      return {
        headers: { ...authorization(context, token), ...impersonation(context) },
        tls,
        discard() {
          if (issued) login?.discard(issued);
          return issued !== undefined;
        },
      };
    },
  };
}

async function trustFor(
  cluster: KubeContext['cluster'],
  ca: string | undefined,
  env: Environment,
): Promise<SecureContextOptions> {
  if (/^http:/i.test(cluster.server)) return {};
  if (!cluster['insecure-skip-tls-verify']) return trusting(ca, env);
  if (ca === undefined) return {};
  throw new WproxyError(
    'kubeconfig-invalid',
    'The kubeconfig gives the cluster both a certificate authority and insecure-skip-tls-verify',
    'Remove insecure-skip-tls-verify, so that your login goes only to a server that the authority signed. kubectl refuses this too.',
  );
}

/**
 * As in kubectl, a credential in the kubeconfig wins over a plugin or OIDC, which then never runs.
 */
function issuerFor(
  context: KubeContext,
  ca: string | undefined,
  options: LoginOptions,
): (() => Promise<Issued>) | null {
  const { user } = context;
  const { exec, 'auth-provider': provider } = user;
  if (user.token || user.tokenFile || user.username) return null;
  if (exec) {
    if (user['client-certificate'] || user['client-certificate-data']) return null;
    return () => runPlugin(exec, clusterInfo(context, ca), options);
  }
  if (provider?.name !== 'oidc') return null;
  const tokens = new OidcTokens(provider, user.name, options);
  return () => tokens.issue();
}

async function readToken({ user }: KubeContext, now: Date): Promise<string | null | undefined> {
  const provider = user['auth-provider'];
  const file = user.tokenFile || provider?.config.tokenFile;
  if (file) return (await readText(file, 'the API token')).trim();
  if (user.token || user.username || !provider) return user.token;
  const { 'access-token': token, expiry, 'expires-on': seconds } = provider.config;
  const expired = (Date.parse(expiry ?? '') || Number(seconds) * 1000 || Infinity) < now.getTime();
  if (token && !expired) return token;
  throw new WproxyError(
    'api-unauthorized',
    `The kubeconfig's auth-provider ${provider.name} holds no valid token, and only oidc can be refreshed`,
    'Switch to a credential plugin, as kubectl requires since 1.26: gke-gcloud-auth-plugin on GKE, or `kubelogin convert-kubeconfig` on AKS.',
  );
}

function authorization({ user }: KubeContext, token: string | null | undefined): Headers {
  if (token) {
    if (/[^ -~]/.test(token)) throw unusable('token', 'it holds a line break or stray character');
    return { Authorization: `Bearer ${token}` };
  }
  if (!user.username) return {};
  return { Authorization: basicAuthorization(user.username, user.password ?? '') };
}

function impersonation({ user }: KubeContext): Headers {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  const wanted = {
    User: user.as ? [user.as] : [],
    Uid: user['as-uid'] ? [user['as-uid']] : [],
    Group: user['as-groups'] ?? [],
    ...Object.fromEntries(
      extras.map(([key, values]) => [`Extra-${headerSafe(key)}`, values ?? []]),
    ),
  };
  return Object.fromEntries(
    Object.entries(wanted).map(([name, values]) => [
      `Impersonate-${name}`,
      // The server reads UTF-8, and Node sends one byte for each character.
      values.map((value) => Buffer.from(value).toString('latin1')),
    ]),
  );
}

function headerSafe(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
}

function checkAuthority(ca: string): void {
  try {
    new X509Certificate(ca);
  } catch {
    throw unusable('certificate authority', 'it is not a PEM certificate');
  }
}

function tlsIdentity(trust: SecureContextOptions, cert?: string, key?: string): TlsIdentity {
  try {
    return { secureContext: createSecureContext({ ...trust, cert, key }), cert };
  } catch (error) {
    throw unusable('client certificate or key', messageOf(error));
  }
}

/** What a plugin with `provideClusterInfo` is told. */
function clusterInfo({ cluster }: KubeContext, ca: string | undefined): object {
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
