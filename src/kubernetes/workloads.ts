/** How the workloads fare that a drain has moved. It needs no right beyond listing pods. */
import type { Api } from './api.js';
import { listPods, type Pod, PODS, toPod } from './pods.js';
import type { FailedPull, MovedWorkload, PodsOfWorkload } from './types.js';

/** Of a larger workload, only so many pods and the pending ones are read, or each turn would read it all. */
const SAMPLE_SIZE = 10;
const MAX_WORKLOADS = 30;
/** A controller gives each of its pods another value of these. */
const OWN_LABELS =
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|controller-revision-hash)$/;

/** The workloads with a ready pod on this node that can start elsewhere, and how ready each is now. */
export async function workloadsOn(
  api: Api,
  node: string,
): Promise<(MovedWorkload & PodsOfWorkload)[]> {
  const found = new Map<string, MovedWorkload>();
  for (const { owner, labels, ...pod } of await listPods(api, node)) {
    const staysOrEnds = pod.mirror || pod.pinned || pod.ignoresCordon || owner?.kind === 'Job';
    if (!owner || !pod.ready || pod.terminating || staysOrEnds) continue;
    const shared = Object.entries(labels).filter(([key]) => !OWN_LABELS.test(key));
    const selector = shared.map(([key, value]) => `${key}=${value}`).join(',');
    const name = `${owner.kind} ${pod.namespace}/${owner.name}`;
    found.set(owner.uid, { name, uid: owner.uid, namespace: pod.namespace, selector, ready: null });
  }
  const workloads = [...found.values()].slice(0, MAX_WORKLOADS);
  return Promise.all(workloads.map(async (each) => ({ ...each, ...(await podsOf(api, each)) })));
}

export async function podsOf(
  api: Api,
  { uid, namespace, selector }: MovedWorkload,
): Promise<PodsOfWorkload> {
  const collection = { ...PODS, namespace };
  const page = await api.call<{ items: never[]; metadata: { continue?: string } }>({
    ...collection,
    verb: 'list',
    query: { labelSelector: selector, limit: String(SAMPLE_SIZE) },
  });
  const isWhole = !page.metadata.continue;
  const query = { labelSelector: selector, fieldSelector: 'status.phase=Pending' };
  const pending = isWhole ? [] : (await api.list({ ...collection, query }, toPod)).items;
  const pods = [...page.items.map(toPod), ...pending].filter(
    (pod) => pod.owner?.uid === uid && isActive(pod),
  );
  return {
    ready: isWhole ? pods.filter(({ ready }) => ready).length : null,
    unready: [...new Set(pods.filter(({ ready }) => !ready).map(({ id }) => id))],
  };
}

/** A pod that cannot pull its image stays Pending, and few pods are. */
export async function failedPulls(api: Api): Promise<FailedPull[]> {
  const query = { fieldSelector: 'status.phase=Pending,spec.nodeName!=' };
  const { items } = await api.list({ ...PODS, query }, toPod);
  return items
    .filter(isActive)
    .flatMap(({ id: pod, node, startedAt: since, unpulled }) =>
      unpulled.map((image) => ({ pod, node, image, since })),
    );
}

/** Reads every running pod, so call it only once a pull has failed. */
export async function nodesRunning(api: Api, image: string): Promise<string[]> {
  const query = { fieldSelector: 'status.phase=Running' };
  const { items } = await api.list({ ...PODS, query }, (item) => {
    const { node, images, unpulled } = toPod(item);
    return images.includes(image) && !unpulled.includes(image) ? [node] : [];
  });
  return [...new Set(items.flat())];
}

function isActive({ finished, terminating }: Pod): boolean {
  return !finished && !terminating;
}
