import pLimit from 'p-limit';
import type { Api } from './api.js';
import type { ObjectMeta } from './calls.js';
import { isPinned, mayRunOn, type Placement } from './selectors.js';
import type { ClusterNode, DaemonPod, Workload } from './types.js';

export const PODS = { apiVersion: 'v1', resource: 'pods' };
const CONCURRENT_LISTINGS = 16;
const WORTHWHILE_SHARE = 0.75;
const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff'];
const CORDON_TAINT = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

/** What decides whether a pod can be evicted. */
export interface Pod {
  /** `namespace/name`. */
  readonly id: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly node: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly pending: boolean;
  readonly finished: boolean;
  readonly ready: boolean;
  readonly terminating: boolean;
  /** When its grace period ends, by the server's clock. Infinity unless it is terminating. */
  readonly deletionDue: number;
  readonly mirror: boolean;
  readonly usesEmptyDir: boolean;
  readonly owner: Workload | null;
  /** Whether it can be placed on a cordoned node. */
  readonly ignoresCordon: boolean;
  /** The name of the DaemonSet that controls it. */
  readonly daemonSet: string | null;
  /** Whether it may run on one Node only. */
  readonly pinned: boolean;
  /** By the kubelet's clock. Infinity until it has taken the pod on. */
  readonly startedAt: number;
  readonly images: readonly string[];
  /** Those of its images that the kubelet fails to pull. */
  readonly unpulled: readonly string[];
}

interface Container {
  readonly name: string;
  readonly image: string;
}

interface ContainerStatus {
  readonly name: string;
  readonly state?: { readonly waiting?: { readonly reason?: string } };
}

interface Toleration {
  readonly key?: string;
  readonly value?: string;
  readonly effect?: string;
}

interface PodObject {
  readonly metadata: ObjectMeta & {
    readonly namespace: string;
    readonly deletionTimestamp?: string;
    readonly ownerReferences?: readonly {
      readonly apiVersion: string;
      readonly kind: string;
      readonly name: string;
      readonly uid: string;
      readonly controller?: boolean;
    }[];
  };
  readonly spec: Placement & {
    readonly nodeName?: string;
    readonly containers?: readonly Container[];
    readonly initContainers?: readonly Container[];
    readonly tolerations?: readonly Toleration[];
    readonly volumes?: readonly { readonly emptyDir?: object }[];
  };
  readonly status?: {
    readonly phase?: string;
    readonly startTime?: string;
    readonly containerStatuses?: readonly ContainerStatus[];
    readonly initContainerStatuses?: readonly ContainerStatus[];
    readonly conditions?: readonly { readonly type: string; readonly status: string }[];
  };
}

export async function listPods(api: Api, node: string, signal?: AbortSignal): Promise<Pod[]> {
  const query = { fieldSelector: `spec.nodeName=${node}` };
  return (await api.list({ ...PODS, query, signal }, toPod)).items;
}

/** Null once it is gone. A list by name reads one object, and needs no right beyond `list`. */
export async function readAgain(api: Api, pod: Pod, signal: AbortSignal): Promise<Pod | null> {
  const query = { fieldSelector: `metadata.name=${pod.name}` };
  const { items } = await api.list({ ...PODS, namespace: pod.namespace, query, signal }, toPod);
  return items.find(({ uid }) => uid === pod.uid) ?? null;
}

export async function listDaemonPods(api: Api, node: string): Promise<DaemonPod[]> {
  return (await listPods(api, node))
    .filter(({ daemonSet, terminating }) => daemonSet !== null && !terminating)
    .map((pod) => ({ pod: pod.id, daemonSet: keyOf(pod), ready: pod.ready }));
}

export async function wantsPodOn(api: Api, daemonSet: string, node: ClusterNode): Promise<boolean> {
  const found = await findDaemonSet(api, daemonSet);
  return found !== null && mayRunOn(found.spec?.template?.spec ?? {}, node);
}

function findDaemonSet(
  api: Api,
  key: string,
  signal?: AbortSignal,
): Promise<{ spec?: { template?: { spec?: Placement } } } | null> {
  const [namespace, name] = key.split('/');
  const ref = { apiVersion: 'apps/v1', resource: 'daemonsets', namespace, name };
  return api.find({ ...ref, verb: 'get', signal });
}

/**
 * A field selector takes only one node, so this lists by node or lists all, whichever is cheaper.
 */
export async function listPodsOnNodes(api: Api, nodes: ReadonlySet<string>): Promise<Pod[]> {
  const pods = nodes.size > CONCURRENT_LISTINGS ? await siftAllPods(api, nodes) : null;
  return (
    pods ?? (await pLimit(CONCURRENT_LISTINGS).map(nodes, (node) => listPods(api, node))).flat()
  );
}

/** Returns null as soon as too many of the pods read so far run on other nodes. */
async function siftAllPods(api: Api, nodes: ReadonlySet<string>): Promise<Pod[] | null> {
  const wanted: Pod[] = [];
  let read = 0;
  const query = { fieldSelector: 'spec.nodeName!=' };
  for await (const { items, metadata } of api.pages<PodObject>({ ...PODS, query })) {
    wanted.push(...items.map(toPod).filter(({ node }) => nodes.has(node)));
    read += items.length;
    if (metadata.continue && wanted.length < read * WORTHWHILE_SHARE) return null;
  }
  return wanted;
}

/** Looks each DaemonSet up once, however many pods and listings name it. */
export class DaemonSets {
  readonly #exists = new Map<string, boolean>();

  constructor(private readonly api: Api) {}

  async lookUp(pods: readonly Pod[], signal?: AbortSignal): Promise<void> {
    for (const pod of pods) {
      if (pod.daemonSet === null || pod.finished || this.#exists.has(keyOf(pod))) continue;
      this.#exists.set(keyOf(pod), (await findDaemonSet(this.api, keyOf(pod), signal)) !== null);
    }
  }

  owns(pod: Pod): boolean {
    return this.#exists.get(keyOf(pod)) ?? false;
  }
}

function keyOf({ namespace, daemonSet }: Pod): string {
  return `${namespace}/${daemonSet ?? ''}`;
}

export function toPod({ metadata, spec, status }: PodObject): Pod {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  const containers = [...(spec.initContainers ?? []), ...(spec.containers ?? [])];
  const failing = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])]
    .filter(({ state }) => PULL_FAILURES.includes(state?.waiting?.reason ?? ''))
    .map(({ name }) => name);
  return {
    id: `${metadata.namespace}/${metadata.name}`,
    namespace: metadata.namespace,
    name: metadata.name,
    uid: metadata.uid,
    node: spec.nodeName ?? '',
    labels: metadata.labels ?? {},
    pending: status?.phase === 'Pending',
    finished: status?.phase === 'Succeeded' || status?.phase === 'Failed',
    ready: status?.conditions?.find(({ type }) => type === 'Ready')?.status === 'True',
    terminating: metadata.deletionTimestamp !== undefined,
    deletionDue: Date.parse(metadata.deletionTimestamp ?? '') || Infinity,
    mirror: metadata.annotations?.['kubernetes.io/config.mirror'] !== undefined,
    usesEmptyDir: spec.volumes?.some(({ emptyDir }) => emptyDir !== undefined) ?? false,
    owner: owner
      ? {
          apiVersion: owner.apiVersion,
          kind: owner.kind,
          namespace: metadata.namespace,
          name: owner.name,
          uid: owner.uid,
        }
      : null,
    // A vendor's own kind of DaemonSet may set nodeName itself, and then needs no toleration.
    ignoresCordon:
      /DaemonSet/.test(owner?.kind ?? '') || (spec.tolerations ?? []).some(toleratesCordon),
    daemonSet: owner?.apiVersion === 'apps/v1' && owner.kind === 'DaemonSet' ? owner.name : null,
    pinned: isPinned(spec),
    startedAt: Date.parse(status?.startTime ?? '') || Infinity,
    images: containers.map(({ image }) => image),
    unpulled: containers.filter(({ name }) => failing.includes(name)).map(({ image }) => image),
  };
}

function toleratesCordon({ key, value, effect }: Toleration): boolean {
  // An empty key or effect matches any taint. The cordon's taint has no value.
  return (
    (!key || key === CORDON_TAINT.key) && (!effect || effect === CORDON_TAINT.effect) && !value
  );
}
