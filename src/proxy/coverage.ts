import type { Problem } from '../support/errors.js';
import { goBypass, isLoopback } from './bypass.js';
import { goRoute, targetOf } from './routing.js';
import type { DesiredProxy } from './types.js';

const KUBELET_PORT = '10250';
const ADDRESSES_SHOWN = 3;
const SERVICE_NAMES = [
  { entry: '.svc', example: 'web.shop.svc' },
  { entry: '.cluster.local', example: 'web.shop.svc.cluster.local' },
];

/** Set when a kubelet with these variables would reach this API server through the proxy. */
export function apiServerProblem(
  serverUrl: string,
  variables: DesiredProxy['variables'],
): Problem | null {
  // A kubeconfig may leave the scheme out.
  const url = serverUrl.includes('://') ? serverUrl : `https://${serverUrl}`;
  const { proxied, reason } = goRoute(url, variables);
  if (!proxied) return null;
  return {
    code: 'api-server-proxied',
    message: `The kubelet would reach its API server through the proxy: ${reason}`,
    hint: `Add ${targetOf(url).host} to proxy.extraNoProxy. If the proxy is meant to carry this traffic, set proxy.allowProxiedApiServer: true.`,
  };
}

/** Traffic inside the cluster that would go through the proxy. Two warnings at most. */
export function coverageWarnings(
  variables: DesiredProxy['variables'],
  nodeAddresses: readonly string[],
): string[] {
  if (variables.HTTP_PROXY === null && variables.HTTPS_PROXY === null) return [];
  const bypass = goBypass(variables.NO_PROXY ?? '');
  const isProxied = (host: string, port: string): boolean =>
    !isLoopback(host) && bypass({ host: host.toLowerCase(), port }) === undefined;

  const nodes = [...new Set(nodeAddresses)].filter((address) => isProxied(address, KUBELET_PORT));
  const suffixes = SERVICE_NAMES.filter(({ example }) => isProxied(example, '443'));
  return [
    ...(nodes.length > 0 ? [nodesWarning(nodes)] : []),
    ...(suffixes.length > 0 ? [servicesWarning(suffixes.map(({ entry }) => entry))] : []),
  ];
}

function nodesWarning(addresses: readonly string[]): string {
  const more = addresses.length - ADDRESSES_SHOWN;
  const list =
    addresses.slice(0, ADDRESSES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
  const noun = addresses.length === 1 ? 'address' : 'addresses';
  return `NO_PROXY does not cover the node ${noun} ${list}. Add the nodes' network to proxy.extraNoProxy.`;
}

function servicesWarning(entries: readonly string[]): string {
  return `NO_PROXY does not cover Services' names: add ${entries.join(' and ')} to proxy.extraNoProxy. Short names such as web.shop match no suffix, and need entries of their own.`;
}
