/** Finishing the turns that earlier runs left open. */
import type { ClusterNode, Notes } from '../../kubernetes/types.js';
import { WproxyError } from '../../support/errors.js';
import type { Rollout } from '../rollout.js';
import { enforce } from '../run.js';
import { clearRestart, restartsIn } from '../state/restarting.js';
import { abandonHint, describeTurn, type OpenTurn, openTurns } from '../state/turn-record.js';
import { turnStore } from '../state/turn-store.js';
import { takeTurn } from '../take-turn.js';

/** Returns the hosts whose turns were open, or null if there was nothing to do. Throws if one stays open. */
export async function finishOpenTurns(
  rollout: Rollout,
  nodes: readonly ClusterNode[],
  notes: Notes,
): Promise<string[] | null> {
  const { run, results } = rollout;
  const seen = openTurns(nodes, notes);
  if (seen.length === 0 && lostRestarts(notes, nodes).length === 0) return null;
  for (const { record, node } of seen) {
    const host = run.hosts.find(({ name }) => name === record.host);
    // Being down is what a host in its turn does, so that is not yet a failure.
    if (host) results.amend(host, { node: node?.name ?? null, status: 'drift', error: undefined });
  }
  if (seen.length > 0)
    await rollout.confirm(`${seen.map(describeTurn).join('. ')}. Finish it first?`);

  const lock = await rollout.lock();
  const nodesNow = (await run.cluster?.windowsNodes()) ?? [];
  // Whatever removed one Node during its restart would remove the next as well.
  for (const { host, node, uid, revision } of lostRestarts(lock.notes(), nodesNow)) {
    const subject = { host, node: { name: node, uid }, goal: 'sync', revision } as const;
    await rollout.halt(subject, `The Node ${node} was deleted or replaced during its restart`);
    await clearRestart(lock, node);
  }
  const turns = openTurns(nodesNow, lock.notes());
  for (const turn of turns.toSorted((a, b) => Number(isPastDrain(a)) - Number(isPastDrain(b)))) {
    await finish(rollout, turn);
  }
  return turns.map(({ record }) => record.host);
}

async function finish(rollout: Rollout, open: OpenTurn): Promise<void> {
  const { record, node } = open;
  const host = rollout.run.allHosts.find(({ name }) => name === record.host);
  if (host) {
    enforce(
      await takeTurn(rollout, { host, node, record, facts: null, place: { index: 1, total: 1 } }),
    );
  } else if (isPastDrain(open)) {
    throw new WproxyError(
      'unfinished-turn',
      `${describeTurn(open)}, and that host is not in this inventory`,
      `Run wproxy with an inventory that has it. ${abandonHint(record.host)}`,
    );
  } else {
    // The host is untouched, so another inventory's turn can be closed without dialling it.
    await turnStore(rollout.run.cluster, node, await rollout.lock()).release(record.owner);
  }
}

function isPastDrain({ record }: OpenTurn): boolean {
  return record.phase !== 'draining';
}

function lostRestarts(notes: Notes, nodes: readonly ClusterNode[]): ReturnType<typeof restartsIn> {
  return restartsIn(notes).filter(({ uid }) => !nodes.some((node) => node.uid === uid));
}
