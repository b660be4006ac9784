/** What wproxy keeps on a host for itself. The ledger is not parsed, so a damaged one is found too. */
import { hasTraces, policyQuery } from './antrea/registration.js';
import { observeQuery } from './facts.js';
import { badReply } from './failures.js';
import type { Reply, Requests } from './protocol.js';
import type { Installation } from './types.js';

/** Relative to `%SystemRoot%`. Each write creates this file, and an uninstall deletes it last. */
const LOCK_FILE = 'wproxy\\lock';

export function installationQuery(): Requests['observe'] {
  const policy = policyQuery(null);
  return {
    ...observeQuery({ services: [], antrea: null, verification: 'boot' }),
    shutdownPolicy: { ...policy, files: [...policy.files, LOCK_FILE] },
  };
}

export function toInstallation(reply: Reply<'observe'>): Installation {
  const { machine, boot, computerName, ledger, shutdownPolicy } = reply;
  if (!shutdownPolicy) throw badReply('observe', 'the shutdown scripts are missing');
  const parts = [
    ...(ledger === null ? [] : (['ledger'] as const)),
    ...(hasTraces(shutdownPolicy) ? (['shutdown-script'] as const) : []),
  ];
  const hasFolder = parts.length > 0 || shutdownPolicy.files.some(({ path }) => path === LOCK_FILE);
  return { machine, boot, computerName, parts: hasFolder ? [...parts, 'folder'] : [] };
}
