/** The order of a turn's steps, and what follows from each way that one can fail. */
import { awaitsRestart, type HostPlan, planHost } from '../../plan/plan.js';
import { cleanupWarning } from '../../plan/shutdown-script.js';
import { hasCode, messageOf } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import { verdictOn } from '../fleet/assess.js';
import { backward, type Judge, type Objective } from '../objective.js';
import { Deferral, throwIfStopped } from '../run.js';
import { haltError } from '../state/halts.js';
import { clearRestart } from '../state/restarting.js';
import { isTransient, persistently } from '../transient.js';
import { Comeback, type Proof } from './comeback.js';
import { endingBoot, type Turn } from './turn.js';
import { Unhealthy } from './verification.js';

/** A whole turn, from the cordon on. */
export async function takeTurn(turn: Turn, objective: Objective, facts: HostFacts): Promise<void> {
  const { run } = turn.rollout;
  try {
    await turn.cordonAndDrain(run.stop);
    throwIfStopped(run);
    await turn.update({ phase: 'writing' });
  } catch (error) {
    await turn.release();
    throwIfStopped(run);
    throw error;
  }
  await writeAndRestart(turn, objective, facts);
}

/** The rest of a turn whose node is drained. */
export async function writeAndRestart(
  turn: Turn,
  objective: Objective,
  facts: HostFacts,
): Promise<void> {
  let confirmed: boolean;
  try {
    await write(turn, objective, facts);
    confirmed = await turn.restart();
  } catch (error) {
    // Without the API server or the lock, the record has to stay for the next run to finish.
    if (turn.record.goal !== 'sync' || isClusterFailure(error)) throw error;
    turn.rollout.tally.fail(turn.host, turn.step, error);
    // A host that refuses would otherwise be drained in vain by every run.
    if (!isTransient(error) && !hasCode(error, 'wrong-boot')) await turn.halt(error);
    await backOut(turn);
    throw error;
  }
  await conclude(turn, objective, confirmed);
}

/** The rest of a turn whose restart may have begun. */
export async function conclude(
  turn: Turn,
  objective: Judge,
  restartConfirmed: boolean,
): Promise<void> {
  let proof: Proof;
  try {
    const comeback = new Comeback(turn, (facts) => plan(turn, objective, facts), restartConfirmed);
    proof = await comeback.prove();
  } catch (error) {
    const notTheNode = isClusterFailure(error) && !hasCode(error, 'node-gone');
    if (notTheNode || error instanceof Deferral) throw error;
    return giveUp(turn, error);
  }
  await succeed(turn, proof);
}

export async function succeed(turn: Turn, { facts, plan: { services } }: Proof): Promise<void> {
  const { tally } = turn.rollout;
  await turn.release();
  const warning = cleanupWarning(facts.antrea, turn.record.boot);
  if (warning !== null) tally.warn(`${turn.host.name}: ${warning}`);
  const { goal } = turn.record;
  // What a service gets from elsewhere is no fault of going back: it got that before, too.
  const counted = services.filter(({ differences }) => goal === 'sync' || differences.length === 0);
  tally.amend(turn.host, {
    node: turn.node?.name ?? null,
    ...(goal === 'restore' && { restored: true }),
    ...(!tally.hasFailed(turn.host) && {
      ...verdictOn(counted, 'changed'),
      services,
      blockers: [],
    }),
  });
}

/** Takes back a write that no boot has seen, and releases the node without a restart. */
export async function backOut(turn: Turn): Promise<void> {
  await turn.update({ phase: 'writing' });
  const facts = await observe(turn);
  const change = facts.ledger?.change;
  if (change?.revision === turn.record.revision && (awaitsRestart(facts) || isHalfUndone(facts))) {
    await write(turn, backward('restore', change.revision), facts);
  }
  await turn.release();
}

/** Brings the host back to the values that it had before the turn, with a restart if need be. */
export async function putBack(turn: Turn, facts: HostFacts): Promise<void> {
  const goal = turn.record.goal === 'sync' ? 'restore' : turn.record.goal;
  const objective = backward(goal, turn.record.revision);
  if (plan(turn, objective, facts).changes.length === 0 && !awaitsRestart(facts)) {
    await turn.update({ goal });
    return conclude(turn, objective, false);
  }
  await turn.update({ goal, phase: 'writing', ...endingBoot(facts, await turn.site.node()) });
  await turn.cordonAndDrain();
  await writeAndRestart(turn, objective, facts);
}

/** Runs a turn and reports how it ended. */
export async function attend(turn: Turn, course: () => Promise<string>): Promise<void> {
  try {
    turn.end(true, await course());
  } catch (error) {
    if (!(error instanceof Deferral)) turn.rollout.tally.fail(turn.host, turn.step, error);
    turn.end(false, messageOf(error));
    throw error;
  } finally {
    turn.host.windows.close();
  }
}

export function observe(turn: Turn): Promise<HostFacts> {
  return persistently(turn.rollout.run.clock, () => turn.observe());
}

export function plan(turn: Turn, objective: Judge, facts: HostFacts): HostPlan {
  return planHost(objective.targetFor(facts), facts, turn.rollout.run.inventory.rollout);
}

/** The halt is stored first, so that it holds even if this run dies while putting the node back. */
async function giveUp(turn: Turn, error: unknown): Promise<never> {
  const { tally } = turn.rollout;
  const { goal } = turn.record;
  if (goal === 'restore') tally.warn(`${turn.host.name} was not put back: ${messageOf(error)}`);
  tally.fail(turn.host, turn.step, error);
  const halt = await turn.halt(error);

  const returned = error instanceof Unhealthy && !hasCode(error, 'host-not-back');
  if (turn.node && hasCode(error, 'node-gone')) await clearRestart(turn.lock, turn.node.name);
  else if (goal === 'sync' && returned) await putBack(turn, await observe(turn));
  else await turn.update({ phase: 'stuck' });
  throw haltError(halt);
}

async function write(turn: Turn, objective: Objective, facts: HostFacts): Promise<void> {
  await turn.write(await objective.requestFor(plan(turn, objective, facts), facts));
}

function isHalfUndone({ ledger, boot }: HostFacts): boolean {
  return ledger?.change.boot === boot && ledger.change.undone;
}

function isClusterFailure(error: unknown): boolean {
  return (
    hasCode(error, 'lock-lost', 'turn-taken', 'node-gone') ||
    hasCode(error, 'api-unavailable', 'api-conflict', 'api-error') ||
    hasCode(error, 'api-forbidden', 'api-unauthorized', 'api-not-found')
  );
}
