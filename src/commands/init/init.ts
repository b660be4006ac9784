import { dirname, parse, resolve } from 'node:path';
import { identityOf } from '../../kubernetes/identity.js';
import { WINDOWS_SELECTOR } from '../../kubernetes/nodes.js';
import type { ClusterNode, ClusterReader } from '../../kubernetes/types.js';
import type { InitResult } from '../../report/types.js';
import type { Clock } from '../../support/clock.js';
import { WproxyError } from '../../support/errors.js';
import { findHosts, type HostSearch } from './find-hosts.js';
import { findNoProxy } from './find-no-proxy.js';
import { capiClusterOf, findSource, givenSource, type Search } from './find-source.js';
import { type Findings, inventoryText, PLACEHOLDER } from './inventory-text.js';
import { createFile, refuseExisting } from './new-file.js';

/** Paths of the kubeconfig and the key are absolute. */
export interface InitRequest extends Pick<Findings, 'cluster' | 'ssh'> {
  readonly path: string;
  /** The URL from `--proxy`. If it is given, no source is searched for. */
  readonly proxy?: string;
  readonly openCluster: () => Promise<ClusterReader>;
  readonly resolveTargets: HostSearch['resolveTargets'];
  readonly env: Search['env'];
  readonly clock: Clock;
}

/** Writes a first inventory from what the cluster says. Dials no host. */
export async function init(request: InitRequest): Promise<InitResult> {
  const { path, env, clock } = request;
  const warnings: string[] = [];
  const warn = (warning: string): void => void warnings.push(warning);
  const given = request.proxy === undefined ? null : givenSource(request.proxy, warn);
  await refuseExisting(path);
  const cluster = await request.openCluster();
  const nodes = await cluster.windowsNodes();
  if (nodes.length === 0) {
    throw new WproxyError(
      'no-hosts',
      `${cluster.server} has no Node labelled ${WINDOWS_SELECTOR}`,
      'Choose another cluster with --kubeconfig or --context. For hosts outside Kubernetes, start from inventory.example.yaml.',
    );
  }

  const capi = capiClusterOf(nodes);
  const [identity, source, hosts] = await Promise.all([
    identityOf(cluster),
    given ?? findSource({ cluster, env, now: clock.date(), warn }, capi),
    findHosts({ ...request, cluster }, nodes),
  ]);
  const findings = {
    ...request,
    name: nameFor(path, request.cluster.context ?? capi?.name ?? new URL(cluster.server).host),
    folder: dirname(resolve(path)),
    identity,
    source,
    capi,
    hosts,
    extraNoProxy: await findNoProxy(cluster, nodes, source, warn),
    isRancher: nodes.some(isRanchers),
  };
  await createFile(path, inventoryText(findings));
  return {
    command: 'init',
    result: 'changed',
    warnings: [...warnings, ...hosts.warnings],
    inventory: path,
    source: source?.kind ?? 'unknown',
    nodes: nodes.map(({ name }) => name),
    next: nextSteps(path, findings),
  };
}

/** The file's name tells the pools of one cluster apart. */
function nameFor(path: string, cluster: string): string {
  const { name } = parse(path);
  return (['inventory', cluster].includes(name) ? cluster : `${cluster}/${name}`).slice(-100);
}

function isRanchers({ labels, annotations }: ClusterNode): boolean {
  return Object.keys({ ...labels, ...annotations }).some((key) =>
    /\b(cattle|rke2)\.io\//.test(key),
  );
}

function nextSteps(path: string, { source }: Findings): string[] {
  const flag =
    path === 'inventory.yaml' ? '' : ` -i ${/^[\w./-]+$/.test(path) ? path : `"${path}"`}`;
  const isFromShell = source?.kind === 'static' && source.from === 'environment';
  return [
    ...(source === null ? [`Replace each ${PLACEHOLDER} in ${path} with your proxy's name.`] : []),
    ...(isFromShell ? [`Check the proxy in ${path}. It comes from this shell's variables.`] : []),
    `Check and record the nodes' SSH host keys: wproxy trust${flag}`,
    `See what a sync would change: wproxy diff${flag}`,
    `Before the first sync, check every precondition: wproxy doctor${flag}`,
  ];
}
