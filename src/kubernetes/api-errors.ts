import { WproxyError } from '../support/errors.js';
import { parseJson } from '../support/json.js';
import { maskPasswordsIn } from '../support/secret.js';
import { asStatus, isAbout, saysNotInstalled, type Status } from './answers.js';
import { describeCall, type Call } from './calls.js';

const MAX_CAUSE_LENGTH = 400;
const CHECK_SERVER =
  'Check that the API server is up and that this machine can reach it, for example with `kubectl version`. wproxy uses a proxy for it only if the kubeconfig has a proxy-url.';
const CHECK_GATEWAY =
  "Check the server's address in the kubeconfig, and any gateway in front of it. If the gateway asks for a login, log in again.";

/** A request that the API server itself answered with an error. */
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

/** The error for an answer other than the one asked for. Nothing of a gateway's page is kept. */
export function refusal(server: string, call: Call, httpStatus: number, body: string): WproxyError {
  const status = ownStatus(call, httpStatus, body);
  if (!status) {
    const cause = `the answer is not that of a Kubernetes API server (HTTP ${httpStatus})`;
    return new WproxyError('api-unavailable', cannot(server, call, cause), CHECK_GATEWAY);
  }
  const said = maskPasswordsIn(status.message ?? '').slice(0, MAX_CAUSE_LENGTH);
  const cause = said === '' ? `HTTP ${httpStatus}` : `${said} (HTTP ${httpStatus})`;
  const [code, hint] = classify(call, httpStatus);
  return new ApiRefusal(code, cannot(server, call, cause), hint, { ...status, code: httpStatus });
}

export function unavailable(server: string, call: Call, cause: string): WproxyError {
  const message = cannot(server, call, maskPasswordsIn(cause));
  return new WproxyError('api-unavailable', message, CHECK_SERVER);
}

function ownStatus(call: Call, httpStatus: number, body: string): Status | undefined {
  if (httpStatus < 400) return undefined;
  const status = asStatus(parseJson(body));
  if (httpStatus !== 404) return status;
  if (saysNotInstalled(call, body)) return { kind: 'Status' };
  return status && isAbout(call, status) ? status : undefined;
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
