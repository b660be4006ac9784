import { randomBytes } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { identityOf } from '../kubernetes/identity.js';
import type { ClusterReader } from '../kubernetes/types.js';

/** A value that the admins' runs share, and that the readers of a ticket do not have. */
export async function revisionKeyOf(
  cluster: ClusterReader | null,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  if (cluster) return identityOf(cluster);
  const [folder, fresh] = [stateFolder(env), randomBytes(16).toString('hex')];
  const file = join(folder, 'revision-key');
  // If the key cannot be kept, a dry run still works, and a sync fails at its lock in the same folder.
  await mkdir(folder, { recursive: true, mode: 0o700 })
    .then(() => writeFile(file, fresh, { flag: 'wx', mode: 0o600 }))
    .catch(() => undefined);
  return readFile(file, 'utf8').catch(() => fresh);
}

/** Not XDG_STATE_HOME: a login shell has it and cron does not, and both must find the same lock. */
export function stateFolder({ WPROXY_STATE_DIR }: NodeJS.ProcessEnv): string {
  return WPROXY_STATE_DIR?.length ? WPROXY_STATE_DIR : join(homedir(), '.local', 'state', 'wproxy');
}
