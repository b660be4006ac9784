/** Finishing the turns that earlier runs left open. */
import type { ClusterNode } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { revisionOf } from '../../plan/revision.js';
import { storedTarget } from '../../plan/target.js';
import { hasCode, WproxyError } from '../../support/errors.js';
import { backward, forward, type Judge } from '../objective.js';
import type { Rollout } from '../rollout.js';
import { addHalt } from '../state/halts.js';
import { clearRestart, lostRestart } from '../state/restarting.js';
import { abandonHint, describeTurn, type OpenTurn, openTurns } from '../state/turn-record.js';
import { attend, backOut, conclude, observe, putBack } from './course.js';
import { siteOf } from './site.js';
import { finishStuck } from './stuck.js';
import { Turn } from './turn.js';

/** Returns the hosts whose turns were open. Throws if one of them cannot be brought to an end. */
export async function finishOpenTurns(
  rollout: Rollout,
  nodes: readonly ClusterNode[],
  desired: Desired | null,
): Promise<string[]> {
  const { run, tally } = rollout;
  const notes = await rollout.notes();
  if (lostRestart(notes, nodes)) await haltForLostNode(rollout);
  const seen = openTurns(nodes, notes);
  if (seen.length === 0) return [];
  for (const { record, node } of seen) {
    const host = run.hosts.find(({ name }) => name === record.host);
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

/** Whatever removed one Node during its restart would remove the next as well. */
async function haltForLostNode(rollout: Rollout): Promise<void> {
  const { cluster, clock } = rollout.run;
  const lock = await rollout.lock();
  const lost = lostRestart(lock.notes(), (await cluster?.windowsNodes()) ?? []);
  if (!lost) return;
  await addHalt(lock, {
    revisions: [lost.revision],
    host: lost.host,
    cause: `The Node ${lost.node} was deleted or replaced during its restart`,
    since: clock.date().toISOString(),
  });
  await clearRestart(lock, lost.node);
}

async function finish(rollout: Rollout, open: OpenTurn, desired: Desired | null): Promise<void> {
  const { record, node } = open;
  const host = rollout.run.allHosts.find(({ name }) => name === record.host);
  if (!host) {
    throw new WproxyError(
      'unfinished-turn',
      `${describeTurn(open)}, and that host is not in this inventory`,
      `Run wproxy with an inventory that has it. ${abandonHint(record.host)}`,
    );
  }
  const lock = await rollout.lock();
  const turn = new Turn({ rollout, lock, host, node, place: { index: 1, total: 1 } }, record);
  const isCurrent = desired !== null && revisionOf(desired) === record.revision;
  const wanted = isCurrent ? forward(rollout, desired) : { targetFor: storedTarget };
  const judge = record.goal === 'sync' ? wanted : backward(record.goal, record.revision);

  try {
    await attend(turn, async () => {
      await turn.update({ owner: rollout.run.identity });
      if (record.phase === 'writing') await finishWriting(turn, judge);
      else if (record.phase === 'stuck') await finishStuck(turn, judge, desired);
      else await conclude(turn, judge, false);
      return 'closed the turn that an earlier run left open';
    });
  } catch (error) {
    // The node is back as it was, and what failed is not what this run is here to roll out.
    const outdated = !isCurrent && turn.record.revision === record.revision;
    if (!(outdated && turn.isReleased && hasCode(error, 'halted'))) throw error;
    rollout.tally.warn(`${host.name} failed with earlier settings, and was put back.`);
  }
}

async function finishWriting(turn: Turn, judge: Judge): Promise<void> {
  const { record } = turn;
  const facts = await observe(turn);
  if (facts.machine !== record.machine) {
    throw new WproxyError(
      'wrong-machine',
      `Another machine, ${facts.computerName}, now answers at the address of ${record.host}`,
      `Correct the address. ${abandonHint(record.host)}`,
    );
  }
  if (record.goal !== 'sync') return putBack(turn, facts);
  // Much may have changed since, so the node goes back into the queue and through the gates.
  if (facts.boot === record.boot) return backOut(turn);

  const change = facts.ledger?.change;
  const bootedOnOurValues = change?.boot === record.boot && change.needsRestart;
  return bootedOnOurValues ? conclude(turn, judge, true) : turn.release();
}
