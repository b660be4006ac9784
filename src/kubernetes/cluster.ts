import { isAllowed } from './access.js';
import { annotate } from './annotate.js';
import { Api, type ApiOptions } from './api.js';
import { awaitBudgets, findDrainBlockers } from './drain/blockers.js';
import { budgetsOn } from './drain/budgets.js';
import type { ObjectMeta } from './calls.js';
import { drainNode } from './drain/drain.js';
import { recordEvent } from './events.js';
import { listImages } from './images.js';
import { LeaseLock } from './lease/lease.js';
import { NodeView } from './node-view.js';
import { listLinuxNodes, listWindowsNodes, readNode, updateNode } from './nodes.js';
import { listDaemonPods, wantsPodOn } from './pods.js';
import type { Cluster } from './types.js';
import { watchForChanges } from './watch.js';
import { failedPulls, nodesRunning, podsOf, workloadsOn } from './workloads.js';

export function createCluster(options: ApiOptions): Cluster {
  const api = new Api(options);
  const view = new NodeView(api);
  return {
    server: api.server,
    identity: () => readIdentity(api),
    getObject: ({ apiVersion, resource, namespace, name }) =>
      api.call({ verb: 'get', apiVersion, resource, namespace, name }),
    windowsNodes: (selector) => listWindowsNodes(api, selector),
    linuxNodes: () => listLinuxNodes(api),
    watchedNodes: (signal) => view.nodes(signal),
    freshNodes: (signal) => view.fresh(signal),
    node: async (name) => view.saw(await readNode(api, name)),
    budgetsOn: (node) => budgetsOn(api, node),
    drainBlockers: (nodes, policy) => findDrainBlockers(api, nodes, policy),
    awaitBudgets: (node, waitOptions) => awaitBudgets(api, node, waitOptions),
    daemonPods: (node) => listDaemonPods(api, node),
    wantsPodOn: (daemonSet, node) => wantsPodOn(api, daemonSet, node),
    workloadsOn: (node) => workloadsOn(api, node),
    podsOf: (workload) => podsOf(api, workload),
    failedPulls: () => failedPulls(api),
    nodesRunning: (image) => nodesRunning(api, image),
    podImages: (node) => listImages(api, node),
    allows: (permission) => isAllowed(api, permission),
    watch: (target, watchOptions) => watchForChanges(api, target, watchOptions),
    updateNode: async (name, decide) => view.saw(await updateNode(api, name, decide)),
    annotate: (ref, decide) => annotate(api, ref, decide),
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
