import { setMaxListeners } from 'node:events';
import type { Agent, IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { systemClock, type Clock } from '../support/clock.js';
import { bareHost } from '../support/endpoint.js';
import { messageOf, toProblem, WproxyError } from '../support/errors.js';
import { directAgent, proxyAgent } from './agent.js';
import { LoginLapse } from './api-errors.js';
import { loadCredentials, type Credential, type Credentials } from './auth/credentials.js';
import { contentTypeOf } from './calls.js';
import { httpRequest, linesOf, retryAfterOf, textOf } from './http.js';
import {
  loadKubeContext,
  serverAddress,
  serverUrl,
  type KubeconfigOptions,
  type KubeContext,
} from './auth/kubeconfig.js';
import type { LoginTerminal } from './auth/login.js';
import type { ApiReply, ApiRequest, ApiTransport } from './types.js';

const MAX_REDIRECTS = 10;
/** Node's codes for OpenSSL's verdicts. Those that it has no name for are UNSPECIFIED. */
const FLAWED_CERTIFICATE = /^(INVALID_CA|INVALID_PURPOSE|PATH_LENGTH_EXCEEDED|UNSPECIFIED)$/;
const FAILED_HANDSHAKE = /CERT|SIGNATURE|ISSUER|^EPROTO$/;

export interface TransportOptions extends KubeconfigOptions {
  readonly clock?: Clock;
  readonly terminal?: LoginTerminal;
}

export async function openTransport(options: TransportOptions): Promise<ApiTransport> {
  const { env, terminal, clock = systemClock } = options;
  const context = await loadKubeContext(options);
  const { cluster } = context;
  const url = serverUrl(cluster.server);
  const closed = new AbortController();
  const { signal } = closed;
  setMaxListeners(0, signal);
  const credentials = await loadCredentials(context, { env, clock, terminal, signal });
  const agent = cluster['proxy-url']
    ? await proxyAgent(cluster['proxy-url'], { ca: credentials.ca, env, signal })
    : directAgent(url);
  // Log in now, so that the login has its own deadline and error, not those of an API call.
  await credentials.current();
  return new HttpTransport({ cluster, url, credentials, agent, clock, closed });
}

interface Connection {
  readonly cluster: KubeContext['cluster'];
  readonly url: URL;
  readonly credentials: Credentials;
  readonly agent: Agent;
  readonly clock: Clock;
  readonly closed: AbortController;
}

class HttpTransport implements ApiTransport {
  readonly server: string;

  constructor(private readonly connection: Connection) {
    this.server = serverAddress(connection.url);
  }

  async send(request: ApiRequest, signal: AbortSignal): Promise<ApiReply> {
    const response = await this.#authenticated(request, signal);
    return { ...this.#headOf(response), body: await textOf(response) };
  }

  async stream(path: string, signal: AbortSignal): ReturnType<ApiTransport['stream']> {
    const response = await this.#authenticated({ method: 'GET', path }, signal);
    return { ...this.#headOf(response), lines: linesOf(response) };
  }

  close(): void {
    this.connection.agent.destroy();
    this.connection.closed.abort();
  }

  #headOf(response: IncomingMessage): Omit<ApiReply, 'body'> {
    const retryAfterMs = retryAfterOf(response, this.connection.clock.date());
    return { status: response.statusCode ?? 0, retryAfterMs };
  }

  /** A 401 had no effect, so the request can be repeated with a login's next credential. */
  async #authenticated(request: ApiRequest, signal: AbortSignal): Promise<IncomingMessage> {
    const credential = await this.#credential();
    const response = await this.#following(request, credential, signal);
    if (response.statusCode !== 401 || !credential.discard()) return response;
    await textOf(response);
    return this.#following(request, await this.#credential(), signal);
  }

  #credential(): Promise<Credential> {
    return this.connection.credentials.current().catch((error: unknown) => {
      const { code, message, hint } = toProblem(error);
      throw new LoginLapse(code, message, hint);
    });
  }

  async #following(
    request: ApiRequest,
    credential: Credential,
    signal: AbortSignal,
  ): Promise<IncomingMessage> {
    const body = request.body === undefined ? undefined : JSON.stringify(request.body);
    const send = (url: URL): Promise<IncomingMessage> => {
      this.connection.closed.signal.throwIfAborted();
      signal.throwIfAborted();
      return httpRequest(url, { ...this.#options(url, request, credential), signal }, body);
    };
    const { username, password } = this.connection.url;
    let url = Object.assign(new URL(this.server + request.path), { username, password });
    let response = await send(url).catch((error: unknown) => {
      throw explain(error, this.server);
    });
    for (let redirects = 0; redirects < MAX_REDIRECTS; redirects++) {
      const next = redirectTarget(url, request, response);
      if (!next) break;
      await textOf(response);
      response = await send((url = next));
    }
    return response;
  }

  #options(url: URL, request: ApiRequest, { headers, tls }: Credential): RequestOptions {
    const { cluster, agent } = this.connection;
    const insecure = cluster['insecure-skip-tls-verify'] === true;
    const name = cluster['tls-server-name'] || bareHost(url);
    // Like kubectl, send no credentials over plain HTTP unless insecure-skip-tls-verify is set.
    const trusted = url.protocol === 'https:' || insecure;
    return {
      ...tls,
      agent,
      method: request.method,
      rejectUnauthorized: !insecure,
      servername: isIP(name) ? '' : name,
      // Proxy agents drop the host, so a server known by its address would be checked as localhost.
      checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
      headers: {
        Accept: 'application/json',
        'Content-Type': contentTypeOf(request),
        'User-Agent': 'wproxy',
        ...(trusted && headers),
      },
    };
  }
}

/**
 * 307 and 308 repeat the request elsewhere. Other redirects are followed only for a GET to the same
 * server: they turn a write into a read, or lead to a login page that must not get our token.
 */
function redirectTarget(from: URL, { method }: ApiRequest, response: IncomingMessage): URL | null {
  const {
    statusCode: status = 0,
    headers: { location },
  } = response;
  if (location === undefined || !URL.canParse(location, from.href)) return null;
  const to = new URL(location, from);
  if (status === 307 || status === 308) return to.protocol === from.protocol ? to : null;
  return [301, 302, 303].includes(status) && method === 'GET' && to.origin === from.origin
    ? to
    : null;
}

/** A failed handshake will fail again, so it becomes an error that is not retried. */
function explain(error: unknown, server: string): unknown {
  const { code = '' } = error as NodeJS.ErrnoException;
  const flawed = FLAWED_CERTIFICATE.test(code);
  if (!flawed && !FAILED_HANDSHAKE.test(code)) return error;
  return new WproxyError(
    'api-error',
    `No trusted TLS connection to ${server}: ${messageOf(error).trim()}`,
    flawed
      ? "OpenSSL refuses the server's certificate or its CA's, and is stricter than kubectl. Have the server's issued with the purpose serverAuth and no nsCertType, by a CA with CA:TRUE whose constraints allow it."
      : "Check the kubeconfig's server, certificate-authority and client certificate.",
  );
}
