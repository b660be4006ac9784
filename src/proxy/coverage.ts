import * as z from 'zod/mini';
import { internalAddresses } from '../kubernetes/nodes.js';
import type { ClusterNode, ClusterReader } from '../kubernetes/types.js';
import { hasCode, type Problem, WproxyError } from '../support/errors.js';
import { formatEndpoint } from '../support/endpoint.js';
import { goBypass, isLoopback } from './bypass.js';
import { goRoute, targetOf } from './routing.js';
import type { DesiredProxy } from './types.js';

const KUBELET_PORT = '10250';
const ADDRESSES_SHOWN = 3;
const SERVICE_NAMES = [
  { entry: '.svc', example: 'web.shop.svc' },
  { entry: '.cluster.local', example: 'web.shop.svc.cluster.local' },
];

const API_SERVICE = {
  apiVersion: 'v1',
  resource: 'services',
  namespace: 'default',
  name: 'kubernetes',
};
const serviceAddress = z.object({ spec: z.object({ clusterIP: z.union([z.ipv4(), z.ipv6()]) }) });

/** By the scheme of a Node's providerID. Providers without a metadata service are not listed. */
const METADATA_ADDRESSES: readonly (readonly [RegExp, string])[] = [
  [/^(aws|azure|gce|openstack|oci|ibm|digitalocean|hcloud|linode):|^ocid1\./, '169.254.169.254'],
  [/^alicloud:/, '100.100.100.200'],
];

/** Warns of addresses that nodes should reach directly but NO_PROXY misses. Calls only the API. */
export async function findCoverageGaps(
  variables: DesiredProxy['variables'],
  nodes: readonly ClusterNode[],
  cluster: Pick<ClusterReader, 'getObject'>,
): Promise<string[]> {
  return [
    ...coverageWarnings(variables, nodes.flatMap(internalAddresses)),
    ...(await apiServiceWarnings(variables, cluster)),
    ...metadataWarnings(variables, nodes),
  ];
}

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

async function apiServiceWarnings(
  variables: DesiredProxy['variables'],
  cluster: Pick<ClusterReader, 'getObject'>,
): Promise<string[]> {
  if (variables.HTTPS_PROXY === null) return [];
  let service: unknown;
  try {
    service = await cluster.getObject(API_SERVICE);
  } catch (error) {
    if (!(error instanceof WproxyError)) throw error;
    if (hasCode(error, 'api-not-found')) return [];
    return [
      `Not checked: whether NO_PROXY covers the kubernetes Service. ${error.message}. ${error.hint}`,
    ];
  }
  const address = serviceAddress.safeParse(service).data?.spec.clusterIP;
  if (address === undefined) return [];
  if (!goRoute(`https://${formatEndpoint({ address, port: 443 })}`, variables).proxied) return [];
  return [
    `NO_PROXY does not cover ${address}, the address of the kubernetes Service, which CNI plugins call. Add the Services' network to proxy.extraNoProxy.`,
  ];
}

function metadataWarnings(
  variables: DesiredProxy['variables'],
  nodes: readonly ClusterNode[],
): string[] {
  return METADATA_ADDRESSES.filter(
    ([provider, address]) =>
      nodes.some(({ providerID = '' }) => provider.test(providerID)) &&
      goRoute(`http://${address}`, variables).proxied,
  ).map(
    ([, address]) =>
      `NO_PROXY does not cover ${address}, the cloud's metadata address, where nodes get their identity and credentials. Add it to proxy.extraNoProxy.`,
  );
}
