/** Finishing the turns that earlier runs left open. */
import pLimit from 'p-limit';
import type { ClusterNode, Notes } from '../kubernetes/types.js';
import { asWproxyError, WproxyError } from '../support/errors.js';
import { budgetOf } from './gates/node.js';
import type { HostResult } from '../results/types.js';
import type { Rollout } from './rollout.js';
import { enforce, weightiest } from './context.js';
import { noteRestarts, restartsIn } from '../state/restarting.js';
import {
  abandonHint,
  describeTurn,
  type OpenTurn,
  openTurns,
  type TurnRecord,
} from '../state/turn-record.js';
import { turnStore } from '../state/turn-store.js';
import { takeTurn, type TurnEnd, type TurnStart } from './take-turn.js';

export interface Recovery {
  /** The hosts whose turns were open. */
  readonly interrupted: readonly string[];
  /** The hosts whose turns are still open. Each counts against `rollout.maxUnavailable`. */
  readonly stuck: ReadonlyMap<string, HostResult>;
}

/** Turns that end without a restart go first, and those that have yet to restart their node last. */
const ORDER: readonly TurnRecord['phase'][] = ['draining', 'restarting', 'stuck', 'writing'];

/** Null if there was nothing to do. Throws if a turn that stays open leaves no room for another. */
export async function finishOpenTurns(
  rollout: Rollout,
  nodes: readonly ClusterNode[],
  notes: Notes,
): Promise<Recovery | null> {
  const { run, results } = rollout;
  const seen = openTurns(nodes, notes);
  if (seen.length === 0 && restartsIn(notes) === null) return null;
  for (const { record, node } of seen) {
    const host = run.hosts.find(({ name }) => name === record.host);
    // A host is expected to be down during its turn, so this is not yet a failure.
    if (host) results.amend(host, { node: node?.name ?? null, status: 'drift', error: undefined });
  }
  if (seen.length > 0) {
    await rollout.confirm(`${seen.map(describeTurn).join('. ')}. Finish it first?`);
  }

  const lock = await rollout.lock();
  const nodesNow = (await run.cluster?.windowsNodes()) ?? [];
  await haltForLostNodes(rollout, nodesNow);
  const rank = ({ record }: OpenTurn): number => ORDER.indexOf(record.phase);
  const turns = openTurns(nodesNow, lock.notes()).toSorted((a, b) => rank(a) - rank(b));
  for (const { node } of turns) if (node) rollout.openNodes.add(node.name);
  await noteRestarts(lock, rollout.openNodes);

  const budget = budgetOf(run.inventory.rollout.maxUnavailable, nodesNow);
  const stuck = new Map<string, HostResult>();
  const ends = await pLimit(budget).map(turns, async (turn, index) => {
    const end = await finish(rollout, turn, { index: index + 1, total: turns.length });
    const result = results.of(turn.record.host);
    if (end.isStuck && result) stuck.set(result.name, result);
    return end;
  });
  const inTheWay = ends.filter(({ isStuck }) => !isStuck || stuck.size >= budget);
  enforce(weightiest(inTheWay.map(({ stop }) => stop)));
  return { interrupted: turns.map(({ record }) => record.host), stuck };
}

/** Whatever deleted one Node during its restart would delete the next one too. */
async function haltForLostNodes(rollout: Rollout, nodes: readonly ClusterNode[]): Promise<void> {
  for (const { host, node, uid, revision } of restartsIn(await rollout.notes()) ?? []) {
    if (nodes.some((each) => each.uid === uid)) continue;
    const subject = { host, node: { name: node, uid }, goal: 'sync', revision } as const;
    await rollout.halt(subject, `The Node ${node} was deleted or replaced during its restart`);
  }
}

async function finish(
  rollout: Rollout,
  open: OpenTurn,
  place: TurnStart['place'],
): Promise<TurnEnd> {
  const { record, node } = open;
  const host = rollout.run.allHosts.find(({ name }) => name === record.host);
  if (host) return takeTurn(rollout, { host, node, record, facts: null, place });
  if (record.phase !== 'draining') {
    const stop = new WproxyError(
      'unfinished-turn',
      `${describeTurn(open)}, and that host is not in this inventory`,
      `Run wproxy with an inventory that has it. ${abandonHint(record.host)}`,
    );
    return { stop };
  }
  // The host is untouched, so another inventory's turn can be closed without dialling it.
  const store = turnStore(rollout.run.cluster, node, await rollout.lock(), rollout.openNodes);
  return { stop: await store.release(record.owner).then(() => null, asWproxyError) };
}
