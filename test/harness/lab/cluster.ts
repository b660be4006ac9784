/** Fills the lab's cluster with a new fleet's objects, and empties it again. */
import type { Api } from '../fleet/api.js';
import {
  budgetObject,
  daemonSetObject,
  deploymentObject,
  nodeObject,
  proxyObject,
  type NodeIdentity,
} from '../fleet/objects.js';
import { waitFor } from '../fleet/wait.js';
import { list, must, pathOf, type Resource } from './resources.js';

const NAMESPACES = '/api/v1/namespaces';
const EVENTS = '/api/v1/events';
const PROXIES = '/apis/config.openshift.io/v1/proxies';
const CLUSTERS = '/apis/cluster.x-k8s.io/v1beta1/clusters';
const MACHINES = '/apis/cluster.x-k8s.io/v1beta1/machines';
const APPS = '/apis/apps/v1/namespaces/default';
const BUDGETS = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';

const under = (group: string, ...names: string[]) => names.map((name) => `${group}/${name}`);

/** Owners come before what they would create again. */
const WORKLOADS = [
  ...under('/apis/apps/v1', 'deployments', 'statefulsets', 'daemonsets', 'replicasets'),
  ...under('/apis/batch/v1', 'cronjobs', 'jobs'),
  ...under('/api/v1', 'replicationcontrollers', 'pods'),
];

const OTHERS = [
  ...under('/api/v1', 'nodes', 'configmaps', 'secrets', 'serviceaccounts'),
  ...under('/apis/rbac.authorization.k8s.io/v1', 'roles', 'rolebindings'),
  ...under('/apis/rbac.authorization.k8s.io/v1', 'clusterroles', 'clusterrolebindings'),
  '/apis/apps/v1/controllerrevisions',
  '/apis/coordination.k8s.io/v1/leases',
  '/apis/policy/v1/poddisruptionbudgets',
  PROXIES,
  CLUSTERS,
  MACHINES,
];

export class Cluster {
  /** The ids of what the cluster held before any fleet object. */
  #builtIn = new Set<string>();

  constructor(private readonly api: Api) {}

  async prepare(): Promise<void> {
    const definitions = [
      definition('config.openshift.io', 'v1', 'Proxy', 'proxies', 'Cluster'),
      definition('cluster.x-k8s.io', 'v1beta1', 'Cluster', 'clusters', 'Namespaced'),
      definition('cluster.x-k8s.io', 'v1beta1', 'Machine', 'machines', 'Namespaced'),
    ];
    for (const body of definitions) {
      await this.#create('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', body);
    }
    await this.#create(NAMESPACES, { metadata: { name: 'openshift-config' } });
    for (const path of [PROXIES, CLUSTERS, MACHINES, `${NAMESPACES}/default`]) {
      await waitFor(path, async () => (await this.api('GET', path)).status === 200);
    }
    const present = await Promise.all([...OTHERS, NAMESPACES].map((it) => list(this.api, it)));
    this.#builtIn = new Set(present.flat().map(({ metadata }) => metadata.uid));
  }

  async empty(): Promise<void> {
    await waitFor('the workloads to go', async () => {
      let found = 0;
      for (const collection of WORKLOADS) found += await this.#removeAdded(collection);
      return found === 0;
    });
    await Promise.all(OTHERS.map((collection) => this.#removeAdded(collection)));
    await this.#removeEvents();
    await this.#removeAdded(NAMESPACES);
  }

  /** Returns once every node runs its pods and the budget allows an eviction. */
  async fill(hosts: readonly NodeIdentity[], proxyUrl: string): Promise<void> {
    const proxy = proxyObject(proxyUrl);
    await this.#create(PROXIES, proxy);
    await must(this.api('PATCH', `${PROXIES}/cluster/status`, { status: proxy.status }));
    for (const host of hosts) await this.#create('/api/v1/nodes', nodeObject(host, '1'));
    await this.#create(BUDGETS, budgetObject());

    // The agents first: once they run, the scheduler knows every Node and spreads the rest evenly.
    await this.#create(`${APPS}/daemonsets`, daemonSetObject());
    await this.#until(`${APPS}/daemonsets/node-agent`, (it) => it.numberReady === hosts.length);
    await this.#create(`${APPS}/deployments`, deploymentObject(hosts.length));
    await this.#until(
      `${BUDGETS}/web`,
      (it) => it.currentHealthy === hosts.length && it.disruptionsAllowed === 1,
    );
    await this.#removeEvents();
  }

  async #create(collection: string, body: object): Promise<void> {
    await must(this.api('POST', collection, body));
  }

  #until(path: string, holds: (status: NonNullable<Resource['status']>) => boolean) {
    return waitFor(path, async () => holds((await must(this.api('GET', path))).status ?? {}));
  }

  async #removeEvents(): Promise<void> {
    const events = await list(this.api, EVENTS);
    for (const namespace of new Set(events.map(({ metadata }) => metadata.namespace))) {
      await must(this.api('DELETE', `${NAMESPACES}/${namespace}/events`));
    }
  }

  /** Returns how many there were. */
  async #removeAdded(collection: string): Promise<number> {
    const objects = await list(this.api, collection);
    const added = objects.filter(({ metadata }) => !this.#builtIn.has(metadata.uid));
    await Promise.all(added.map((object) => this.#remove(collection, object)));
    return added.length;
  }

  async #remove(collection: string, object: Resource): Promise<void> {
    const path = pathOf(collection, object);
    const { name, finalizers } = object.metadata;
    if (finalizers) await must(this.api('PATCH', path, { metadata: { finalizers: null } }), 404);
    const now = { gracePeriodSeconds: 0, propagationPolicy: 'Background' };
    await must(this.api('DELETE', path, now), 404, 409);
    // The namespace controller would take five seconds to find it empty.
    if (collection === NAMESPACES) {
      await must(this.api('PUT', `${path}/finalize`, { metadata: { name }, spec: {} }), 404, 409);
    }
  }
}

function definition(group: string, version: string, kind: string, plural: string, scope: string) {
  const schema = {
    openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  };
  return {
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [
        { name: version, served: true, storage: true, schema, subresources: { status: {} } },
      ],
    },
  };
}
