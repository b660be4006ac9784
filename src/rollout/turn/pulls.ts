/** The proof by containerd's own client: a pull must get as far after a turn as it got before. */
import type { Inventory } from '../../inventory/types.js';
import type { ClusterNode, ClusterReader } from '../../kubernetes/types.js';
import { observeRequest } from '../../plan/observe-request.js';
import { fullReferenceOf } from '../../proxy/reference.js';
import { registryUrlOf } from '../../proxy/registry.js';
import type { TurnRecord } from '../../state/turn-record.js';
import { type HostFacts, type ObserveRequest, PULL_STAGES } from '../../windows/types.js';
import { isToBeTried } from '../preflight/destinations.js';
import { Unhealthy } from './health.js';

const MAX_REGISTRIES = 5;
/** The registry's own limit says nothing of the node's settings. */
const RATE_LIMITED = /429 Too Many Requests/;

/** The request for the last look at a host before its turn. It also tries one image of each registry. */
export async function requestBeforeTurn(
  { inventory, cluster }: { readonly inventory: Inventory; readonly cluster: ClusterReader | null },
  node: ClusterNode | null,
): Promise<ObserveRequest> {
  const request = observeRequest(inventory);
  // `source: none` is the admin's word that the way out may close.
  if (!node || !cluster || inventory.proxy.source.value === 'none') return request;
  const listed = node.images?.length ? node.images : await cluster.podImages(node.name);
  const references = listed.flatMap((image) => {
    const url = registryUrlOf(image);
    return url !== null && isToBeTried(url, inventory.proxy) ? (fullReferenceOf(image) ?? []) : [];
  });
  const byRegistry = new Map(references.map((image) => [image.split('/', 1)[0], image]));
  return { ...request, images: [...byRegistry.values()].slice(0, MAX_REGISTRIES) };
}

export function pullsBefore({ pulls = [] }: HostFacts): Pick<TurnRecord, 'pulls'> {
  if (pulls.length === 0) return {};
  return { pulls: pulls.map(({ image, reached }) => ({ image, reached })) };
}

/** A node that was put back has its old values, so a pull that fails there is not its turn's fault. */
export function imagesToProve({ goal, pulls = [] }: TurnRecord): string[] {
  return goal === 'restore' ? [] : pulls.flatMap(({ image }) => fullReferenceOf(image) ?? []);
}

export function pullProblem({ pulls = [] }: HostFacts, record: TurnRecord): Unhealthy | null {
  const lost = pulls.find(({ image, reached, problem }) => {
    const before = record.pulls?.find((pull) => pull.image === image)?.reached ?? 'nothing';
    const fallsShort = PULL_STAGES.indexOf(reached) < PULL_STAGES.indexOf(before);
    return fallsShort && !RATE_LIMITED.test(problem ?? '');
  });
  if (!lost) return null;
  return new Unhealthy(
    'pull-failed',
    `containerd's client gets less far with ${lost.image} than before the restart: ${lost.problem ?? 'it got no config'}`,
    'Check that the proxy, NO_PROXY and the CAs suit this registry and the host that serves its layers. To give the registry up, list it in proxy.ignoreRegistries.',
  );
}
