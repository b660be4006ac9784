import type { ClusterReader, ObjectRef } from '../kubernetes/types.js';
import { hasCode, WproxyError } from '../support/errors.js';
import { Field } from './field.js';

/** Reads one object. `ifMissing` is the remedy to give when there is none. */
export async function readObject(
  cluster: ClusterReader,
  { kind, ...ref }: ObjectRef & { readonly kind: string },
  ifMissing: string,
): Promise<Field> {
  const name = `${kind} ${ref.namespace === undefined ? '' : `${ref.namespace}/`}${ref.name}`;
  const json = await cluster.getObject(ref).catch((error: unknown) => {
    if (!hasCode(error, 'api-not-found')) throw error;
    throw new WproxyError('api-not-found', `${cluster.server} has no ${name}`, ifMissing);
  });
  const root = new Field(json, (path) => (path.length > 0 ? `${name}, ${path.join('.')}` : name));
  if (root.get('metadata').get('name').text().value !== ref.name) {
    throw new WproxyError(
      'source-invalid',
      `${cluster.server} answered with something other than the ${name}`,
      'Check that the kubeconfig points at the API server itself.',
    );
  }
  return root;
}

export function readConfigMap(
  cluster: ClusterReader,
  { name, namespace = 'default' }: { name: string; namespace?: string },
  ifMissing: string,
): Promise<Field> {
  const ref = { kind: 'ConfigMap', apiVersion: 'v1', resource: 'configmaps', namespace, name };
  return readObject(cluster, ref, ifMissing);
}
