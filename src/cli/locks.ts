import { createHash } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { ARCHIVE_NAME, LEASE_NAME } from '../kubernetes/permissions.js';
import type { Lock } from '../kubernetes/types.js';
import type { Archive } from '../state/history.js';
import type { Context } from './context.js';
import { stateFolder } from './revision-key.js';
import type { Workspace } from './workspace.js';

/** The cluster's Lease or, outside Kubernetes, a lock on this machine for this inventory. */
export function lockOf(workspace: Workspace): Promise<Lock> {
  return open(workspace, LEASE_NAME, '');
}

/** A second lock that is never held. Its notes store the older history. */
export function archiveOf(workspace: Workspace): Promise<Archive> {
  return open(workspace, ARCHIVE_NAME, 'history');
}

async function open(
  { clusters, inventory, context }: Workspace,
  lease: string,
  subfolder: string,
): Promise<Lock> {
  const durationMs = inventory.rollout.lockDurationMs;
  const cluster = await clusters.own();
  if (!cluster || !inventory.cluster) {
    return localLockOf(context, inventory.path, subfolder, durationMs);
  }
  return cluster.lease({ namespace: inventory.cluster.lockNamespace, name: lease, durationMs });
}

/** One that only holds notes needs no duration. */
export async function localLockOf(
  { env, clock }: Context,
  inventory: string,
  subfolder: string,
  durationMs = 0,
): Promise<Lock> {
  const { LocalLock } = await import('../state/local-lock.js');
  const path = await realpath(inventory).catch(() => inventory);
  const name = createHash('sha256').update(path).digest('hex').slice(0, 16);
  return new LocalLock(join(stateFolder(env), name, subfolder), durationMs, clock);
}
