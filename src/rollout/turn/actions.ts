/** The steps of a turn. Each is safe to repeat, and none decides what comes next. */
import { awaitsRestart, planHost } from '../../plan/plan.js';
import { asWproxyError, hasCode, WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import { backward, type Objective } from '../objective.js';
import { isTransient, withRetries } from '../retries.js';
import { currentBoot } from '../../state/turn-record.js';
import { type Finding, planFor, type Turn } from './context.js';
import type { Action, HostState } from './transitions.js';
import { isHealthyNow, verify } from './verify.js';
import { HostWatch } from './wait-for-boot.js';

export const ACTIONS: Readonly<Record<Action, (turn: Turn) => Promise<Finding>>> = {
  drain,
  write,
  restart,
  verify,
  observe,
  'undo-write': undoWrite,
  halt,
  release,
};

async function drain(turn: Turn): Promise<Finding> {
  const { record, store, lock } = turn;
  const isNew = record.phase === 'draining';
  const shut = !isNew && !(await store.isCordoned()) && (await turn.mayCordonAgain());
  if (shut) return { outcome: { type: 'gate-shut' }, error: shut };
  try {
    turn.begin('cordon');
    await store.cordon(record);
    turn.begin('drain');
    await store.drain({
      ...turn.inventory.rollout,
      timeoutMs: turn.inventory.rollout.drainTimeoutMs,
      signal: isNew ? AbortSignal.any([turn.stop, lock.lost]) : lock.lost,
      onProgress: (detail) => turn.report({ type: 'step-detail', detail }),
    });
    if (isNew && !(await store.isCordoned())) throw cordonLifted(turn);
    return { outcome: { type: 'drained' } };
  } catch (error) {
    if (hasCode(error, 'node-gone')) throw error;
    const calledOff = isNew && turn.stop.aborted;
    return { outcome: { type: 'not-drained' }, ...(!calledOff && { error: asWproxyError(error) }) };
  }
}

async function write(turn: Turn): Promise<Finding> {
  const failed = await writeTowards(turn, turn.objectiveOf(turn.record));
  return failed ?? (await ifUncordoned(turn)) ?? { outcome: { type: 'written' } };
}

async function undoWrite(turn: Turn): Promise<Finding> {
  const failed = await writeTowards(turn, backward('restore', turn.record.revision));
  return failed ?? { outcome: { type: 'undone' } };
}

/** The request names the current boot, so that repeating it cannot restart a host twice. */
async function restart(turn: Turn): Promise<Finding> {
  turn.begin('restart');
  await turn.lock.confirm();
  const uncordoned = await ifUncordoned(turn);
  if (uncordoned) return uncordoned;
  const failed = await callHost(() => turn.host.windows.restart(turn.record));
  // A request that got no reply may have worked. One that got no connection was never sent.
  if (!failed || hasCode(failed.error, 'host-no-reply')) {
    turn.report({ type: 'restart-requested', boot: turn.record.boot });
  }
  return failed ?? { outcome: { type: 'restarting' } };
}

async function observe(turn: Turn): Promise<Finding> {
  if (turn.record.phase === 'restarting') turn.begin('wait');
  const facts = await new HostWatch(turn).anyBoot();
  if (facts instanceof WproxyError) return { outcome: { type: 'out-of-reach' }, error: facts };
  return { outcome: { type: 'observed', host: await stateOf(turn, facts) }, facts };
}

async function halt(turn: Turn): Promise<Finding> {
  await turn.halt(turn.record, turn.error?.message ?? 'Its turn failed');
  return {};
}

async function release(turn: Turn): Promise<Finding> {
  turn.begin('uncordon');
  await turn.store.release(turn.record.owner);
  return {};
}

async function stateOf(turn: Turn, facts: HostFacts): Promise<HostState> {
  const { phase, goal, boot, revision } = turn.record;
  const change = facts.ledger?.change;
  const isOurs = change?.revision === revision && change.boot === boot;
  const rebooted = facts.boot !== boot;
  const goingBack = goal !== 'sync' && rebooted;
  const stuck = goingBack && phase === 'stuck';
  const healthy = stuck && (await isHealthyNow(turn, facts));
  return {
    rebooted,
    write: !isOurs ? 'none' : change.undone ? 'undone' : change.needsRestart ? 'made' : 'none',
    arrived: goingBack && planFor(turn, facts).changes.length === 0 && !awaitsRestart(facts),
    healthy,
    correction: stuck && !healthy ? await turn.correctionFor(facts) : null,
    currentBoot: currentBoot(facts, await turn.store.node()),
  };
}

/** Null when the write went through. */
async function writeTowards(turn: Turn, objective: Objective): Promise<Finding | null> {
  const { facts, host, lock } = turn;
  if (facts === null) throw new Error('A write was decided before the host was observed');
  turn.begin('write');
  const plan = planHost(objective.targetFor(facts), facts, turn.inventory.rollout);
  const request = await objective.requestFor(plan, facts, host.name);
  return callHost(() =>
    withRetries(turn.clock, async () => {
      await lock.confirm();
      await host.windows.write(request);
    }),
  );
}

/** Null when the call succeeded. */
async function callHost(call: () => Promise<void>): Promise<Finding | null> {
  try {
    await call();
    return null;
  } catch (error) {
    if (!(error instanceof WproxyError) || error.code === 'lock-lost') throw error;
    const unclear = isTransient(error) || error.code === 'wrong-boot';
    return { outcome: { type: unclear ? 'no-answer' : 'refused' }, error };
  }
}

async function ifUncordoned(turn: Turn): Promise<Finding | null> {
  if (await turn.store.isCordoned()) return null;
  return { outcome: { type: 'uncordoned' }, error: cordonLifted(turn) };
}

function cordonLifted({ store, host }: Turn): WproxyError {
  return new WproxyError(
    'cordon-lifted',
    `Someone uncordoned ${store.name ?? host.name} during its turn`,
    'Run wproxy again when the node may be restarted.',
  );
}
