import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { checkServerIdentity } from 'node:tls';
import type { KubeConfig } from '@kubernetes/client-node';
import { systemClock, type Clock } from '../support/clock.js';
import { bareHost } from '../support/endpoint.js';
import { messageOf, WproxyError } from '../support/errors.js';
import { maskPassword, maskPasswordsIn } from '../support/secret.js';
import { loadCredentials, type Credentials } from './credentials.js';
import { loadKubeContext, type KubeconfigOptions, type KubeContext } from './kubeconfig.js';
import type { ApiRequest, ApiTransport } from './types.js';

/** Idle connections go before a firewall forgets them. Also bounds the wait for a proxy's tunnel. */
const IDLE_MS = 15_000;

export interface TransportOptions extends KubeconfigOptions {
  readonly clock?: Clock;
}

export async function openTransport(options: TransportOptions): Promise<ApiTransport> {
  const { env, clock = systemClock } = options;
  const context = await loadKubeContext(options);
  const url = serverUrl(context);
  const closed = new AbortController();
  const credentials = await loadCredentials(context, { env, clock, signal: closed.signal });
  // Now, so that a plugin gets its own time and its own error rather than those of an API call.
  const [client] = await Promise.all([clientFor(context, url), credentials.current()]);
  const agent = client && context.cluster['proxy-url'] ? await proxyAgent(client) : direct(url);
  const provider = context.user['auth-provider'] ? client : null;
  return new HttpTransport({ context, url, credentials, provider, agent, closed });
}

type ClientOptions = Omit<https.RequestOptions, 'headers'> & { headers?: http.OutgoingHttpHeaders };

interface Connection {
  readonly context: KubeContext;
  readonly url: URL;
  readonly credentials: Credentials;
  /** Supplies the token of an `auth-provider`. */
  readonly provider: KubeConfig | null;
  readonly agent: http.Agent;
  readonly closed: AbortController;
}

class HttpTransport implements ApiTransport {
  readonly server: string;

  constructor(private readonly connection: Connection) {
    this.server = connection.url.origin + prefixOf(connection.url);
  }

  async send(request: ApiRequest, signal: AbortSignal): Promise<{ status: number; body: string }> {
    const response = await this.#authenticated(request, signal);
    return { status: response.statusCode ?? 0, body: await text(response) };
  }

  async stream(
    path: string,
    signal: AbortSignal,
  ): Promise<{ status: number; lines: AsyncIterable<string> }> {
    const response = await this.#authenticated({ method: 'GET', path }, signal);
    return { status: response.statusCode ?? 0, lines: linesOf(response) };
  }

  close(): void {
    this.connection.closed.abort();
    this.connection.agent.destroy();
  }

  /** A 401 had no effect, so the request can be repeated with a plugin's next credential. */
  async #authenticated(request: ApiRequest, signal: AbortSignal): Promise<http.IncomingMessage> {
    const response = await this.#exchange(request, signal);
    if (response.statusCode !== 401 || !this.connection.credentials.discard()) return response;
    await text(response);
    return this.#exchange(request, signal);
  }

  async #exchange(request: ApiRequest, signal: AbortSignal): Promise<http.IncomingMessage> {
    const { url, closed } = this.connection;
    const options = await this.#options(request);
    closed.signal.throwIfAborted();
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      (url.protocol === 'https:' ? https : http)
        .request(url, { ...options, signal }, resolve)
        .on('error', (error) => reject(explain(error, this.server)))
        .end(request.body === undefined ? undefined : JSON.stringify(request.body));
    });
  }

  async #options({ method, path }: ApiRequest): Promise<https.RequestOptions> {
    const { context, url, credentials, provider, agent } = this.connection;
    const insecure = context.cluster['insecure-skip-tls-verify'] === true;
    const { headers, tls } = await credentials.current();
    // Like kubectl, keep credentials off plain HTTP, unless the kubeconfig waives security.
    const trusted = url.protocol === 'https:' || insecure;
    return {
      ...tls,
      agent,
      method,
      path: prefixOf(url) + path,
      timeout: IDLE_MS,
      rejectUnauthorized: !insecure,
      ...expectedName(context, url),
      headers: {
        Accept: 'application/json',
        'Content-Type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
        'User-Agent': 'wproxy',
        ...(trusted && { ...headers, ...(provider && (await optionsFrom(provider)).headers) }),
      },
    };
  }
}

function serverUrl({ cluster: { server } }: KubeContext): URL {
  const full = server.includes('://') ? server : `https://${server}`;
  if (/^https?:/i.test(full) && URL.canParse(full)) return new URL(full);
  throw new WproxyError(
    'kubeconfig-invalid',
    `The kubeconfig's server ${maskPassword(server)} is not an HTTP or HTTPS address`,
    'Write it as https://host:port.',
  );
}

/** Gateways such as Rancher serve the API below a path. */
function prefixOf(url: URL): string {
  return url.pathname.replace(/\/+$/, '');
}

function expectedName({ cluster }: KubeContext, url: URL): https.RequestOptions {
  if (cluster['tls-server-name']) return { servername: cluster['tls-server-name'] };
  if (!cluster['proxy-url']?.startsWith('socks')) return {};
  // The SOCKS agent drops the host, so a server known by its address would be checked as localhost.
  const host = bareHost(url);
  return { checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate) };
}

function direct(url: URL): http.Agent {
  const options = { keepAlive: true, maxFreeSockets: 4, timeout: IDLE_MS };
  return url.protocol === 'https:' ? new https.Agent(options) : new http.Agent(options);
}

/**
 * The Kubernetes client takes over half a second to import, even its KubeConfig alone,
 * so it is loaded only for what needs it: `proxy-url`, and `auth-provider` logins such as OIDC.
 */
async function clientFor({ cluster, user }: KubeContext, url: URL): Promise<KubeConfig | null> {
  const proxyUrl = cluster['proxy-url'] || undefined;
  if (!proxyUrl && !user['auth-provider']) return null;
  if (proxyUrl && !(/^(https?|socks5h?):\/\//.test(proxyUrl) && URL.canParse(proxyUrl))) {
    throw new WproxyError(
      'kubeconfig-invalid',
      `The kubeconfig's proxy-url ${maskPassword(proxyUrl)} is not valid`,
      'Start it with http://, https:// or socks5://, and percent-encode its password.',
    );
  }
  const client = new (await import('@kubernetes/client-node')).KubeConfig();
  client.loadFromClusterAndUser(
    { name: 'cluster', server: url.origin, proxyUrl, skipTLSVerify: url.protocol === 'http:' },
    { name: 'user', authProvider: user['auth-provider'] },
  );
  return client;
}

async function proxyAgent(client: KubeConfig): Promise<http.Agent> {
  const agent = (await optionsFrom(client)).agent as http.Agent & {
    options: Record<string, unknown>;
  };
  // An agent's own options beat those of a request, even the ones that the client left undefined.
  agent.options = Object.fromEntries(
    Object.entries(agent.options).filter(([, value]) => value !== undefined),
  );
  return Object.assign(agent, { keepAlive: true });
}

async function optionsFrom(client: KubeConfig): Promise<ClientOptions> {
  const options: ClientOptions = {};
  try {
    await client.applyToHTTPSOptions(options);
  } catch (error) {
    throw new WproxyError(
      'api-unauthorized',
      `The kubeconfig's auth-provider gave no token: ${maskPasswordsIn(messageOf(error))}`,
      'Log in again, so that `kubectl get nodes` works.',
    );
  }
  return options;
}

async function* linesOf(response: http.IncomingMessage): AsyncIterable<string> {
  let rest = '';
  for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
  }
  if (rest !== '') yield rest;
}

/** A failed handshake will fail again, so it becomes an error that is not retried. */
function explain(error: NodeJS.ErrnoException, server: string): Error {
  if (/CERT|SIGNATURE|ISSUER|^EPROTO$/.test(error.code ?? '')) {
    return new WproxyError(
      'api-error',
      `No trusted TLS connection to ${server}: ${error.message.trim()}`,
      "Check the kubeconfig's server, certificate-authority and client certificate.",
    );
  }
  // Failing on each of a name's addresses gives an AggregateError without a message.
  return error.message === '' ? new Error(error.code) : error;
}
