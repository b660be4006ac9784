/** The verbs that every resource shares. */
import { isDeepStrictEqual } from 'node:util';
import { conflict, isFinished, notFound, Refusal, type Json } from './resources.js';
import type { Route } from './route.js';
import { queryFilter } from './selectors.js';
import { keyOf, type Store } from './store.js';
import { validate } from './validation.js';

const FIRST_STATUS: Record<string, Json> = {
  pods: { phase: 'Pending' },
  namespaces: { phase: 'Active' },
  poddisruptionbudgets: { disruptionsAllowed: 0 },
};

export function get(store: Store, { resource, namespace, name = '' }: Route): Json {
  const object = store.get(resource.name, namespace, name);
  if (!object) throw notFound(resource.name, name);
  return object;
}

export function list(store: Store, { resource, namespace, query, apiVersion }: Route): Json {
  const [firstPageAt, after = ''] = (query.get('continue') ?? '').split('@');
  const matching = store
    .list(resource.name, namespace)
    .filter(queryFilter(resource.name, query))
    .map((object) => ({ key: keyOf(object.metadata), object }))
    .filter(({ key }) => key > after)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const page = matching.slice(0, Number(query.get('limit')) || Infinity);
  const resourceVersion = firstPageAt || String(store.revision);
  const more = page.length < matching.length;
  return {
    apiVersion,
    kind: `${resource.kind}List`,
    metadata: {
      resourceVersion,
      ...(more && { continue: `${resourceVersion}@${page.at(-1)?.key}` }),
    },
    items: page.map(({ object }) => object),
  };
}

export function create(store: Store, route: Route, body: Json): Json {
  const { resource, namespace } = route;
  const object = complete(route, body);
  const { name } = object.metadata;
  validate(route, object);
  if (namespace && !store.get('namespaces', undefined, namespace)) {
    throw notFound('namespaces', namespace);
  }
  if (store.get(resource.name, namespace, name)) {
    throw new Refusal(409, 'AlreadyExists', `${resource.name} "${name}" already exists`);
  }
  // A Node registers with its status.
  if (resource.hasStatus && resource.name !== 'nodes') object.status = FIRST_STATUS[resource.name];
  return store.create(resource.name, object);
}

export function update(store: Store, route: Route, body: Json): Json {
  const { resource, namespace, name = '' } = route;
  const object = complete(route, body);
  const stored = store.get(resource.name, namespace, name);
  checkUid(route, object.metadata.uid, stored);
  if (resource.name === 'leases') {
    // Unlike other kinds, a Lease is created by an update, and never updated unconditionally.
    if (!stored) return create(store, route, body);
    if (!object.metadata.resourceVersion) {
      throw new Refusal(
        422,
        'Invalid',
        'metadata.resourceVersion: must be specified for an update',
        { causes: [{ reason: 'FieldValueInvalid', field: 'metadata.resourceVersion' }] },
      );
    }
  }
  return replace(store, route, object);
}

export function patch(store: Store, route: Route, body: Json): Json {
  const apply = Array.isArray(body) ? jsonPatch : mergePatch;
  return replace(store, route, complete(route, apply(get(store, route), body)));
}

export function remove(store: Store, resource: string, object: Json, graceSeconds?: number): void {
  const grace = graceSeconds ?? object.spec?.terminationGracePeriodSeconds ?? 30;
  const graceful = resource === 'pods' && object.spec.nodeName && !isFinished(object) && grace > 0;
  if (!graceful && !object.metadata.finalizers?.length) return store.remove(resource, object);
  if (graceful && object.metadata.deletionTimestamp) return;
  const metadata = {
    deletionTimestamp: store.timestamp(),
    ...object.metadata,
    deletionGracePeriodSeconds: graceful ? grace : 0,
  };
  store.put(resource, { ...object, metadata });
}

export function checkUid({ resource, name = '' }: Route, uid: string | undefined, stored: Json) {
  if (uid && uid !== stored?.metadata.uid) {
    throw conflict(resource.name, name, `Precondition failed: UID in precondition: ${uid}`);
  }
}

function replace(store: Store, route: Route, object: Json): Json {
  const { resource, subresource, name = '' } = route;
  const stored = get(store, route);
  const { uid, creationTimestamp, resourceVersion, generation } = stored.metadata;
  if ((object.metadata.resourceVersion ?? resourceVersion) !== resourceVersion) {
    const cause =
      'the object has been modified; please apply your changes to the latest version and try again';
    throw conflict(resource.name, name, cause);
  }
  validate(route, object);
  if (subresource) return store.put(resource.name, { ...stored, status: object.status });
  if (resource.hasStatus) object.status = stored.status;
  const changed = !isDeepStrictEqual(object.spec, stored.spec);
  Object.assign(object.metadata, { uid, creationTimestamp, resourceVersion });
  object.metadata.generation = generation + Number(changed);
  const updated = store.put(resource.name, object);
  if (updated.metadata.deletionGracePeriodSeconds === 0) remove(store, resource.name, updated, 0);
  return updated;
}

/** Fills in what the URL says, and drops the empty values that the real server omits. */
function complete({ apiVersion, resource, namespace }: Route, body: Json): Json {
  const metadata = { ...(namespace && { namespace }), ...body?.metadata };
  for (const key of ['labels', 'annotations']) {
    if (Object.keys(metadata[key] ?? {}).length === 0) delete metadata[key];
  }
  const object = { apiVersion, kind: resource.kind, ...body, metadata };
  if (resource.name === 'nodes') {
    object.spec = { ...object.spec };
    if (!object.spec.unschedulable) delete object.spec.unschedulable;
  }
  return object;
}

/** RFC 6902's `test`, `add` and `remove` on maps. As on the real server, null tests for absence. */
function jsonPatch(target: Json, operations: Json[]): Json {
  const patched = structuredClone(target);
  for (const { op, path, value } of operations) {
    const keys = path.split('/').map((key: string) => key.replaceAll('~1', '/'));
    const key = keys.pop();
    const parent = keys.slice(1).reduce((map: Json, each: string) => map?.[each], patched);
    if (!parent || (op === 'test' && (parent[key] ?? null) !== value)) {
      throw new Refusal(422, 'Invalid', 'the server rejected our request');
    }
    if (op === 'add') parent[key] = value;
    if (op === 'remove') delete parent[key];
  }
  return patched;
}

/** RFC 7386. */
function mergePatch(target: Json, changes: Json): Json {
  if (!isMap(changes)) return changes;
  const merged = isMap(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) delete merged[key];
    else merged[key] = mergePatch(merged[key], value);
  }
  return merged;
}

function isMap(value: Json): boolean {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
