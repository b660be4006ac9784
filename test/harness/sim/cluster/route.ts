import { findResource, Refusal, type Resource } from './resources.js';

export interface Route {
  /** As RBAC names it. */
  readonly verb: string;
  readonly apiVersion: string;
  readonly resource: Resource;
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
  readonly query: URLSearchParams;
}

const WRITES: Record<string, string> = { POST: 'create', PUT: 'update', PATCH: 'patch' };

export function parseRoute(method: string, path: string): Route {
  const { pathname, searchParams: query } = new URL(path, 'http://cluster.example');
  const [, root, ...rest] = pathname.split('/').map(decodeURIComponent);
  const group = root === 'api' ? '' : (rest.shift() ?? '');
  const version = rest.shift() ?? '';
  const scoped = rest[0] === 'namespaces' && rest.length > 2 && rest[2] !== 'status';
  const namespace = scoped ? rest.splice(0, 2)[1] : undefined;
  const [plural, name, subresource, surplus] = rest;
  const resource = findResource(group, version, plural);
  const verb = verbOf(method, name, query);
  const inScope = resource?.namespaced ? scoped || ['list', 'watch'].includes(verb) : !scoped;
  const subresources = [
    undefined,
    resource?.hasStatus && 'status',
    plural === 'pods' && 'eviction',
  ];
  if (!resource || !inScope || surplus || !subresources.includes(subresource)) {
    throw new Refusal(404, 'NotFound', 'the server could not find the requested resource');
  }
  const apiVersion = group ? `${group}/${version}` : version;
  return { verb, apiVersion, resource, namespace, name, subresource, query };
}

function verbOf(method: string, name: string | undefined, query: URLSearchParams): string {
  if (method === 'DELETE') return name ? 'delete' : 'deletecollection';
  if (method !== 'GET') return WRITES[method] ?? method;
  if (name) return 'get';
  return ['true', '1'].includes(query.get('watch') ?? '') ? 'watch' : 'list';
}
