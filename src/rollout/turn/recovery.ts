/** Finishing the turns that earlier runs left open. */
import type { ClusterNode } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { revisionOf } from '../../plan/revision.js';
import { storedTarget } from '../../plan/target.js';
import { WproxyError } from '../../support/errors.js';
import {
  attend,
  backOut,
  conclude,
  observe,
  plan,
  putBack,
  succeed,
  writeAndRestart,
} from './course.js';
import { haltError, haltsIn, isHalted } from '../state/halts.js';
import { backward, forward, type Objective } from '../objective.js';
import type { Rollout } from '../rollout.js';
import { siteOf } from './site.js';
import { Turn } from './turn.js';
import { describeTurn, type OpenTurn, openTurns, type TurnRecord } from '../state/turn-record.js';
import { unmetBy } from './verification.js';

const ABANDON_HINT = 'To give the node up and leave it cordoned, run wproxy resume --abandon';

/** Returns the hosts whose turns were open. Throws if one of them cannot be brought to an end. */
export async function finishOpenTurns(
  rollout: Rollout,
  nodes: readonly ClusterNode[],
  desired: Desired | null,
): Promise<string[]> {
  const { run, tally } = rollout;
  const seen = openTurns(nodes, await rollout.notes());
  if (seen.length === 0) return [];
  for (const { record, node } of seen) {
    const host = run.allHosts.find(({ name }) => name === record.host);
    // Being down is what a host in its turn does, so that is not yet a failure.
    if (host) tally.amend(host, { node: node?.name ?? null, status: 'drift', error: undefined });
  }
  await rollout.confirm(`${seen.map(describeTurn).join('. ')}. Finish it first?`);

  const lock = await rollout.lock();
  const turns = openTurns((await run.cluster?.windowsNodes()) ?? [], lock.notes());
  for (const { record, node } of turns) {
    // The host is untouched. It takes its turn again from the start, gates and all.
    if (record.phase === 'draining') await siteOf(run.cluster, node, lock).release(record.owner);
  }
  for (const open of turns) {
    if (open.record.phase !== 'draining') await finish(rollout, open, desired);
  }
  return seen.map(({ record }) => record.host);
}

async function finish(rollout: Rollout, open: OpenTurn, desired: Desired | null): Promise<void> {
  const { record, node } = open;
  const host = rollout.run.allHosts.find(({ name }) => name === record.host);
  if (!host) {
    throw new WproxyError(
      'unfinished-turn',
      `${describeTurn(open)}, and that host is not in this inventory`,
      `Run wproxy with an inventory that has it. ${ABANDON_HINT} ${record.host}`,
    );
  }
  const lock = await rollout.lock();
  const turn = new Turn({ rollout, lock, host, node, place: { index: 1, total: 1 } }, record);
  const current = desired && revisionOf(desired) === record.revision ? forward(desired) : null;
  const halted = isHalted(lock.notes(), record.revision);

  await attend(turn, async () => {
    await turn.update({ owner: rollout.run.identity });
    if (record.phase === 'writing') await finishWriting(turn, halted ? null : current);
    else if (record.phase === 'stuck' && halted) await releaseIfRecovered(turn, current);
    else await conclude(turn, judgedBy(record, current), false);
    return 'finished the turn that an earlier run left open';
  });
}

async function finishWriting(turn: Turn, current: Objective | null): Promise<void> {
  const { record } = turn;
  const facts = await observe(turn);
  if (facts.machine !== record.machine) {
    throw new WproxyError(
      'wrong-machine',
      `Another machine, ${facts.computerName}, now answers at the address of ${record.host}`,
      `Correct the address. ${ABANDON_HINT} ${record.host}`,
    );
  }
  if (record.goal !== 'sync') return putBack(turn, facts);

  if (facts.boot !== record.boot) {
    const change = facts.ledger?.change;
    const bootedOnOurValues = change?.boot === record.boot && change.needsRestart;
    return bootedOnOurValues ? conclude(turn, judgedBy(record, current), true) : turn.release();
  }
  // Settings that are no longer wanted are taken back; their successors have a preflight to pass.
  if (current === null) return backOut(turn);
  await turn.cordonAndDrain();
  await writeAndRestart(turn, current, facts);
}

/** While the halt stands nothing is restarted, but a node that came back healthy is let go. */
async function releaseIfRecovered(turn: Turn, current: Objective | null): Promise<void> {
  const { record } = turn;
  const facts = await turn.observe().catch(() => null);
  const node = await turn.site.node();
  const ready = node === null || (node.ready && !record.staleBootIds.includes(node.bootId));
  if (facts?.machine === record.machine && facts.boot !== record.boot && ready) {
    const remaining = plan(turn, judgedBy(record, current), facts);
    if (unmetBy(remaining, record) === null) return succeed(turn, { facts, plan: remaining });
  }
  const error = new WproxyError(
    'node-stuck',
    `It has not come back healthy from its restart${node ? ', and stays cordoned' : ''}`,
    `Mend it and run wproxy again. ${ABANDON_HINT} ${record.host}`,
  );
  turn.rollout.tally.fail(turn.host, 'wait', error);
  const halt = haltsIn(turn.lock.notes()).find(({ revisions }) =>
    revisions.includes(record.revision),
  );
  throw halt ? haltError(halt) : error;
}

function judgedBy(record: TurnRecord, current: Objective | null): Pick<Objective, 'targetFor'> {
  if (record.goal !== 'sync') return backward(record.revision);
  return current ?? { targetFor: storedTarget };
}
