import { EVENT_NAMESPACE } from './events.js';
import type { Permission } from './types.js';

export const LEASE_NAME = 'wproxy';
export const ARCHIVE_NAME = 'wproxy-history';

export interface RequiredPermission extends Permission {
  /** Completes "wproxy needs it to …". */
  readonly purpose: string;
  /** Whether a sync works without this permission. */
  readonly optional: boolean;
}

/** Every permission that this folder needs. The proxy's source may need more. */
export function requiredPermissions(lockNamespace: string): RequiredPermission[] {
  const nodes = { group: '', resource: 'nodes' };
  const pods = { group: '', resource: 'pods' };
  const daemonSets = { group: 'apps', resource: 'daemonsets' };
  const budgets = { group: 'policy', resource: 'poddisruptionbudgets' };
  const kubeSystem = { group: '', resource: 'namespaces', name: 'kube-system' };
  const apiService = { group: '', resource: 'services', namespace: 'default', name: 'kubernetes' };
  const events = { group: '', resource: 'events', namespace: EVENT_NAMESPACE };
  const leases = { group: 'coordination.k8s.io', resource: 'leases', namespace: lockNamespace };
  const lock = { ...leases, name: LEASE_NAME };
  const archive = { ...leases, name: ARCHIVE_NAME };
  return [
    required('list', nodes, 'match hosts to Nodes'),
    required('get', nodes, 'follow a Node through its restart'),
    required('list', pods, 'find the pods to evict'),
    required('get', daemonSets, 'tell which pods stay on their node'),
    required('get', lock, 'read the lock and the halt'),
    optional('list', budgets, 'find budgets that would block a drain'),
    optional('get', kubeSystem, "check the cluster's identity"),
    optional('get', apiService, "check that NO_PROXY covers the API server's Service"),
    optional('get', archive, 'read the older part of the history'),
    optional('watch', nodes, 'notice new Nodes in `wproxy watch`'),
    required('patch', nodes, 'cordon and uncordon'),
    required('create', { ...pods, subresource: 'eviction' }, 'drain'),
    required('update', lock, 'hold the lock'),
    optional('patch', lock, 'store a halt while a busy run keeps writing the lock'),
    optional('update', archive, 'store the older part of the history'),
    required('create', lock, "create the lock's Lease, which does not exist yet"),
    required('create', archive, "create the history's Lease, which does not exist yet"),
    optional('create', events, 'record each step on the Node'),
  ];
}

type Target = Omit<Permission, 'verb'>;

function required(verb: string, target: Target, purpose: string): RequiredPermission {
  return { verb, ...target, purpose, optional: false };
}

function optional(verb: string, target: Target, purpose: string): RequiredPermission {
  return { ...required(verb, target, purpose), optional: true };
}
