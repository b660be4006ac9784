/** The steps of a turn. Each is safe to repeat, and none decides what comes next. */
import { assess, willRestart } from '../../fleet/assess.js';
import { whereOf } from '../../fleet/holdings.js';
import { revisionIn } from '../../plan/ledger.js';
import { awaitsRestart } from '../../plan/plan.js';
import { sameRevision } from '../../plan/revision.js';
import { desiredTarget } from '../../plan/target.js';
import { warn } from '../../results/events.js';
import { addHalt } from '../../state/halts.js';
import { type Mark, markOf } from '../../state/marks.js';
import { currentBoot } from '../../state/turn-record.js';
import { asWproxyError, hasCode, WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import { type Scene, shutGate } from '../gates/table.js';
import { backward } from '../objective.js';
import { preflight } from '../preflight/preflight.js';
import { check } from './check.js';
import { type Finding, objectiveOf, planFor, revisionOfTurn, type Turn } from './context.js';
import type { Action, HostState } from './transitions.js';
import { isHealthyNow, verify } from './verify.js';
import { HostWatch } from './wait-for-boot.js';
import { awaitWorkloads, missingWorkloads } from './workloads.js';
import { callHost, writeTowards } from './write.js';

export const ACTIONS: Readonly<Record<Action, (turn: Turn) => Promise<Finding>>> = {
  open,
  drain,
  write,
  restart,
  verify,
  check,
  observe,
  'undo-write': undoWrite,
  halt,
  release,
  'await-workloads': awaitWorkloads,
};

async function open({ store, record }: Turn): Promise<Finding> {
  await store.open(record);
  return { outcome: { type: 'opened' } };
}

async function drain(turn: Turn): Promise<Finding> {
  const { record, store, lock, run } = turn;
  const isNew = record.phase === 'draining';
  const shut =
    !isNew && !(await store.isCordoned()) && (await shutGate('cordon-again', await sceneOf(turn)));
  if (shut) return { outcome: { type: 'gate-shut' }, error: shut.error };
  try {
    turn.begin('cordon');
    await store.open(record);
    turn.begin('drain');
    await store.drain({
      ...turn.inventory.rollout,
      timeoutMs: turn.inventory.rollout.drainTimeoutMs,
      signal: isNew ? AbortSignal.any([run.stop, lock.lost]) : lock.lost,
      onProgress: (detail) => turn.report({ type: 'step-detail', detail }),
    });
    if (isNew && !(await store.isCordoned())) throw cordonLifted(turn);
    return { outcome: { type: 'drained' } };
  } catch (error) {
    if (hasCode(error, 'node-gone')) throw error;
    const isOwn = hasCode(error, 'drain-blocked', 'drain-timeout', 'drain-failed');
    const calledOff = isNew && run.stop.aborted;
    return {
      outcome: { type: isOwn ? 'not-drained' : 'drain-aborted' },
      ...(!calledOff && { error: asWproxyError(error) }),
    };
  }
}

async function write(turn: Turn): Promise<Finding> {
  const failed = await writeTowards(turn, objectiveOf(turn));
  return failed ?? (await ifUncordoned(turn)) ?? { outcome: { type: 'written' } };
}

async function undoWrite(turn: Turn): Promise<Finding> {
  const failed = await writeTowards(turn, backward('restore', revisionOfTurn(turn)));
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
  return { outcome: { type: 'observed', host: await stateOf({ ...turn, facts }, facts) }, facts };
}

async function halt(turn: Turn): Promise<Finding> {
  const { run, host, node, record, error } = turn;
  const revision = revisionOfTurn(turn);
  const { halt: stored, isNew } = await addHalt(turn.lock, [revision], {
    ...whereOf(turn),
    cause: error?.message ?? 'Its turn failed in an earlier run',
    since: turn.clock.date().toISOString(),
  });
  if (!isNew) return { halt: stored };
  const subject = { host: host.name, node, goal: record.goal, revision: revision.name };
  run.report({ type: 'halted', subject, halt: stored });
  return { halt: stored };
}

async function release(turn: Turn): Promise<Finding> {
  const { record, store, cluster } = turn;
  if (!record.inPlace && record.phase !== 'returning') turn.begin('uncordon');
  const isVerified = turn.last.type === 'healthy';
  const mayWait = isVerified && record.goal !== 'restore';
  const keepPlace = mayWait && (await missingWorkloads(cluster, record)).length > 0;
  await store.release(record, { mark: isVerified ? markAfter(turn) : undefined, keepPlace });
  return keepPlace ? { outcome: { type: 'workloads-away' } } : {};
}

/** What a verified host holds. Undefined if its mark says so already. */
function markAfter(turn: Turn): Mark | undefined {
  const { record, facts, clock, run } = turn;
  const before = markOf(turn, run.state());
  const { change, rollout, halted = [] } = facts?.ledger ?? {};
  const { name, hash } = revisionOfTurn(turn);
  if (record.goal !== 'sync') {
    const revision = (record.goal === 'restore' ? change : rollout)?.previousRevision ?? null;
    const halt = halted.find((each) => each.revision === hash);
    const undone = halt && { revision: name, at: Date.parse(halt.since) };
    if (revision !== (before?.revision ?? null)) return { revision, changedAt: 0, undone };
    return undone && { revision, changedAt: before?.changedAt ?? 0, undone };
  }
  // What ailed the node before, and was not mended by a restart, must not pass for harm from this turn.
  const isHealthy = record.hadNetwork !== false && (record.wasReady || !record.inPlace);
  if (change && change.at >= record.since && isHealthy) {
    return { revision: name, changedAt: Math.max(clock.date().getTime(), Date.parse(change.at)) };
  }
  return before?.revision === name ? undefined : { revision: name, changedAt: 0 };
}

async function stateOf(turn: Turn, facts: HostFacts): Promise<HostState> {
  const { phase, goal, boot, inPlace, since } = turn.record;
  const change = facts.ledger?.change;
  const isOurs =
    change &&
    sameRevision(revisionIn(change), revisionOfTurn(turn)) &&
    (inPlace ? change.at >= since : change.boot === boot && (change.undone || change.needsRestart));
  const rebooted = facts.boot !== boot;
  const goingBack = goal !== 'sync' && rebooted && !inPlace;
  const stuck = goingBack && phase === 'stuck';
  const healthy = stuck && (await isHealthyNow(turn, facts));
  return {
    rebooted,
    write: !isOurs ? 'none' : change.undone ? 'undone' : 'made',
    arrived: goingBack && planFor(turn, facts).changes.length === 0 && !awaitsRestart(facts),
    healthy,
    correction: stuck && !healthy ? await correctionFor(turn, facts) : null,
    currentBoot: currentBoot(facts, await turn.store.node()),
  };
}

/** The desired revision, if it is not halted, would restart this host and passes its preflight. */
async function correctionFor(turn: Turn, facts: HostFacts): Promise<string | null> {
  const { run, host, node } = turn;
  if (run.command !== 'sync' || !run.wanted) return null;
  if (await shutGate('planned', { run, state: run.state(), nodes: [], restarted: 0 })) return null;
  const { desired, revision } = run.wanted;
  const assessed = assess({ host, facts, node }, desiredTarget(desired, facts), run.inventory);
  if (!willRestart(assessed)) return null;
  // The host has the values again that it ran on before its turn.
  const before = { facts, node: node && { ...node, ready: turn.record.wasReady } };
  const { refusal, hosts, warnings } = await preflight(run, [assessed], desired, 'sync', {
    hosts: [before],
  });
  warn(run, ...warnings);
  if (refusal) throw refusal;
  return hosts.get(host.name)?.error ? null : revision.name;
}

async function sceneOf({ run, host, store, restarted }: Turn): Promise<Scene> {
  const node = await store.node();
  const nodes = (await run.nodes('fresh')).map((each) => (each.name === node?.name ? node : each));
  return { run, state: run.state(), nodes, restarted, next: { host, node } };
}

async function ifUncordoned(turn: Turn): Promise<Finding | null> {
  if (turn.record.inPlace || (await turn.store.isCordoned())) return null;
  return { outcome: { type: 'uncordoned' }, error: cordonLifted(turn) };
}

function cordonLifted({ store, host }: Turn): WproxyError {
  return new WproxyError(
    'cordon-lifted',
    `Someone uncordoned ${store.name ?? host.name} during its turn`,
    'Run wproxy again when the node may be restarted.',
  );
}
