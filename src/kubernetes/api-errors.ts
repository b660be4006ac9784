import { formatDuration } from '../support/duration.js';
import type { ErrorCode } from '../support/error-codes.js';
import { WproxyError, type Problem } from '../support/errors.js';
import { parseJson } from '../support/json.js';
import { maskPasswordsIn } from '../support/secret.js';
import { asStatus, isAbout, saysNotInstalled, type Status } from './answers.js';
import { describeCall, type Call } from './calls.js';
import type { ApiReply } from './types.js';

const MAX_CAUSE_LENGTH = 400;
const CHECK_SERVER =
  'Check that the API server is up and that this machine can reach it, for example with `kubectl version`. wproxy uses a proxy for it only if the kubeconfig has a proxy-url.';
const THROTTLED = 'the server is throttling requests';
const CHECK_LOAD =
  "Try again when the API server is less busy, or give wproxy's user a FlowSchema of its own.";
/** Rancher takes a token that has expired for no login at all, and then answers 403. */
const NOBODY = /User "system:(unauthenticated|anonymous)"/;
const CHECK_GATEWAY =
  "Check the server's address in the kubeconfig, and any gateway in front of it. If the gateway asks for a login, log in again.";

/** A request that got an error status, or a body that was not asked for. */
export class ApiRefusal extends WproxyError {
  constructor(
    { code, message, hint }: Problem,
    /** Absent unless the API server itself answered. */
    readonly status: Status | undefined,
    readonly retryAfterMs: number,
  ) {
    super(code, message, hint);
  }
}

/** A login that worked earlier in the run could not be renewed. */
export class LoginLapse extends WproxyError {}

/** The error never quotes a gateway's page. */
export function refusal(server: string, call: Call, reply: ApiReply): ApiRefusal {
  const status = ownStatus(call, reply);
  const retryAfterMs = reply.retryAfterMs ?? (status?.details?.retryAfterSeconds ?? 0) * 1000;
  const wait = retryAfterMs > 0 ? `, retry after ${formatDuration(retryAfterMs)}` : '';
  const http = `HTTP ${reply.status}${wait}`;
  const said = status
    ? maskPasswordsIn(status.message ?? '').slice(0, MAX_CAUSE_LENGTH)
    : 'the answer is not from a Kubernetes API server';
  const message = cannot(server, call, said === '' ? http : `${said} (${http})`);
  const [code, hint] = status
    ? classify(call, meantBy(status) ?? reply.status)
    : (['api-unavailable', CHECK_GATEWAY] as const);
  return new ApiRefusal({ code, message, hint }, status, retryAfterMs);
}

/** How long the server asked us to wait before the next try. Zero if it did not say. */
export function retryAfterMs(error: unknown): number {
  return error instanceof ApiRefusal ? error.retryAfterMs : 0;
}

export function unavailable(server: string, call: Call, cause: string): WproxyError {
  const message = cannot(server, call, maskPasswordsIn(cause));
  return new WproxyError('api-unavailable', message, CHECK_SERVER);
}

export function endless(what: string, limit: string): WproxyError {
  return new WproxyError('api-error', `${what} did not end within ${limit}`, CHECK_GATEWAY);
}

function ownStatus(call: Call, { status: httpStatus, body }: ApiReply): Status | undefined {
  if (httpStatus < 400) return undefined;
  const status = asStatus(parseJson(body));
  // The API server's own throttling answers in plain text.
  if (httpStatus === 429) return status ?? { kind: 'Status', message: THROTTLED };
  if (httpStatus !== 404) return status;
  if (saysNotInstalled(call, body)) return { kind: 'Status' };
  return status && isAbout(call, status) ? status : undefined;
}

/** The HTTP status that says what happened, where the server sends a misleading one. */
function meantBy({ message = '', details }: Status): number | undefined {
  if (NOBODY.test(message)) return 401;
  // Of two that create one object by name, the second is told that it lacks a resourceVersion.
  const lostRace = details?.causes?.some(({ field }) => field === 'metadata.resourceVersion');
  return lostRace ? 409 : undefined;
}

function cannot(server: string, call: Call, cause: string): string {
  return `Cannot ${describeCall(call)} at ${server}: ${cause}`;
}

function classify(call: Call, status: number): [code: ErrorCode, hint: string] {
  if (status >= 500 || status === 408) return ['api-unavailable', CHECK_SERVER];
  switch (status) {
    case 401:
      return [
        'api-unauthorized',
        "The server does not accept the kubeconfig's token or certificate, which may have expired. Log in again, or renew it.",
      ];
    case 403:
      return [
        'api-forbidden',
        `Grant wproxy's user a role that may ${describeCall(call)}. \`wproxy doctor\` checks every permission.`,
      ];
    case 404:
      return [
        'api-not-found',
        'Check the name and namespace, and that the kube context names the right cluster.',
      ];
    case 409:
      return ['api-conflict', 'Something else keeps changing this object. Run wproxy again.'];
    case 429:
      return ['api-unavailable', CHECK_LOAD];
    default:
      return ['api-error', 'Check the names and selectors that the inventory gives.'];
  }
}
