import { type RequiredPermission, requiredPermissions } from '../../kubernetes/permissions.js';
import type { ClusterReader, ObjectRef, Permission } from '../../kubernetes/types.js';
import type { Check } from '../../report/types.js';
import { hasCode } from '../../support/errors.js';
import { fail, pass, warn } from './checks.js';

export interface NamedObject {
  readonly cluster: ClusterReader;
  readonly ref: ObjectRef;
}

interface Need extends RequiredPermission {
  readonly cluster: ClusterReader;
}

/** Asks the API server about each verb. A source's objects may be in another cluster. */
export async function checkPermissions(
  cluster: ClusterReader,
  lockNamespace: string,
  objects: readonly NamedObject[],
): Promise<Check[]> {
  const needs = [
    ...(await ownPermissions(cluster, lockNamespace)).map((permission) => ({
      ...permission,
      cluster,
    })),
    ...objects.flatMap(needsFor),
  ];
  // One object may have been asked for under two API versions.
  const bySubject = new Map(needs.map((need) => [describe(need, cluster), need]));
  return Promise.all(
    [...bySubject].map(async ([subject, need]) => ({ ...(await check(need)), subject })),
  );
}

/** Leaves out `create` on a Lease that is not missing. */
async function ownPermissions(
  cluster: ClusterReader,
  namespace: string,
): Promise<RequiredPermission[]> {
  const isNeeded = async ({ verb, resource, name = '' }: Permission): Promise<boolean> => {
    if (verb !== 'create' || resource !== 'leases') return true;
    return cluster
      .getObject({ apiVersion: 'coordination.k8s.io/v1', resource, namespace, name })
      .then(
        () => false,
        (error: unknown) => hasCode(error, 'api-not-found'),
      );
  };
  const permissions = requiredPermissions(namespace);
  const needed = await Promise.all(permissions.map(isNeeded));
  return permissions.filter((_, index) => needed[index]);
}

function needsFor({ cluster, ref: { apiVersion, ...ref } }: NamedObject): Need[] {
  const group = apiVersion.includes('/') ? apiVersion.replace(/\/.*/, '') : '';
  const target = { cluster, group, ...ref };
  const purpose = 'notice its changes in `wproxy watch`';
  return [
    { ...target, verb: 'get', purpose: 'read what the inventory points at', optional: false },
    { ...target, verb: 'list', purpose, optional: true },
    { ...target, verb: 'watch', purpose, optional: true },
  ];
}

async function check(need: Need): Promise<Check> {
  if (await need.cluster.allows(need)) return pass('permission', 'allowed');
  return (need.optional ? warn : fail)('permission', {
    message: `denied, and wproxy needs it to ${need.purpose}`,
    hint: `Grant wproxy's user the verb ${need.verb} on ${resourceOf(need)}${scopeOf(need)}.`,
  });
}

function describe(need: Need, own: ClusterReader): string {
  const name = need.name === undefined ? '' : ` "${need.name}"`;
  const elsewhere = need.cluster === own ? '' : ` at ${need.cluster.server}`;
  return `${need.verb} ${resourceOf(need)}${name}${scopeOf(need)}${elsewhere}`;
}

function resourceOf({ resource, group, subresource }: Permission): string {
  return `${resource}${group && `.${group}`}${subresource === undefined ? '' : `/${subresource}`}`;
}

function scopeOf({ namespace }: Permission): string {
  return namespace === undefined ? '' : ` in ${namespace}`;
}
