import type { Api } from './api.js';
import type { Permission } from './types.js';

const API_VERSION = 'authorization.k8s.io/v1';

/** Asks the server, as `kubectl auth can-i` does. The server does not store the review. */
export async function isAllowed(api: Api, permission: Permission): Promise<boolean> {
  const { verb, group, resource, subresource, namespace, name } = permission;
  const review = await api.call<{ status?: { allowed?: boolean } }>({
    verb: 'create',
    apiVersion: API_VERSION,
    resource: 'selfsubjectaccessreviews',
    body: {
      apiVersion: API_VERSION,
      kind: 'SelfSubjectAccessReview',
      spec: { resourceAttributes: { verb, group, resource, subresource, namespace, name } },
    },
  });
  return review.status?.allowed === true;
}
