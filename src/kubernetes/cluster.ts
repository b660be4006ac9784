import { isAllowed } from './access.js';
import { Api, type ApiOptions } from './api.js';
import { findDrainBlockers } from './blockers.js';
import type { ObjectMeta } from './calls.js';
import { drainNode } from './drain.js';
import { recordEvent } from './events.js';
import { listImages } from './images.js';
import { LeaseLock } from './lease.js';
import { listWindowsNodes, readNode, updateNode } from './nodes.js';
import { hasDaemonSet, listDaemonPods } from './pods.js';
import type { Cluster } from './types.js';
import { Watch } from './watch.js';

export function createCluster(options: ApiOptions): Cluster {
  const api = new Api(options);
  return {
    server: api.server,
    identity: () => readIdentity(api),
    getObject: ({ apiVersion, resource, namespace, name }) =>
      api.call({ verb: 'get', apiVersion, resource, namespace, name }),
    windowsNodes: (selector) => listWindowsNodes(api, selector),
    node: (name) => readNode(api, name),
    drainBlockers: (nodes, policy) => findDrainBlockers(api, nodes, policy),
    daemonPods: (node) => listDaemonPods(api, node),
    hasDaemonSet: (daemonSet) => hasDaemonSet(api, daemonSet),
    podImages: (node) => listImages(api, node),
    allows: (permission) => isAllowed(api, permission),
    watch: (target, watchOptions) => new Watch(api, target, watchOptions).run(),
    updateNode: (name, decide) => updateNode(api, name, decide),
    drain: (node, drainOptions) => drainNode(api, node, drainOptions),
    recordEvent: (node, event) => recordEvent(api, node, event),
    lease: (leaseOptions) => new LeaseLock(api, leaseOptions),
    close: () => api.close(),
  };
}

async function readIdentity(api: Api): Promise<string> {
  const ref = { apiVersion: 'v1', resource: 'namespaces', name: 'kube-system' };
  return (await api.call<{ metadata: ObjectMeta }>({ ...ref, verb: 'get' })).metadata.uid;
}
