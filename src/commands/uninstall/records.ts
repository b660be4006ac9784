/** What wproxy has stored in the cluster. All inventories of a cluster share the lock's notes. */
import pLimit from 'p-limit';
import { isAt } from '../../fleet/holdings.js';
import { NodeMatcher } from '../../fleet/match.js';
import { ARCHIVE_NAME, LEASE_NAME } from '../../kubernetes/permissions.js';
import type { ClusterNode, HeldLock, Notes } from '../../kubernetes/types.js';
import type { Halt, HostSummary } from '../../results/types.js';
import type { LockingRun } from '../../rollout/context.js';
import { PATCHES_AT_ONCE } from '../../rollout/marks.js';
import { haltsIn, liftHalts } from '../../state/halts.js';
import { eraseHistory } from '../../state/history.js';
import { labelsFor, markOn } from '../../state/marks.js';
import { HOST_KEY_ANNOTATION } from '../../state/node-keys.js';
import { stateIn } from '../../state/notes.js';
import { describeTurn, openTurns } from '../../state/turn-record.js';
import { WproxyError } from '../../support/errors.js';

export interface Records {
  readonly matcher: NodeMatcher;
  /** The Nodes whose labels and host keys go. */
  readonly nodes: readonly ClusterNode[];
  /** The Nodes that another inventory keeps. While there are any, the shared notes stay. */
  readonly kept: readonly string[];
  readonly isOwnHalt: (halt: Halt) => boolean;
  /** The names of the annotations and labels that go, or lose this inventory's part. */
  readonly names: readonly string[];
}

/** Throws while a turn is open, because finishing it needs its record and the host's ledger. */
export async function findRecords(
  { cluster }: LockingRun,
  hosts: readonly HostSummary[],
  notes: Notes,
): Promise<Records> {
  const all = (await cluster?.windowsNodes()) ?? [];
  const state = stateIn(notes);
  const [turn] = openTurns(all, state);
  const { trial } = state.remnants;
  if (turn ?? trial) {
    throw new WproxyError(
      'unfinished-turn',
      turn ? describeTurn(turn) : `The removal of a CA from ${trial?.host ?? ''} was cut short`,
      `Let wproxy sync finish it${turn ? `, or give it up with wproxy resume --abandon ${turn.record.host}` : ''}.`,
    );
  }

  const matcher = new NodeMatcher(all);
  const places = hosts.map((host) => ({ host, node: matcher.guess(host) }));
  const ours = new Set(places.map(({ node }) => node));
  const isOwnHalt = (halt: Halt): boolean => places.some((place) => isAt(halt, place));
  const halts = haltsIn(state);
  const halted = new Set(
    halts.filter((halt) => !isOwnHalt(halt)).map(({ host, node }) => node ?? host),
  );
  // An earlier release set no labels, and its notes do not say which Node a host name stands for.
  const isKept = (node: ClusterNode): boolean =>
    markOn(node) !== null || halted.has(node.name) || state.remnants.markOf !== null;
  const kept = all.filter((node) => !ours.has(node) && isKept(node));
  const isLast = kept.length === 0;
  const nodes = all.filter(
    (node) =>
      (isLast || ours.has(node)) && (markOn(node) ?? HOST_KEY_ANNOTATION in node.annotations),
  );
  const noted = isLast ? Object.keys(notes) : halts.some(isOwnHalt) ? ['halted'] : [];
  const onNodes = [HOST_KEY_ANNOTATION, ...Object.keys(labelsFor(null))].filter((key) =>
    nodes.some(({ labels, annotations }) => key in labels || key in annotations),
  );
  const names = [...noted.map((key) => `wproxy/${key}`), ...onNodes].sort();
  return { matcher, nodes, kept: kept.map(({ name }) => name), isOwnHalt, names };
}

/** The Leases stay, empty: wproxy's role may not delete them. */
export async function eraseRecords(
  { cluster, archive }: LockingRun,
  lock: HeldLock,
  { nodes, kept, isOwnHalt }: Records,
): Promise<void> {
  const patch = { labels: labelsFor(null), annotations: { [HOST_KEY_ANNOTATION]: null } };
  await pLimit(PATCHES_AT_ONCE).map(nodes, ({ name }) => cluster?.updateNode(name, () => patch));
  if (kept.length > 0) {
    await liftHalts(lock, isOwnHalt);
    return;
  }
  await eraseHistory(lock, archive);
  await lock.updateNotes((notes) =>
    Object.fromEntries(Object.keys(notes).map((key) => [key, null])),
  );
}

export function deleteLeasesCommand(namespace: string): string {
  return `kubectl -n ${namespace} delete lease ${LEASE_NAME} ${ARCHIVE_NAME} --ignore-not-found`;
}
