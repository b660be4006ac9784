/** Addresses that a node must reach without the proxy. They are read from the API, and never dialled. */
import { isIPv4 } from 'node:net';
import * as z from 'zod/mini';
import { internalAddresses } from '../kubernetes/nodes.js';
import type { ClusterNode, ClusterReader } from '../kubernetes/types.js';
import { someOf } from '../support/count.js';
import { formatEndpoint } from '../support/endpoint.js';
import { hasCode, type Problem, WproxyError } from '../support/errors.js';

const ANTREA_CONTROLLER_PORT = 10349;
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

const PURPOSES = {
  service: 'the kubernetes Service, which CNI plugins call',
  metadata: "the cloud's metadata address, where nodes get their credentials",
  antrea: "the Linux Nodes, where Antrea's agent finds its controller",
};

export interface DirectAddress {
  readonly kind: keyof typeof PURPOSES;
  readonly address: string;
  readonly url: string;
}

export async function findDirectAddresses(
  cluster: Pick<ClusterReader, 'getObject' | 'linuxNodes'>,
  nodes: readonly ClusterNode[],
  hasAntrea: boolean,
): Promise<{ addresses: DirectAddress[]; warnings: string[] }> {
  const warnings: string[] = [];
  const service = await cluster.getObject(API_SERVICE).catch((error: unknown) => {
    if (!(error instanceof WproxyError) || error.code === 'api-unavailable') throw error;
    if (hasCode(error, 'api-not-found')) return;
    warnings.push(
      `Not checked: whether NO_PROXY covers the kubernetes Service. ${error.message}. ${error.hint}`,
    );
  });
  const clusterIP = serviceAddress.safeParse(service).data?.spec.clusterIP;
  const clouds = METADATA_ADDRESSES.filter(([provider]) =>
    nodes.some(({ providerID = '' }) => provider.test(providerID)),
  );
  const linux = hasAntrea ? (await cluster.linuxNodes()).flatMap(internalAddresses) : [];
  const addresses = [
    ...(clusterIP === undefined ? [] : [at('service', 'https', clusterIP, 443)]),
    ...clouds.map(([, address]) => at('metadata', 'http', address, 80)),
    ...linux.map((address) => at('antrea', 'https', address, ANTREA_CONTROLLER_PORT)),
  ];
  return { addresses, warnings };
}

/** For NO_PROXY. Nodes come and go, so theirs is the /24 around each. */
export function entriesFor(addresses: readonly DirectAddress[]): string[] {
  const entries = addresses.map(({ kind, address }) =>
    kind === 'antrea' && isIPv4(address) ? address.replace(/\d+$/, '0/24') : address,
  );
  return [...new Set(entries)];
}

export function describeProxied(addresses: readonly DirectAddress[]): Problem {
  const groups = Object.entries(PURPOSES).flatMap(([kind, purpose]) => {
    const own = addresses.filter((each) => each.kind === kind).map(({ address }) => address);
    return own.length > 0 ? `${someOf(own)}, ${purpose}` : [];
  });
  return {
    code: 'api-server-proxied',
    message: `NO_PROXY does not cover ${groups.join('; nor ')}`,
    hint: `Add to proxy.extraNoProxy, as in extraNoProxy: [${entriesFor(addresses).join(', ')}]`,
  };
}

function at(
  kind: DirectAddress['kind'],
  scheme: string,
  address: string,
  port: number,
): DirectAddress {
  return { kind, address, url: `${scheme}://${formatEndpoint({ address, port })}` };
}
