/** A turn that an earlier run gave up on. Its node is cordoned, and no other may restart. */
import type { ClusterNode } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import { preflight } from '../checks/preflight.js';
import { assess, willRestart } from '../fleet/assess.js';
import { forward, type Judge } from '../objective.js';
import { haltError, haltOf } from '../state/halts.js';
import { abandonHint } from '../state/turn-record.js';
import { conclude, observe, plan, succeed, writeAndRestart } from './course.js';
import { endingBoot, type Turn } from './turn.js';
import { unmetBy } from './verification.js';

export async function finishStuck(
  turn: Turn,
  judge: Judge,
  desired: Desired | null,
): Promise<void> {
  const { record } = turn;
  const halt = haltOf(turn.lock.notes(), record.revision);
  const facts = await observe(turn).catch(() => null);
  const node = await turn.site.node();

  if (facts?.machine === record.machine && facts.boot === record.boot) {
    if (!halt) return conclude(turn, judge, false);
  } else if (facts?.machine === record.machine) {
    const remaining = plan(turn, judge, facts);
    const ready = node === null || (node.ready && !record.staleBootIds.includes(node.bootId));
    if (ready && !unmetBy(remaining, record)) return succeed(turn, { facts, plan: remaining });
    // It came back too late to be put back. That is still owed, halt or no halt.
    if (record.goal === 'sync') return conclude(turn, judge, true);
    if (!halt && desired && (await tryAgain(turn, facts, node, desired))) return;
  }

  const error = new WproxyError(
    'node-stuck',
    `It has not come back healthy from its restart${node ? ', and stays cordoned' : ''}`,
    `Mend it and run wproxy again. ${abandonHint(record.host)}`,
  );
  turn.rollout.tally.fail(turn.host, 'wait', error);
  throw halt ? haltError(halt) : error;
}

/** Where the previous values do not work either, corrected ones may be all that can bring it back. */
async function tryAgain(
  turn: Turn,
  facts: HostFacts,
  node: ClusterNode | null,
  desired: Desired,
): Promise<boolean> {
  const { rollout } = turn;
  const objective = forward(rollout, desired);
  const host = assess(
    { host: turn.host, facts, node },
    objective.targetFor(facts),
    rollout.run.inventory,
  );
  if (!willRestart(host)) return false;
  if ((await preflight(rollout.run, [host], desired, rollout.tally)).length === 0) return false;

  const { goal, revision } = objective;
  await turn.update({ goal, revision, phase: 'writing', ...endingBoot(facts, node) });
  await turn.cordonAndDrain();
  await writeAndRestart(turn, objective, facts);
  return true;
}
