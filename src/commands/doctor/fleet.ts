import type { Inventory } from '../../inventory/types.js';
import { internalAddresses } from '../../kubernetes/nodes.js';
import type { ClusterNode, ClusterReader } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { apiServerProblem, coverageWarnings } from '../../proxy/coverage.js';
import type { Check } from '../../report/types.js';
import { exclusion } from '../../fleet/node-annotations.js';
import { ailmentOf } from '../../fleet/node-health.js';
import { inParallel } from '../../fleet/in-parallel.js';
import { NodeMatcher } from '../../fleet/match.js';
import type { Member, ReadOnlyRun } from '../../rollout/context.js';
import { checkDirectAddresses } from '../../rollout/preflight/coverage.js';
import { type Destinations, findDestinations } from '../../rollout/preflight/destinations.js';
import { messageOf, toProblem } from '../../support/errors.js';
import { markOn } from '../../state/marks.js';
import type { HostReader } from '../../windows/types.js';
import { about, fail, pass, warn } from './checks.js';
import { examine, type Examined, unexamined } from './host.js';

export type Pace = Pick<ReadOnlyRun, 'parallel' | 'clock' | 'report'>;

export interface Members {
  /** The hosts that `--limit` selects. */
  readonly hosts: readonly Member<HostReader>[];
  readonly allHosts: readonly Member<HostReader>[];
}

/**
 * What hosts are checked against. A field is undefined if it could not be read or does not apply.
 */
export interface Fleet {
  readonly inventory: Inventory;
  readonly desired: Desired | undefined;
  readonly nodes: readonly ClusterNode[] | undefined;
  readonly cluster: ClusterReader | undefined;
}

export async function checkFleet(pace: Pace, members: Members, fleet: Fleet): Promise<Check[]> {
  const { inventory, desired, nodes } = fleet;
  const matcher = nodes && new NodeMatcher(nodes);
  const destinations = await destinationsIn(fleet);
  const attempts = await inParallel(pace, 'Checking hosts', members.hosts, (host) =>
    examine(host, { inventory, desired, matcher, destinations }),
  );
  const hosts = attempts.map((attempt) =>
    'value' in attempt ? attempt.value : unexamined(attempt.host, attempt.error, matcher),
  );
  return [
    ...hosts.flatMap(({ host, checks }) => about(host.name, checks)),
    ...destinations.warnings.map((message) => warn('proxy', { message })),
    ...hosts.flatMap(({ host, node }) =>
      about(host.name, checkHealth(node ?? matcher?.guess(host) ?? null, pace.clock.date())),
    ),
    ...checkTwins(hosts),
    ...(matcher ? checkAllListed(nodes, matcher, members, hosts) : []),
    ...(desired ? checkApiServer(fleet, desired, hosts) : []),
    ...(desired ? await checkCoverage(fleet, desired, hosts) : []),
  ];
}

/** A cluster that fails must not keep the hosts from being checked. */
async function destinationsIn({
  inventory,
  desired,
  nodes,
  cluster,
}: Fleet): Promise<Destinations> {
  const find = (from: ClusterReader | null): Promise<Destinations> =>
    findDestinations({ inventory, cluster: from }, desired ?? null, nodes);
  return find((nodes && cluster) ?? null).catch(async (error: unknown) => ({
    ...(await find(null)),
    warnings: [`No registry was tested. ${messageOf(error)}.`],
  }));
}

function checkHealth(node: ClusterNode | null, now: Date): Check[] {
  const ailment = ailmentOf(node, now);
  return ailment ? [(ailment.followsTurn ? fail : warn)('health', ailment)] : [];
}

function checkTwins(hosts: readonly Examined[]): Check[] {
  const seen = new Map<unknown, string>();
  return hosts.flatMap(({ host, facts, node }) => {
    if (!facts) return [];
    const twin = seen.get(facts.machine) ?? (node ? seen.get(node) : undefined);
    seen.set(facts.machine, host.name).set(node, host.name);
    if (twin === undefined) return [];
    const message = `it is the same machine or Node as ${twin}`;
    const hint = 'Remove one of them from the inventory, or correct its address.';
    return about(host.name, [fail('match', { message, hint })]);
  });
}

function checkAllListed(
  nodes: readonly ClusterNode[],
  matcher: NodeMatcher,
  { allHosts }: Members,
  examined: readonly Examined[],
): Check[] {
  const matched = new Map(examined.map(({ host, node }) => [host, node]));
  const listed = new Set(allHosts.map((host) => matched.get(host) ?? matcher.guess(host)));
  // wproxy labels each Node that it has verified, so one with the label belongs to another inventory.
  const isKept = (node: ClusterNode): boolean => listed.has(node) || markOn(node) !== null;
  const missing = nodes.filter((node) => !isKept(node) && !exclusion(node));
  if (missing.length === 0) return [pass('nodes', 'every Windows Node is in an inventory')];
  const names = missing.map(({ name }) => name).join(', ');
  const message =
    missing.length === 1
      ? `Node ${names} is not in the inventory`
      : `Nodes ${names} are not in the inventory`;
  const hint =
    'Add them under hosts. If another inventory has them, its first sync ends this warning.';
  return [warn('nodes', { message, hint })];
}

function checkApiServer(fleet: Fleet, { proxy }: Desired, hosts: readonly Examined[]): Check[] {
  const servers = new Set(
    hosts.flatMap(({ facts }) => facts?.kubeletServer ?? fleet.cluster?.server ?? []),
  );
  return [...servers].map((server) => {
    const problem = apiServerProblem(server, proxy.variables);
    if (!problem) return pass('API server', `the kubelet reaches ${server} directly`);
    return fleet.inventory.proxy.allowProxiedApiServer
      ? pass('API server', `the kubelet reaches ${server} through the proxy, as allowed`)
      : fail('API server', problem);
  });
}

async function checkCoverage(
  { inventory, nodes, cluster }: Fleet,
  { proxy: { variables } }: Desired,
  hosts: readonly Examined[],
): Promise<Check[]> {
  const seen = hosts.flatMap(({ facts, node = null }) => (facts ? { facts, node, variables } : []));
  if (!nodes || !cluster || seen.length === 0) return [];
  const { problems, warnings } = await checkDirectAddresses({ inventory, cluster }, seen, {
    hosts: seen,
  }).catch((error: unknown) => ({ problems: [toProblem(error)], warnings: [] }));
  const gaps = [...coverageWarnings(variables, nodes.flatMap(internalAddresses)), ...warnings];
  const checks = [
    ...problems.map((problem) => fail('coverage', problem)),
    ...gaps.map((message) => warn('coverage', { message })),
  ];
  return checks.length > 0 ? checks : [pass('coverage', 'nodes and Services are reached directly')];
}
