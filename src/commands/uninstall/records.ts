/** What wproxy has stored in the cluster. All inventories of a cluster share it. */
import { ARCHIVE_NAME, LEASE_NAME } from '../../kubernetes/permissions.js';
import type { ClusterNode, HeldLock, Notes } from '../../kubernetes/types.js';
import type { LockingRun } from '../../rollout/context.js';
import { eraseHistory } from '../../state/history.js';
import { forgetNodeKeys, HOST_KEY_ANNOTATION } from '../../state/node-keys.js';
import { trialIn } from '../../state/trial.js';
import { describeTurn, openTurns } from '../../state/turn-record.js';
import { WproxyError } from '../../support/errors.js';

export interface Records {
  readonly nodes: readonly ClusterNode[];
  /** The names of wproxy's annotations. */
  readonly names: readonly string[];
}

/** Throws while a turn is open, because finishing it needs its record and the host's ledger. */
export async function findRecords({ cluster }: LockingRun, notes: Notes): Promise<Records> {
  const nodes = (await cluster?.windowsNodes()) ?? [];
  const [turn] = openTurns(nodes, notes);
  if (turn) {
    throw new WproxyError(
      'unfinished-turn',
      describeTurn(turn),
      `Let wproxy sync finish it, or give it up with wproxy resume --abandon ${turn.record.host}.`,
    );
  }
  const trial = trialIn(notes);
  if (trial) {
    throw new WproxyError(
      'unfinished-turn',
      `The removal of a CA from ${trial.host} was cut short`,
      'Let wproxy sync finish it.',
    );
  }
  const hasKeys = nodes.some(({ annotations }) => HOST_KEY_ANNOTATION in annotations);
  const noted = Object.keys(notes).map((key) => `wproxy/${key}`);
  return { nodes, names: [...noted, ...(hasKeys ? [HOST_KEY_ANNOTATION] : [])].sort() };
}

/** The Leases stay, empty: wproxy's role may not delete them, and may be unable to make them again. */
export async function eraseRecords(
  { cluster, archive }: LockingRun,
  lock: HeldLock,
  { nodes }: Records,
): Promise<void> {
  if (cluster) await forgetNodeKeys(cluster, nodes);
  await eraseHistory(lock, archive);
  await lock.updateNotes((notes) =>
    Object.fromEntries(Object.keys(notes).map((key) => [key, null])),
  );
}

export function deleteLeasesCommand(namespace: string): string {
  return `kubectl -n ${namespace} delete lease ${LEASE_NAME} ${ARCHIVE_NAME} --ignore-not-found`;
}
