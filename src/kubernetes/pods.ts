import type { Api } from './api.js';
import type { ObjectMeta } from './calls.js';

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
  readonly mirror: boolean;
  readonly usesEmptyDir: boolean;
  readonly managed: boolean;
  /** The name of the DaemonSet that controls it. */
  readonly daemonSet: string | null;
}

interface PodObject {
  readonly metadata: ObjectMeta & {
    readonly namespace: string;
    readonly deletionTimestamp?: string;
    readonly ownerReferences?: readonly {
      readonly apiVersion: string;
      readonly kind: string;
      readonly name: string;
      readonly controller?: boolean;
    }[];
  };
  readonly spec: {
    readonly nodeName?: string;
    readonly volumes?: readonly { readonly emptyDir?: object }[];
  };
  readonly status?: {
    readonly phase?: string;
    readonly conditions?: readonly { readonly type: string; readonly status: string }[];
  };
}

/** The pods on one node or, with null, on any. */
export async function listPods(
  api: Api,
  node: string | null,
  signal?: AbortSignal,
): Promise<Pod[]> {
  const query = { fieldSelector: node === null ? 'spec.nodeName!=' : `spec.nodeName=${node}` };
  return (await api.list({ apiVersion: 'v1', resource: 'pods', query, signal }, toPod)).items;
}

/** Looks each DaemonSet up once, however many pods and listings name it. */
export class DaemonSets {
  readonly #exists = new Map<string, boolean>();

  constructor(private readonly api: Api) {}

  async lookUp(pods: readonly Pod[], signal?: AbortSignal): Promise<void> {
    for (const pod of pods) {
      const { namespace, daemonSet: name } = pod;
      if (name === null || pod.finished || this.#exists.has(keyOf(pod))) continue;
      const ref = { apiVersion: 'apps/v1', resource: 'daemonsets', namespace, name };
      this.#exists.set(keyOf(pod), (await this.api.find({ ...ref, verb: 'get', signal })) !== null);
    }
  }

  owns(pod: Pod): boolean {
    return this.#exists.get(keyOf(pod)) ?? false;
  }
}

function keyOf({ namespace, daemonSet }: Pod): string {
  return `${namespace}/${daemonSet ?? ''}`;
}

function toPod({ metadata, spec, status }: PodObject): Pod {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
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
    mirror: metadata.annotations?.['kubernetes.io/config.mirror'] !== undefined,
    usesEmptyDir: spec.volumes?.some(({ emptyDir }) => emptyDir !== undefined) ?? false,
    managed: owner !== undefined,
    daemonSet: owner?.apiVersion === 'apps/v1' && owner.kind === 'DaemonSet' ? owner.name : null,
  };
}
