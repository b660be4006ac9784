import type { ApiRequest } from './types.js';

const METHODS = {
  get: 'GET',
  list: 'GET',
  watch: 'GET',
  create: 'POST',
  update: 'PUT',
  patch: 'PATCH',
} as const;

export interface Collection {
  readonly apiVersion: string;
  readonly resource: string;
  readonly namespace?: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly signal?: AbortSignal;
}

/** A request in RBAC's terms. Its URL and its error messages are both built from this. */
export interface Call extends Collection {
  readonly verb: keyof typeof METHODS;
  readonly name?: string;
  readonly subresource?: string;
  readonly body?: unknown;
  readonly timeoutMs?: number;
}

export interface ObjectMeta {
  readonly name: string;
  readonly namespace?: string;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
}

export function toRequest(call: Call): ApiRequest {
  const root = call.apiVersion.includes('/') ? 'apis' : 'api';
  const scope = call.namespace === undefined ? [] : ['namespaces', call.namespace];
  const segments = [...scope, call.resource, call.name, call.subresource]
    .filter((segment) => segment !== undefined)
    .map(encodeURIComponent);
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(call.query ?? {})) if (value) query.set(key, value);
  const search = query.size === 0 ? '' : `?${query.toString()}`;
  // RBAC can narrow `create` to one name only if the name is in the path, as it is with PUT.
  const createsByName = call.verb === 'create' && call.name && !call.subresource;
  return {
    method: createsByName ? 'PUT' : METHODS[call.verb],
    path: `/${root}/${call.apiVersion}/${segments.join('/')}${search}`,
    body: call.body,
  };
}

export function contentTypeOf({ method, body }: ApiRequest): string {
  if (method !== 'PATCH') return 'application/json';
  return Array.isArray(body) ? 'application/json-patch+json' : 'application/merge-patch+json';
}

/** `patch nodes "win-1"`, `list leases.coordination.k8s.io in namespace kube-system`. */
export function describeCall(call: Call): string {
  const group = call.apiVersion.includes('/') ? `.${call.apiVersion.replace(/\/.*/, '')}` : '';
  const subresource = call.subresource === undefined ? '' : `/${call.subresource}`;
  const name = call.name === undefined ? '' : ` "${call.name}"`;
  const scope = call.namespace === undefined ? '' : ` in namespace ${call.namespace}`;
  return `${call.verb} ${call.resource}${group}${subresource}${name}${scope}`;
}
