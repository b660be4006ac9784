import { hasCode, WproxyError } from '../support/errors.js';
import type { ClusterReader } from './types.js';

/**
 * A value for `cluster.expect`: the UID of kube-system or, if RBAC forbids that, the server's URL.
 */
export function identityOf(cluster: ClusterReader): Promise<string> {
  return cluster.identity().catch((error: unknown) => {
    if (hasCode(error, 'api-forbidden')) return cluster.server;
    throw error;
  });
}

/** Throws unless this is the cluster that `cluster.expect` pins, if it pins one. */
export async function checkIdentity(
  cluster: ClusterReader,
  expected: string | undefined,
): Promise<void> {
  if (expected === undefined) return;
  const actual = expected.includes('://') ? cluster.server : await cluster.identity();
  if (comparable(actual) === comparable(expected)) return;
  throw new WproxyError(
    'wrong-cluster',
    `The kubeconfig points at the cluster ${actual}, but the inventory expects ${expected}`,
    'Switch to the right context, or correct cluster.expect.',
  );
}

function comparable(identity: string): string {
  return identity.toLowerCase().replace(/\/+$/, '');
}
