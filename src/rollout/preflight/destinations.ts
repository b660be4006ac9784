import type { ProxySettings } from '../../inventory/types.js';
import type { ClusterNode, ClusterReader } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { isLoopback } from '../../proxy/bypass.js';
import type { WayOut } from '../../proxy/probe/trials.js';
import type { Fetch } from '../../proxy/probe/verdicts.js';
import { isCheckUrl } from '../../proxy/proxy-url.js';
import { isRegistryNamed, registryUrlOf } from '../../proxy/registry.js';
import { goRoute, proxyVariableFor, targetOf } from '../../proxy/routing.js';
import { someOf } from '../../support/count.js';
import { hasCode, messageOf } from '../../support/errors.js';
import type { ReadOnlyRun } from '../context.js';

const MAX_REGISTRIES = 20;
/** Each costs one request. The other Nodes still list the images that they hold. */
const NODES_SAMPLED = 32;
/** Anyone can name an image, also at the address of a cloud's metadata service. */
const NEVER_DIALLED =
  /^https:\/\/(169\.254\.|100\.100\.100\.200\b|metadata\.google\.internal\b|\[(fd00:ec2:|fd20:ce:|::ffff:))/;

/** The URLs that the hosts try. */
export interface Destinations {
  readonly checkUrls: readonly string[];
  /** Found in images. None of them is also a check URL. */
  readonly registries: readonly string[];
  readonly warnings: readonly string[];
}

/** Looks at every Windows Node, whatever `--limit` selects, since a pod may move to any host. */
export async function findDestinations(
  { inventory: { proxy }, cluster }: Pick<ReadOnlyRun, 'inventory' | 'cluster'>,
  desired: Desired | null,
  knownNodes?: readonly ClusterNode[],
): Promise<Destinations> {
  // A rollback may run without valid desired settings, so skip any check URL that is malformed.
  const checkUrls =
    desired?.proxy.checkUrls ?? proxy.checkUrls.map(({ value }) => value.trim()).filter(isCheckUrl);
  if (!cluster) return { checkUrls, registries: [], warnings: [] };

  const nodes = knownNodes ?? (await cluster.windowsNodes());
  const { images, warnings } = await podImages(cluster, nodes);
  const found = new Set([...byUse(images), ...byUse(nodes.flatMap((node) => node.images ?? []))]);
  const registries = [...found].filter(
    (url) => !checkUrls.includes(url) && isToBeTried(url, proxy),
  );
  const left = registries.splice(MAX_REGISTRIES).map((url) => new URL(url).host);
  if (left.length > 0) {
    warnings.push(
      `Not tested: ${someOf(left)}. Only the ${MAX_REGISTRIES} most used registries are tried. Put any other that matters into proxy.checkUrls.`,
    );
  }
  return { checkUrls, registries, warnings };
}

export function isToBeTried(
  registryUrl: string,
  { ignoreRegistries = [] }: ProxySettings,
): boolean {
  const isIgnored = ignoreRegistries.some((name) => isRegistryNamed(registryUrl, name));
  return !isIgnored && !NEVER_DIALLED.test(registryUrl);
}

/** Routes as Go would, except that a loopback check URL goes through the proxy. */
export function fetchesOf({ checkUrls, registries }: Destinations, variables: WayOut): Fetch[] {
  return [...checkUrls, ...registries].map((url) => ({
    url,
    shown: url,
    proxied:
      checkUrls.includes(url) && isLoopback(targetOf(url).host)
        ? Boolean(variables[proxyVariableFor(url)])
        : goRoute(url, variables).proxied,
  }));
}

async function podImages(
  cluster: ClusterReader,
  nodes: readonly ClusterNode[],
): Promise<{ images: string[]; warnings: string[] }> {
  const step = Math.ceil(nodes.length / NODES_SAMPLED);
  const sample = nodes.filter((_, index) => index % step === 0);
  try {
    const images = await Promise.all(sample.map(({ name }) => cluster.podImages(name)));
    return { images: images.flat(), warnings: [] };
  } catch (error) {
    if (!hasCode(error, 'api-forbidden')) throw error;
    const warning = `Only the registries of the Nodes' own images are tested. ${messageOf(error)}.`;
    return { images: [], warnings: [warning] };
  }
}

/** The images' registries, the most used first. */
function byUse(images: readonly string[]): string[] {
  const uses = new Map<string, number>();
  for (const url of images.flatMap((image) => registryUrlOf(image) ?? [])) {
    uses.set(url, (uses.get(url) ?? 0) + 1);
  }
  return [...uses].sort(([a, m], [b, n]) => n - m || a.localeCompare(b)).map(([url]) => url);
}
