/** Gives a node's programs a few names of the lab's own, and keeps them from asking any DNS server. */
import { writeFile } from 'node:fs/promises';
import { statePath } from '../fleet/ledger.js';
import { INSIDE } from '../fleet/names.js';
import { NSS_WRAPPER } from './install.js';

export function writeNodeNames(dir: string): Promise<void> {
  return writeFile(statePath(dir, 'hosts'), `127.0.0.1 localhost\n127.0.0.1 ${INSIDE}\n`);
}

/** Wine resolves names through libc, which these variables point at the lab's file. */
export function resolverOf(dir: string): Record<string, string> {
  return { LD_PRELOAD: NSS_WRAPPER, NSS_WRAPPER_HOSTS: statePath(dir, 'hosts') };
}
