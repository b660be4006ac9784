import type { Api } from './api.js';
import type { Collection, ObjectMeta } from './calls.js';
import { type NodeImage, onePerRegistry } from './images.js';
import type { ClusterNode, NodePatch } from './types.js';

export const WINDOWS_SELECTOR = 'kubernetes.io/os=windows';

const NODES = { apiVersion: 'v1', resource: 'nodes' };
/** Taints of a Node that Karpenter (before and since v1) or the Cluster Autoscaler will remove. */
const REMOVAL_TAINTS = [
  'karpenter.sh/disruption',
  'karpenter.sh/disrupted',
  'ToBeDeletedByClusterAutoscaler',
];

interface NodeObject {
  readonly metadata: ObjectMeta & { readonly deletionTimestamp?: string };
  readonly spec?: {
    readonly unschedulable?: boolean;
    readonly taints?: readonly { readonly key: string; readonly timeAdded?: string | null }[];
    readonly providerID?: string;
  };
  readonly status?: {
    readonly addresses?: ClusterNode['addresses'];
    readonly images?: readonly NodeImage[];
    readonly nodeInfo?: { readonly bootID?: string };
    readonly conditions?: readonly {
      readonly type: string;
      readonly status: string;
      readonly lastHeartbeatTime?: string | null;
      readonly lastTransitionTime?: string | null;
    }[];
  };
}

export function windowsNodeCollection(selector?: string): Collection {
  const labelSelector = [WINDOWS_SELECTOR, selector?.trim()].filter(Boolean).join(',');
  return { ...NODES, query: { labelSelector } };
}

export async function listWindowsNodes(api: Api, selector?: string): Promise<ClusterNode[]> {
  return (await api.list(windowsNodeCollection(selector), toNode)).items;
}

export async function listLinuxNodes(api: Api): Promise<ClusterNode[]> {
  const query = { labelSelector: 'kubernetes.io/os=linux' };
  return (await api.list({ ...NODES, query }, toNode)).items;
}

export async function readNode(api: Api, name: string): Promise<ClusterNode | null> {
  const found = await api.find<NodeObject>({ ...NODES, verb: 'get', name });
  return found && toNode(found);
}

export function internalAddresses({ addresses }: ClusterNode): string[] {
  return addresses.filter(({ type }) => type === 'InternalIP').map(({ address }) => address);
}

export function updateNode(
  api: Api,
  name: string,
  decide: (node: ClusterNode) => NodePatch | null,
): Promise<ClusterNode> {
  return api.retrying(() => readAndPatch(api, name, decide));
}

async function readAndPatch(
  api: Api,
  name: string,
  decide: (node: ClusterNode) => NodePatch | null,
): Promise<ClusterNode> {
  const node = toNode(await api.once({ ...NODES, verb: 'get', name }));
  const patch = decide(node);
  if (patch === null) return node;
  const body = {
    metadata: {
      resourceVersion: node.resourceVersion,
      annotations: patch.annotations,
      labels: patch.labels,
    },
    spec: { unschedulable: patch.unschedulable },
  };
  return toNode(await api.once({ ...NODES, verb: 'patch', name, body }));
}

export function toNode({ metadata, spec, status }: NodeObject): ClusterNode {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  const isTrue = (condition: string): boolean =>
    status?.conditions?.find(({ type }) => type === condition)?.status === 'True';
  const leaving =
    metadata.deletionTimestamp !== undefined ||
    (spec?.taints ?? []).some(({ key }) => REMOVAL_TAINTS.includes(key));
  const cordon = spec?.taints?.find(({ key }) => key === 'node.kubernetes.io/unschedulable');
  const downTimes = [
    !isTrue('Ready') && ready?.lastTransitionTime,
    spec?.unschedulable && cordon?.timeAdded,
  ]
    .filter((time) => typeof time === 'string')
    .map(Date.parse);
  return {
    name: metadata.name,
    uid: metadata.uid,
    resourceVersion: metadata.resourceVersion,
    labels: metadata.labels ?? {},
    annotations: metadata.annotations ?? {},
    unschedulable: spec?.unschedulable ?? false,
    ready: isTrue('Ready'),
    ...(isTrue('NetworkUnavailable') && { networkUnavailable: true }),
    ...(leaving && { leaving }),
    ...(downTimes.length > 0 && { downSince: Math.min(...downTimes) }),
    heartbeat: ready?.lastHeartbeatTime ?? '',
    bootId: status?.nodeInfo?.bootID ?? '',
    ...(spec?.providerID && { providerID: spec.providerID }),
    ...(status?.images && { images: onePerRegistry(status.images) }),
    addresses: status?.addresses ?? [],
  };
}
