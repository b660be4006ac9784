/** Whether new settings would send the cluster's own traffic through the proxy. */
import { type Assessed, type Observed, willRestart } from '../../fleet/assess.js';
import { apiServerProblem } from '../../proxy/coverage.js';
import { describeProxied, findDirectAddresses } from '../../proxy/direct-addresses.js';
import { goRoute } from '../../proxy/routing.js';
import type { DesiredProxy } from '../../proxy/types.js';
import type { Problem } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import type { ReadOnlyRun } from '../context.js';
import type { Objective } from '../objective.js';
import { givenAtBoot, heldSettings } from './held.js';
import { proxyVariablesOf } from './variables.js';

type Run = Pick<ReadOnlyRun, 'inventory' | 'cluster'>;
type Seen = Pick<Observed, 'facts' | 'node'>;
type Variables = DesiredProxy['variables'];

export interface Coverage {
  /** Each stops the run. */
  readonly problems: readonly Problem[];
  readonly warnings: readonly string[];
}

/** What shows which addresses the cluster's nodes reach through the proxy already. */
export interface Precedents {
  readonly hosts: readonly Seen[];
  /** Whether a Ready Node has the new settings. Its host may be outside `--limit`. */
  readonly hasRevision?: boolean;
}

/** Makes no API call if no host restarts. */
export async function checkCoverage(
  run: Run,
  hosts: readonly Assessed[],
  precedents: Precedents,
  goal: Objective['goal'] = 'sync',
): Promise<Coverage> {
  const changing = hosts.filter(willRestart).flatMap((host) => {
    const variables = proxyVariablesOf(host);
    return variables ? { facts: host.facts, node: host.node, variables } : [];
  });
  const apiServer = apiServerProblems(run, changing);
  // The nodes ran on a rollback's values before, and the inventory cannot add to those.
  if (goal !== 'sync') return { problems: apiServer, warnings: [] };
  const { problems, warnings } = await checkDirectAddresses(run, changing, precedents);
  return { problems: [...apiServer, ...problems], warnings };
}

/** An address that a Ready node already reaches through the proxy only gets a warning. */
export async function checkDirectAddresses(
  { inventory, cluster }: Run,
  changing: readonly (Seen & { readonly variables: Variables })[],
  { hosts, hasRevision }: Precedents,
): Promise<Coverage> {
  const after = distinct(changing.map(({ variables }) => variables));
  const hasProxy = after.some(({ HTTP_PROXY, HTTPS_PROXY }) => HTTP_PROXY ?? HTTPS_PROXY);
  if (!cluster || !hasProxy) return { problems: [], warnings: [] };

  const nodes = changing.flatMap(({ node }) => node ?? []);
  const antrea = changing.some(({ facts }) => hasAntrea(facts));
  const { addresses, warnings } = await findDirectAddresses(cluster, nodes, antrea);
  const running = hosts.flatMap(({ facts, node }) => (node?.ready ? inUse(facts) : []));
  const now = hasRevision ? after : distinct(running);
  const proxied = addresses
    .filter(({ kind }) => kind !== 'service' || !inventory.proxy.allowProxiedApiServer)
    .filter(({ url }) => after.some((variables) => goRoute(url, variables).proxied));
  const known = proxied.filter(({ url }) => now.some((held) => goRoute(url, held).proxied));
  const fresh = proxied.filter((address) => !known.includes(address));
  if (known.length > 0) {
    const { message, hint } = describeProxied(known);
    warnings.push(`${message}. Ready nodes already run so. ${hint}`);
  }
  return { problems: fresh.length > 0 ? [describeProxied(fresh)] : [], warnings };
}

function apiServerProblems(
  { inventory, cluster }: Run,
  changing: readonly (Seen & { readonly variables: Variables })[],
): Problem[] {
  if (inventory.proxy.allowProxiedApiServer) return [];
  const routes = changing.map(({ facts, variables }) => ({
    server: facts.kubeletServer ?? cluster?.server,
    variables,
  }));
  return distinct(routes).flatMap(
    ({ server, variables }) => (server ? apiServerProblem(server, variables) : null) ?? [],
  );
}

function hasAntrea({ antrea, services }: HostFacts): boolean {
  const isAgent = services.some(({ name, installed }) => installed && name === 'antrea-agent');
  return isAgent || antrea?.installed === true;
}

/** Where only some services have a proxy, such as containerd, the node does not run so. */
function inUse(facts: HostFacts): Variables {
  const held = heldSettings(facts);
  const kubelet = held.find(({ services }) => services.some((name) => name.includes('kubelet')));
  return kubelet?.variables ?? givenAtBoot(facts);
}

function distinct<T>(values: readonly T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}
