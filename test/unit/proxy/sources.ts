import sinon from 'sinon';
import type { ProxySettings } from '../../../src/inventory/types.js';
import type { ClusterReader, ObjectRef } from '../../../src/kubernetes/types.js';
import { resolveDesiredProxy } from '../../../src/proxy/desired.js';
import { WproxyError } from '../../../src/support/errors.js';
import { at } from './support.js';

export const URL = 'http://svc:Heron@proxy.example:3128';
export const ABSENT = { HTTP_PROXY: null, HTTPS_PROXY: null, NO_PROXY: null };
export const OPENSHIFT_PROXY = 'config.openshift.io/v1/proxies/cluster';

export function pathOf({ apiVersion, resource, namespace, name }: ObjectRef) {
  return [apiVersion, resource, namespace, name].filter(Boolean).join('/');
}

/** An environment, and a cluster holding these objects by path. An error is thrown when read. */
export function world(objects: Record<string, object> = {}, env: Record<string, string> = {}) {
  const cluster = {
    server: 'https://api.example:6443',
    async getObject(ref: ObjectRef) {
      const found = objects[pathOf(ref)] ?? new WproxyError('api-not-found', 'Not found', '');
      if (found instanceof Error) throw found;
      return { metadata: { name: ref.name }, ...found };
    },
  } as ClusterReader;
  return { openCluster: sinon.stub().resolves(cluster), env, now: new Date('2026-03-01') };
}

export function resolve(source: string, settings: Partial<ProxySettings> = {}, context = world()) {
  const defaults = { extraNoProxy: [], checkUrls: [], allowProxiedApiServer: false };
  return resolveDesiredProxy({ source: at(source, 2), ...defaults, ...settings }, context);
}
