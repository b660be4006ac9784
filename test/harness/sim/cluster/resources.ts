/** The kinds that the simulated API server serves, and the shape of its objects and answers. */

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests send and read arbitrary JSON
export type Json = any;

export interface Reply {
  readonly status: number;
  readonly body: Json;
}

export interface Resource {
  readonly group: string;
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
  /** Whether `status` is written through a subresource, and only there. */
  readonly hasStatus: boolean;
  readonly versions: readonly string[];
}

const CAPI = ['v1beta1', 'v1beta2'];

const RESOURCES: readonly Resource[] = [
  define('', 'namespaces', 'Namespace', 'cluster status'),
  define('', 'nodes', 'Node', 'cluster status'),
  define('', 'pods', 'Pod', 'status'),
  define('', 'configmaps', 'ConfigMap'),
  define('', 'secrets', 'Secret'),
  define('', 'services', 'Service', 'status'),
  define('', 'events', 'Event'),
  define('apps', 'deployments', 'Deployment', 'status'),
  define('apps', 'daemonsets', 'DaemonSet', 'status'),
  define('policy', 'poddisruptionbudgets', 'PodDisruptionBudget', 'status'),
  define('coordination.k8s.io', 'leases', 'Lease'),
  define('authorization.k8s.io', 'selfsubjectaccessreviews', 'SelfSubjectAccessReview', 'cluster'),
  define(
    'apiextensions.k8s.io',
    'customresourcedefinitions',
    'CustomResourceDefinition',
    'cluster',
  ),
  define('config.openshift.io', 'proxies', 'Proxy', 'cluster status'),
  define('cluster.x-k8s.io', 'clusters', 'Cluster', 'status', CAPI),
  define('cluster.x-k8s.io', 'machines', 'Machine', 'status', CAPI),
];

export function findResource(group: string, version: string, name: string): Resource | undefined {
  return RESOURCES.find(
    (each) => each.group === group && each.name === name && each.versions.includes(version),
  );
}

/** Thrown by a handler to answer with a Status. */
export class Refusal extends Error {
  readonly reply: Reply;

  constructor(code: number, reason: string, message: string, details?: Json) {
    super(message);
    const status = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure' };
    this.reply = { status: code, body: { ...status, message, reason, details, code } };
  }
}

export function badRequest(message: string): Refusal {
  return new Refusal(400, 'BadRequest', message);
}

export function notFound(resource: string, name: string): Refusal {
  return new Refusal(404, 'NotFound', `${resource} "${name}" not found`, { name, kind: resource });
}

export function conflict(resource: string, name: string, cause: string): Refusal {
  const message = `Operation cannot be fulfilled on ${resource} "${name}": ${cause}`;
  return new Refusal(409, 'Conflict', message);
}

export function isReady(object: Json): boolean {
  return object.status?.conditions?.find(({ type }: Json) => type === 'Ready')?.status === 'True';
}

export function isFinished(pod: Json): boolean {
  return ['Succeeded', 'Failed'].includes(pod.status.phase);
}

function define(group: string, name: string, kind: string, traits = '', versions = ['v1']) {
  const [namespaced, hasStatus] = [!traits.includes('cluster'), traits.includes('status')];
  return { group, name, kind, namespaced, hasStatus, versions };
}
