import { asQueued, assess, type Assessed, hasWork } from '../fleet/assess.js';
import type { Placed } from '../fleet/observe.js';
import { internalAddresses } from '../kubernetes/nodes.js';
import type { ClusterNode } from '../kubernetes/types.js';
import { observeRequest } from '../plan/observe-request.js';
import { needsRestart, takesTrustAway } from '../plan/plan.js';
import { isNamed } from '../plan/revision.js';
import { type TurnPosition, warn } from '../results/events.js';
import { type HostOutcome, stoppedBy } from '../results/outcomes.js';
import type { Step } from '../results/types.js';
import { markOn } from '../state/marks.js';
import { currentBoot, type TurnRecord } from '../state/turn-record.js';
import { sameNode } from '../state/turn-store.js';
import { abortable } from '../support/abortable.js';
import { messageOf, type WproxyError } from '../support/errors.js';
import { Deferral, enforce, throwIfStopped } from '../support/verdicts.js';
import { isTransient, withRetries } from '../windows/retries.js';
import type { WindowsHost } from '../windows/types.js';
import type { LockedRun } from './context.js';
import { sameBootGate, sameMachineGate } from './gates/node.js';
import { type Moment, type Scene, shutGate } from './gates/table.js';
import type { Objective } from './objective.js';
import type { TurnStart } from './turn/context.js';
import { baselineOf, brokenBefore } from './turn/health.js';
import { pullsBefore, requestBeforeTurn } from './turn/pulls.js';
import { workloadsToAwait } from './turn/workloads.js';

type Host = Assessed<WindowsHost>;

export interface Candidate {
  /** As the plan saw it. */
  readonly queued: Placed<WindowsHost>;
  readonly objective: Objective;
  readonly place: TurnStart['place'];
  /** Whether this is the host's turn to restart, or the one before it, for what needs no restart. */
  readonly mayRestart: boolean;
  /** The rest of the fleet as it is now. */
  readonly scene: () => Promise<Scene>;
}

/**
 * Observes the host again, and asks the gates. Returns null if the host is passed over. Throws if the
 * run must start no further turn.
 */
export async function admit(run: LockedRun, candidate: Candidate): Promise<TurnStart | null> {
  const { queued, objective, place, mayRestart } = candidate;
  const { host } = queued;
  const turn: TurnPosition = {
    ...place,
    host: host.name,
    restoring: objective.goal === 'restore',
    ...(!mayRestart && { inPlace: true }),
  };
  const noTurn = (ok: boolean, text: string, outcome: HostOutcome): null => {
    run.report({ type: 'turn-ended', turn, ok, text, outcome });
    host.windows.close();
    return null;
  };
  const passOver = (step: Step, error: unknown): null => {
    throwIfStopped(run);
    return noTurn(false, `skipped: ${messageOf(error)}`, stoppedBy(step, error));
  };
  // The ledger is about to be replaced, so it must have been read under the lock.
  if (mayRestart) run.report({ type: 'step', turn, step: 'observe' });
  const request = mayRestart
    ? await requestBeforeTurn(run, queued.node)
    : observeRequest(run.inventory);
  const looking = withRetries(run.clock, () => host.windows.observe(request, run.stop));
  const facts = await abortable(looking, run.stop).catch((error: unknown) =>
    passOver('observe', isTransient(error) && queued.facts ? restartingElsewhere(error) : error),
  );
  if (!facts) return null;

  if (mayRestart) run.report({ type: 'step', turn, step: 'gate' });
  const found = queued.node && (await run.cluster?.node(queued.node.name));
  const scene = await candidate.scene();
  let held: WproxyError;
  try {
    enforce(sameMachineGate(facts, queued.facts ?? facts));
    const node = queued.node && sameNode(queued.node, found);
    const isLagging = node && facts.boot !== queued.facts?.boot && sameBootGate(node, facts);
    if (isLagging) throw restartingElsewhere(isLagging);
    const now = assess({ host, facts, node }, objective.targetFor(facts), run.inventory);
    if (!hasWork(now)) {
      return noTurn(true, 'not changed: the host or its Node has changed since the plan', {
        changes: [],
        ...asQueued(now),
      });
    }
    const inPlace = kindOf(now, objective);
    if (!inPlace && !mayRestart) throw nowNeedsRestart();
    const moment = momentOf(now, objective);
    const shut = moment && (await shutGate(moment, { ...scene, next: now }));
    if (!shut) return await startOf(run, candidate, now, inPlace, scene);
    if (shut.holds === 'host') throw shut.error;
    held = shut.error;
  } catch (error) {
    return passOver('gate', error);
  }
  throw held;
}

/** A rollback only removes CAs that the node has already run without. */
function kindOf({ plan }: Host, { goal }: Objective): TurnRecord['inPlace'] {
  if (needsRestart(plan)) return undefined;
  return goal === 'sync' && takesTrustAway(plan) ? 'trust' : 'values';
}

/** Null for a change that no gate holds back. */
function momentOf({ plan }: Host, { goal }: Objective): Moment | null {
  if (needsRestart(plan)) return goal === 'restore' ? 'put-back' : 'restart';
  return goal !== 'restore' && takesTrustAway(plan) ? 'lose-trust' : null;
}

/** It answered when the run began. If it is still away at the next run, it fails that one. */
function restartingElsewhere(error: unknown): Deferral {
  return new Deferral(
    'restarting',
    `The host seems to be restarting for another reason: ${messageOf(error)}`,
    'Run wproxy again when it is back.',
  );
}

function nowNeedsRestart(): Deferral {
  return new Deferral(
    'superseded',
    'The host has changed since the plan, and now needs a restart',
    'The next run restarts it.',
  );
}

export async function startOf(
  run: LockedRun,
  { objective, place }: Pick<Candidate, 'objective' | 'place'>,
  { host, facts, node, plan }: Host,
  inPlace: TurnRecord['inPlace'],
  scene?: Scene,
): Promise<TurnStart> {
  const isJudged = node && (!inPlace || inPlace === 'trust');
  const pods = (isJudged && (await run.cluster?.daemonPods(node.name))) || [];
  const isDrained = node && !inPlace && objective.goal !== 'restore';
  const broken = isDrained ? brokenBefore(node, pods) : [];
  warn(run, ...broken.map((what) => `${host.name}: before its turn, ${what}.`));
  const workloads = isDrained ? await workloadsToAwait(run, node) : [];
  const runsIt = (other: ClusterNode): boolean =>
    other.ready && isNamed(objective.revision, markOn(other)?.revision);
  const stopped = plan.services.filter(({ state }) => state === 'not-running');
  const record: TurnRecord = {
    host: host.name,
    goal: objective.goal,
    ...(inPlace ? { phase: 'writing', inPlace } : { phase: 'draining' }),
    owner: run.identity,
    since: run.clock.date().toISOString(),
    revision: objective.revision.name,
    machine: facts.machine,
    ...currentBoot(facts, node),
    ...baselineOf(node, pods),
    ...pullsBefore(facts),
    ...(workloads.length > 0 && { workloads }),
    services: facts.services.map(({ name }) => name),
    stoppedServices: stopped.map(({ name }) => name),
    cordoned: false,
    provenElsewhere: scene?.nodes.some(runsIt),
    ...(node && internalAddresses(node).includes(host.address) && { address: host.address }),
  };
  return {
    host,
    node,
    record,
    admitted: { facts, objective },
    place,
    restarted: scene?.restarted ?? 0,
  };
}
