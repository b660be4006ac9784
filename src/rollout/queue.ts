import type { ClusterNode } from '../kubernetes/types.js';
import { awaitsRestart } from '../plan/plan.js';
import { hasCode, toProblem, WproxyError } from '../support/errors.js';
import type { WindowsHost } from '../windows/types.js';
import {
  checkAvailability,
  checkDrainable,
  checkFleetGates,
  checkNotTriedInVain,
  checkRestartCount,
  checkSameBoot,
  isAvailable,
} from './checks/gates.js';
import type { TurnPosition } from './events.js';
import { asQueued, assess, type Assessed, hasWork, willRestart } from './fleet/assess.js';
import { observeRequest } from '../plan/observe-request.js';
import { changeHost } from './in-place.js';
import type { Objective } from './objective.js';
import type { Step } from './results.js';
import type { Rollout } from './rollout.js';
import { Deferral } from './run.js';
import { restartKey } from './state/halts.js';
import { noteRollout } from './state/rollouts.js';
import { openTurns, type TurnRecord } from './state/turn-record.js';
import { persistently } from './transient.js';
import { attend, takeTurn } from './turn/course.js';
import { sameNode } from './turn/site.js';
import { endingBoot, Turn } from './turn/turn.js';

type Host = Assessed<WindowsHost>;

export interface Queue {
  readonly objective: Objective;
  readonly hosts: readonly Host[];
  /** Names of hosts whose turn an earlier run had begun. */
  readonly interrupted: readonly string[];
  /** Called before each node. Throws to end the run there. */
  readonly beforeEach?: () => Promise<void>;
}

/** Gives each host its turn, strictly one after the other. */
export async function restartOneByOne(rollout: Rollout, queue: Queue): Promise<void> {
  const rank = ({ host, node }: Host): number =>
    queue.interrupted.includes(host.name) ? 0 : node && !isAvailable(node) ? 1 : 2;
  const hosts = queue.hosts.toSorted((a, b) => rank(a) - rank(b));

  for (const [index, queued] of hosts.entries()) {
    const place = { index: index + 1, total: hosts.length };
    const position = { ...place, host: queued.host.name, restoring: false };
    await queue.beforeEach?.();
    const host = await admit(rollout, queue.objective, queued, position);
    if (!host) continue;

    const lock = await rollout.lock();
    // From the first cordon on, this is the rollout that `wproxy rollback` means.
    if (queue.objective.goal === 'sync') {
      await noteRollout(lock, rollout.run, queue.objective.revision);
    }
    const record = newRecord(rollout, queue.objective, host);
    const turn = new Turn({ rollout, lock, host: host.host, node: host.node, place }, record);
    try {
      await attend(turn, async () => {
        await takeTurn(turn, queue.objective, host.facts);
        return 'restarted and verified';
      });
    } catch (error) {
      // These leave the node as it was, so the others need not wait for it.
      if (!hasCode(error, 'drain-blocked', 'drain-timeout', 'drain-failed')) throw error;
    }
  }
}

/**
 * Looks at the host and the cluster afresh. Returns the host if its turn may begin, null if it is
 * passed over, and throws if nobody's may.
 */
async function admit(
  rollout: Rollout,
  objective: Objective,
  queued: Host,
  turn: TurnPosition,
): Promise<Host | null> {
  const { run, tally } = rollout;
  const { host } = queued;
  const passOver = (step: Step, error: unknown): null => {
    const problem = toProblem(error);
    if (error instanceof Deferral) tally.amend(host, { status: 'deferred', deferred: problem });
    else tally.fail(host, step, error);
    run.report({ type: 'turn-ended', turn, ok: false, text: `passed over: ${problem.message}` });
    host.windows.close();
    return null;
  };

  run.report({ type: 'step', turn, step: 'observe' });
  const facts = await persistently(run.clock, () =>
    host.windows.observe(observeRequest(run.inventory)),
  ).catch((error: unknown) => passOver('observe', error));
  if (!facts) return null;

  run.report({ type: 'step', turn, step: 'gate' });
  const nodes = (await run.cluster?.windowsNodes()) ?? [];
  const turns = openTurns(nodes, await rollout.notes());
  checkFleetGates(run, { nodes, turns, restarts: rollout.restarted.size });
  try {
    if (facts.machine !== queued.facts.machine) throw otherMachine(facts.computerName);
    const known = queued.node;
    const node =
      known &&
      sameNode(
        known,
        nodes.find(({ name }) => name === known.name),
      );
    const now = assess({ host, facts, node }, objective.targetFor(facts), run.inventory);
    if (willRestart(now)) return await checkNodeGates(rollout, objective, now, nodes);

    if (hasWork(now)) await changeHost(rollout, objective, now);
    else tally.observed(host, asQueued(now));
    run.report({ type: 'turn-ended', turn, ok: true, text: 'not restarted after all' });
    host.windows.close();
    return null;
  } catch (error) {
    return passOver('gate', error);
  }
}

async function checkNodeGates(
  rollout: Rollout,
  objective: Objective,
  host: Host,
  nodes: readonly ClusterNode[],
): Promise<Host> {
  const { cluster, inventory } = rollout.run;
  const { facts, node } = host;
  if (objective.goal === 'sync' && !awaitsRestart(facts)) {
    checkRestartCount(facts, restartKey(await rollout.notes(), objective.revision));
  }
  if (cluster && node) {
    checkSameBoot(node, facts);
    if (objective.goal === 'sync') checkNotTriedInVain(node, facts, objective.revision);
    checkAvailability(node, nodes, inventory.rollout.minAvailable);
    const found = await cluster.drainBlockers([node.name], inventory.rollout);
    const blockers = found.get(node.name) ?? [];
    rollout.tally.amend(host.host, { blockers });
    checkDrainable(blockers);
  }
  return host;
}

function newRecord({ run }: Rollout, objective: Objective, host: Host): TurnRecord {
  const stopped = host.plan.services.filter(({ state }) => state === 'not-running');
  return {
    host: host.host.name,
    goal: objective.goal,
    phase: 'draining',
    owner: run.identity,
    since: run.clock.date().toISOString(),
    revision: objective.revision,
    machine: host.facts.machine,
    ...endingBoot(host.facts, host.node),
    wasReady: host.node?.ready ?? true,
    services: host.facts.services.map(({ name }) => name),
    stoppedServices: stopped.map(({ name }) => name),
    cordoned: false,
    holdsAutoscaler: false,
  };
}

function otherMachine(computerName: string): WproxyError {
  return new WproxyError(
    'wrong-machine',
    `Another machine, ${computerName}, has begun to answer at its address`,
    'Give each host an address that leads to one machine only.',
  );
}
