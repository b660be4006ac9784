import { createHash, randomBytes } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { LEASE_NAME } from '../kubernetes/permissions.js';
import type { Lock } from '../kubernetes/types.js';
import type { Workspace } from './workspace.js';

/** The cluster's Lease or, outside Kubernetes, a lock on this machine for this inventory. */
export async function lockOf({ clusters, inventory, context }: Workspace): Promise<Lock> {
  const durationMs = inventory.rollout.lockDurationMs;
  const cluster = await clusters.own();
  if (cluster && inventory.cluster) {
    const namespace = inventory.cluster.lockNamespace;
    return cluster.lease({ namespace, name: LEASE_NAME, durationMs });
  }
  const { LocalLock } = await import('../rollout/state/local-lock.js');
  const path = await realpath(inventory.path).catch(() => inventory.path);
  const name = createHash('sha256').update(path).digest('hex').slice(0, 16);
  return new LocalLock(join(stateFolder(context.env), name), durationMs, context.clock);
}

/**
 * The random part keeps containers apart, which often share a user, a name and a process id. Its
 * length tells `wproxy halt` that this run obeys a halt.
 */
export function newIdentity(env: NodeJS.ProcessEnv): string {
  const user = env.USER ?? env.LOGNAME ?? env.USERNAME ?? 'wproxy';
  return `${user}@${hostname()} (pid ${process.pid}, run ${randomBytes(6).toString('hex')})`;
}

/** Not XDG_STATE_HOME: a login shell has it and cron does not, and both must find the same lock. */
function stateFolder({ WPROXY_STATE_DIR }: NodeJS.ProcessEnv): string {
  return WPROXY_STATE_DIR?.length ? WPROXY_STATE_DIR : join(homedir(), '.local', 'state', 'wproxy');
}
