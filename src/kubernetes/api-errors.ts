import { WproxyError } from '../support/errors.js';
import { parseJson } from '../support/json.js';
import { maskPasswordsIn } from '../support/secret.js';
import { describeCall, type Call } from './calls.js';

const MAX_CAUSE_LENGTH = 400;
const CHECK_SERVER =
  'Check that the API server is up and that this machine can reach it, for example with `kubectl version`. wproxy uses a proxy for it only if the kubeconfig has a proxy-url.';

/** The body of a refusal. */
export interface Status {
  readonly code?: number;
  readonly message?: string;
  readonly details?: {
    readonly causes?: readonly { readonly reason?: string; readonly message?: string }[];
  };
}

/** A request that the server answered with an error. */
export class ApiRefusal extends WproxyError {
  constructor(
    code: string,
    message: string,
    hint: string,
    readonly status: Status,
  ) {
    super(code, message, hint);
  }
}

export function refusal(server: string, call: Call, httpStatus: number, body: string): ApiRefusal {
  const status = { ...parseStatus(body), code: httpStatus };
  const said = maskPasswordsIn(status.message ?? '').slice(0, MAX_CAUSE_LENGTH);
  const cause = said === '' ? `HTTP ${httpStatus}` : `${said} (HTTP ${httpStatus})`;
  const [code, hint] = classify(call, httpStatus);
  return new ApiRefusal(code, cannot(server, call, cause), hint, status);
}

export function unavailable(server: string, call: Call, cause: string): WproxyError {
  const message = cannot(server, call, maskPasswordsIn(cause));
  return new WproxyError('api-unavailable', message, CHECK_SERVER);
}

export function notKubernetes(server: string, call: Call): WproxyError {
  return new WproxyError(
    'api-error',
    cannot(server, call, 'the answer is not that of a Kubernetes API server'),
    "Check the server's address in the kubeconfig, and any gateway in front of it.",
  );
}

function cannot(server: string, call: Call, cause: string): string {
  return `Cannot ${describeCall(call)} at ${server}: ${cause}`;
}

function classify(call: Call, status: number): [code: string, hint: string] {
  if (status >= 500 || status === 429 || status === 408) return ['api-unavailable', CHECK_SERVER];
  switch (status) {
    case 401:
      return ['api-unauthorized', "Log in again, or renew the kubeconfig's credentials."];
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
    default:
      return ['api-error', 'Check the names and selectors that the inventory gives.'];
  }
}

/** Gateways answer with pages of their own, of which nothing is kept. */
function parseStatus(body: string): Status {
  const status = parseJson(body) as Status | null | undefined;
  return typeof status?.message === 'string' ? status : {};
}
