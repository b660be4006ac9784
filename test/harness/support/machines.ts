/** A Cluster API Machine for a Node, the same on either fleet. */

export const MACHINES = '/apis/cluster.x-k8s.io/v1beta1/namespaces/default/machines';
export const SKIP = 'cluster.x-k8s.io/skip-remediation';

export function machineObject(node: string, annotations: object = {}) {
  const metadata = { name: `md-${node}`, annotations };
  return { apiVersion: 'cluster.x-k8s.io/v1beta1', kind: 'Machine', metadata };
}

/** The patch by which Cluster API links a Node to that Machine. */
export function linkToMachine(node: string) {
  const annotations = {
    'cluster.x-k8s.io/machine': `md-${node}`,
    'cluster.x-k8s.io/cluster-namespace': 'default',
  };
  return { metadata: { annotations } };
}
