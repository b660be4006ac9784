// The two requests with which kubectl refreshes an OIDC login.
import type { RequestOptions } from 'node:https';
import * as z from 'zod';
import { withDeadline } from '../../support/clock.js';
import { formatDuration } from '../../support/duration.js';
import { messageOf, WproxyError } from '../../support/errors.js';
import { parseJson } from '../../support/json.js';
import { maskPasswordsIn } from '../../support/secret.js';
import { basicAuthorization, httpRequest, textOf } from '../http.js';
import type { AuthProvider } from './kubeconfig-file.js';
import type { LoginOptions } from './login.js';
import { readPem, trusting } from '../trust.js';

const TIMEOUT_MS = 30_000;

const answerSchema = z
  .object({
    token_endpoint: z.string().nullish(),
    id_token: z.string().nullish(),
    refresh_token: z.string().nullish(),
    // Only a code such as invalid_grant is shown. A description may quote the token.
    error: z
      .string()
      .regex(/^[a-z_]{1,40}$/)
      .optional()
      .catch(undefined),
  })
  .catch({});

type Config = AuthProvider['config'];
type Answer = z.output<typeof answerSchema> & { readonly status: number };
export type Tokens = Record<'id-token' | 'refresh-token', string>;

export async function refreshTokens(
  config: Config,
  refreshToken: string,
  { clock, env, signal }: LoginOptions,
): Promise<Tokens> {
  const { 'idp-certificate-authority-data': data, 'idp-certificate-authority': path } = config;
  const tls = await trusting(await readPem(data, path, "identity provider's CA"), env);
  const expired = (): Error => outage(`no answer within ${formatDuration(TIMEOUT_MS)}`);
  const answer = await withDeadline(clock, { ms: TIMEOUT_MS, expired, signal }, (stop) =>
    requestTokens(config, refreshToken, { ...tls, agent: false, signal: stop }),
  );
  if (!answer.id_token) {
    const cause = answer.error ?? `HTTP ${answer.status}`;
    throw loginFailure(`the identity provider gave no id_token (${cause})`);
  }
  return { 'id-token': answer.id_token, 'refresh-token': answer.refresh_token || refreshToken };
}

export function loginFailure(cause: string): WproxyError {
  return new WproxyError(
    'api-unauthorized',
    `The kubeconfig's OIDC login cannot be refreshed: ${cause}`,
    'Log in again, so that `kubectl get nodes` works.',
  );
}

async function requestTokens(
  config: Config,
  refreshToken: string,
  options: RequestOptions,
): Promise<Answer> {
  const { 'idp-issuer-url': issuer, 'client-id': id, 'client-secret': secret } = config;
  if (!issuer || !id) throw loginFailure('it needs an idp-issuer-url and a client-id');
  const discovery = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const { token_endpoint: endpoint, status } = await ask(discovery, options);
  if (!endpoint) throw outage(`${discovery} names no token_endpoint (HTTP ${status})`);

  const post = (headers: object, fields: object): Promise<Answer> => {
    const type = { 'Content-Type': 'application/x-www-form-urlencoded' };
    const form = { grant_type: 'refresh_token', refresh_token: refreshToken, ...fields };
    const request = { ...options, method: 'POST', headers: { ...type, ...headers } };
    return ask(endpoint, request, new URLSearchParams(form).toString());
  };
  // Providers want the client's id in either a header or the form, and do not say which.
  const Authorization = basicAuthorization(
    encodeURIComponent(id),
    encodeURIComponent(secret ?? ''),
  );
  const first = await post({ Authorization }, {});
  if (first.status < 400 || first.error === 'invalid_grant') return first;
  return post({}, { client_id: id, ...(secret && { client_secret: secret }) });
}

async function ask(url: string, options: RequestOptions, body?: string): Promise<Answer> {
  try {
    const response = await httpRequest(new URL(url), options, body);
    const status = response.statusCode ?? 0;
    const answer = answerSchema.parse(parseJson(await textOf(response)));
    if (status >= 500 || status === 429) throw new Error(`HTTP ${status}`);
    return { ...answer, status };
  } catch (error) {
    throw outage(`${url}: ${messageOf(error)}`);
  }
}

function outage(cause: string): WproxyError {
  return new WproxyError(
    'api-unavailable',
    `Cannot refresh the kubeconfig's OIDC login: ${maskPasswordsIn(cause)}`,
    'Check idp-issuer-url and idp-certificate-authority, and that this machine reaches the identity provider without a proxy.',
  );
}
