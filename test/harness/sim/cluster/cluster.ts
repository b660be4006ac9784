import { setMaxListeners } from 'node:events';
import type { ApiTransport, Permission } from '../../../../src/kubernetes/types.js';
import type { Clock } from '../../../../src/support/clock.js';
import * as objects from '../../fleet/objects.js';
import type { FleetLogEntry } from '../../fleet/types.js';
import { evict } from './budgets.js';
import { Controllers } from './controllers.js';
import { Kubelets, type ClusterHost } from './kubelets.js';
import { badRequest, isReady, Refusal, type Json, type Reply } from './resources.js';
import * as rest from './rest.js';
import { parseRoute, type Route } from './route.js';
import { Store, type Change } from './store.js';
import { WatchStream } from './watches.js';

export type { ClusterHost };

const NAMESPACES = ['default', 'kube-system', 'kube-node-lease', 'openshift-config'];
const KUBE_SYSTEM_UID = '3b1f6c1e-52a4-4d0b-8f57-9a0c2e7d41b6';

export interface SimClusterOptions {
  readonly clock: Clock;
  readonly hosts: readonly ClusterHost[];
  readonly log?: (entry: FleetLogEntry) => void;
  /** What the Proxy `cluster` names. */
  readonly proxyUrl?: string;
}

/** An API server with its controllers and kubelets, in memory and on the given clock. */
export class SimCluster {
  /** Every request since the last reset. */
  readonly requests: { method: string; path: string }[] = [];
  /** Plays RBAC, for requests and access reviews alike. A reset allows everything again. */
  authorize: (permission: Permission) => boolean = () => true;
  readonly store: Store;
  readonly #controllers: Controllers;
  readonly #kubelets: Kubelets;
  readonly #watches = new Set<WatchStream>();
  /** The boot of each Node that was last logged as ready. */
  readonly #readyBoots = new Map<string, string>();
  #timers: AbortController | null = null;

  constructor(private readonly options: SimClusterOptions) {
    this.store = new Store(options.clock);
    this.#controllers = new Controllers(this.store);
    this.#kubelets = new Kubelets(this.store, options.hosts, (ms, act) => this.#later(ms, act));
    this.store.listeners.add((change) => this.#log(change));
    this.reset();
  }

  get openWatches(): number {
    return this.#watches.size;
  }

  /** Bodies are JSON values, copied both ways. The content type defaults to the right one. */
  handle(method: string, path: string, body?: unknown, contentType?: string): Reply {
    const reply = this.#serve(method, path, body, contentType);
    return { status: reply.status, body: copy(reply.body) };
  }

  watch(path: string, signal: AbortSignal): { status: number; lines: AsyncIterable<string> } {
    const { status, body } = answer(() => {
      const stream = new WatchStream(this.store, this.#admit('GET', path), signal);
      if (!stream.ended.aborted) this.#watches.add(stream);
      stream.ended.addEventListener('abort', () => this.#watches.delete(stream));
      return { status: 200, body: stream };
    });
    return { status, lines: status === 200 ? body : oneLine(JSON.stringify(body)) };
  }

  /** Reaches this cluster without a socket. */
  transport(): ApiTransport {
    return {
      server: 'https://api.cluster.example:6443',
      send: async ({ method, path, body }, signal) => {
        signal.throwIfAborted();
        const reply = this.#serve(method, path, body);
        return { status: reply.status, body: JSON.stringify(reply.body) };
      },
      stream: async (path, signal) => {
        signal.throwIfAborted();
        return this.watch(path, signal);
      },
      close: () => undefined,
    };
  }

  /** Forgets all history, and ends every watch with 410 Gone. */
  expireWatches(): void {
    this.store.compact();
    for (const stream of this.#watches) stream.expire();
  }

  /** Back to a new cluster, whose Nodes show the hosts as they are now. */
  reset(): void {
    this.stop();
    this.store.clear();
    this.#populate();
    this.requests.length = 0;
    this.authorize = () => true;
    this.#timers = new AbortController();
    setMaxListeners(0, this.#timers.signal);
  }

  stop(): void {
    this.#timers?.abort();
    this.#timers = null;
    for (const stream of this.#watches) stream.end();
  }

  #populate(): void {
    const { hosts, proxyUrl = 'http://proxy.example:3128' } = this.options;
    const store = this.store;
    for (const name of NAMESPACES) {
      const metadata = { name };
      const created = store.create('namespaces', { apiVersion: 'v1', kind: 'Namespace', metadata });
      if (name !== 'kube-system') continue;
      store.put('namespaces', { ...created, metadata: { ...metadata, uid: KUBE_SYSTEM_UID } });
    }
    for (const host of hosts) store.create('nodes', objects.nodeObject(host, String(host.bootId)));
    store.create('proxies', objects.proxyObject(proxyUrl));
    store.create('deployments', objects.deploymentObject(hosts.length));
    store.create('daemonsets', objects.daemonSetObject());
    store.create('poddisruptionbudgets', objects.budgetObject());
    this.#controllers.settle();
    this.#kubelets.startPods();
    this.#controllers.settle();
  }

  /** The reply shares objects with the store. */
  #serve(method: string, path: string, body?: unknown, contentType?: string): Reply {
    const type = contentType ?? (method === 'PATCH' ? patchType(body) : 'application/json');
    const reply = answer(() => this.#dispatch(this.#admit(method, path), copy(body), type));
    this.#controllers.settle();
    return reply;
  }

  #admit(method: string, path: string): Route {
    this.requests.push({ method, path });
    const route = parseRoute(method, path);
    const { verb, namespace, name, subresource } = route;
    const { group, name: resource } = route.resource;
    // An update that creates its object needs both verbs.
    const creates = verb === 'update' && !this.store.get(resource, namespace, name ?? '');
    const denied = (creates ? [verb, 'create'] : [verb]).find(
      (each) => !this.authorize({ verb: each, group, resource, subresource, namespace, name }),
    );
    if (resource === 'selfsubjectaccessreviews' || !denied) return route;
    const message = `${resource} is forbidden: User "wproxy" cannot ${denied} resource "${resource}" in API group "${group}"`;
    throw new Refusal(403, 'Forbidden', message);
  }

  #dispatch(route: Route, body: Json, contentType: string): Reply {
    const store = this.store;
    const { verb, resource, subresource } = route;
    const expected = verb === 'patch' ? patchType(body) : 'application/json';
    if (body !== undefined && contentType.split(';')[0] !== expected) {
      throw new Refusal(415, 'UnsupportedMediaType', `the body must be ${expected}`);
    }
    if (verb === 'create' && subresource === 'eviction') return evict(store, route, body);
    if (verb === 'create' && resource.name === 'selfsubjectaccessreviews') {
      const allowed = this.authorize(body.spec.resourceAttributes);
      return { status: 201, body: { ...body, status: { allowed } } };
    }
    switch (verb) {
      case 'create':
        return { status: 201, body: rest.create(store, route, body) };
      case 'get':
      case 'list':
      case 'update':
      case 'patch':
        return { status: 200, body: rest[verb](store, route, body) };
      case 'delete':
      case 'deletecollection':
        return { status: 200, body: this.#delete(route, body) };
      default:
        throw badRequest(`${verb} is not served here`);
    }
  }

  #delete(route: Route, options: Json): Json {
    const found = rest[route.name ? 'get' : 'list'](this.store, route);
    const grace = options?.gracePeriodSeconds ?? route.query.get('gracePeriodSeconds');
    for (const object of route.name ? [found] : found.items) {
      rest.remove(this.store, route.resource.name, object, grace === null ? undefined : +grace);
    }
    return found;
  }

  #later(ms: number, action: () => void): void {
    if (!this.#timers) return;
    const { signal } = this.#timers;
    const run = () => {
      if (signal.aborted) return;
      action();
      this.#controllers.settle();
    };
    this.options.clock.sleep(ms, signal).then(run, () => undefined);
  }

  #log({ resource, before, after }: Change): void {
    if (resource !== 'nodes' || !after) return;
    const host = after.metadata.name;
    const boot = after.status?.nodeInfo?.bootID;
    const log = (event: FleetLogEntry['event']) =>
      this.options.log?.({ at: this.options.clock.date().getTime(), host, event });
    if (!before) this.#readyBoots.set(host, boot);
    else if (before.spec.unschedulable !== after.spec.unschedulable) {
      log(after.spec.unschedulable ? 'cordon' : 'uncordon');
    }
    if (isReady(after) && this.#readyBoots.get(host) !== boot) {
      this.#readyBoots.set(host, boot);
      log('ready');
    }
  }
}

function patchType(body: unknown): string {
  return `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json`;
}

function answer(handler: () => Reply): Reply {
  try {
    return handler();
  } catch (error) {
    if (error instanceof Refusal) return error.reply;
    throw error;
  }
}

function copy(value: unknown): Json {
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value));
}

async function* oneLine(line: string) {
  yield line;
}
