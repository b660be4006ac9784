import { internalAddresses } from '../kubernetes/nodes.js';
import type { ClusterNode, DaemonPod } from '../kubernetes/types.js';
import { awaitsRestart } from '../plan/plan.js';
import { abortable } from '../support/abortable.js';
import { messageOf } from '../support/errors.js';
import type { WindowsHost } from '../windows/types.js';
import { asQueued, assess, type Assessed, hasWork, willRestart } from '../fleet/assess.js';
import { fleetGates } from './gates/fleet.js';
import { beforeNodeGate, type Hooks } from './gates/hooks.js';
import * as gates from './gates/node.js';
import { inventoryTag, type Objective } from './objective.js';
import { changeHost } from './phases/change-host.js';
import type { Step } from '../results/types.js';
import type { Rollout } from './rollout.js';
import { enforce, throwIfStopped, type Verdict } from './context.js';
import { withRetries } from './retries.js';
import { progressOf } from '../state/progress.js';
import { restartKey } from '../state/resumes.js';
import { latestRollout } from '../state/rollouts.js';
import { currentBoot, openTurns, type TurnRecord } from '../state/turn-record.js';
import { sameNode } from '../state/turn-store.js';
import type { TurnStart } from './take-turn.js';
import { baselineOf, brokenBefore } from './turn/health.js';
import { pullsBefore, requestBeforeTurn } from './turn/pulls.js';

type Host = Assessed<WindowsHost>;

/**
 * Observes the host and the cluster again, and checks the gates. Returns null if this host is
 * skipped. Throws if the run must start no further turn.
 */
export async function admit(
  rollout: Rollout,
  objective: Objective,
  queued: Host,
  place: TurnStart['place'],
): Promise<TurnStart | null> {
  const { run, results } = rollout;
  const { host, node: known } = queued;
  const turn = { ...place, host: host.name, restoring: false };
  const noTurn = (ok: boolean, text: string): null => {
    rollout.emit({ type: 'turn-ended', turn, ok, text });
    host.windows.close();
    return null;
  };
  const passOver = (step: Step, error: unknown): null => {
    throwIfStopped(run);
    results.fail(host, step, error);
    return noTurn(false, `skipped: ${messageOf(error)}`);
  };

  rollout.emit({ type: 'step', turn, step: 'observe' });
  const request = await requestBeforeTurn(run, known);
  const looking = withRetries(run.clock, () => host.windows.observe(request, run.stop));
  const facts = await abortable(looking, run.stop).catch((error: unknown) =>
    passOver('observe', error),
  );
  if (!facts) return null;

  rollout.emit({ type: 'step', turn, step: 'gate' });
  const found = known && (await run.cluster?.node(known.name));
  const nodes = await rollout.nodes();
  const turns = openTurns(nodes, await rollout.notes()).filter(
    ({ record }) => record.owner !== run.identity,
  );
  enforce(fleetGates(run, { nodes, turns, restarted: results.restarted, next: found }));
  let record: TurnRecord;
  let node: ClusterNode | null;
  try {
    enforce(gates.sameMachineGate(facts, queued.facts));
    node = known && sameNode(known, found);
    const now = assess({ host, facts, node }, objective.targetFor(facts), run.inventory);
    if (!willRestart(now)) {
      if (hasWork(now)) await changeHost(rollout, objective, now);
      else results.observed(host, asQueued(now));
      return noTurn(true, 'not restarted: the host or its Node has changed since the plan');
    }
    enforce(await nodeGates(rollout, objective, now, nodes));
    const pods = (node && (await run.cluster?.daemonPods(node.name))) ?? [];
    results.warn(
      ...brokenBefore(node, pods).map((what) => `${host.name}: before its turn, ${what}.`),
    );
    record = {
      ...newRecord(rollout, objective, now, pods),
      provenElsewhere: await isProven(rollout, nodes),
    };
  } catch (error) {
    return passOver('gate', error);
  }

  // Normally a rollout is recorded at its first write, replacing the previous one. The very first
  // rollout is recorded now, so that `wproxy rollback` can halt it during its first drain.
  if (objective.goal === 'sync' && !latestRollout(await rollout.notes(), rollout.marks)) {
    await rollout.noteRollout(objective.revision);
  }
  return { host, node, record, facts, place };
}

/** Throws if the `beforeNode` hook objects to a host that the other gates have admitted. */
export async function askHook(rollout: Rollout, hooks: Hooks, start: TurnStart): Promise<void> {
  const { host, node, record, place } = start;
  const turn = { ...place, host: host.name, restoring: false };
  rollout.emit({ type: 'step-detail', turn, detail: 'running the beforeNode hook' });
  // The connection might not outlive a slow hook.
  host.windows.close();
  const signals = { stop: rollout.run.stop, lost: (await rollout.lock()).lost };
  enforce(await beforeNodeGate(hooks, { ...record, node: node?.name ?? null }, signals));
}

async function nodeGates(
  rollout: Rollout,
  { goal, revision }: Objective,
  { host, facts, node }: Host,
  nodes: readonly ClusterNode[],
): Promise<Verdict> {
  const { cluster, inventory } = rollout.run;
  if (goal === 'sync' && !awaitsRestart(facts)) {
    const key = restartKey(await rollout.notes(), host.name, revision);
    const fight =
      gates.restartCountGate(facts, key) ?? gates.conflictGate(facts, key, inventoryTag(inventory));
    if (fight) return fight;
  }
  if (!cluster || !node) return null;
  const verdict =
    gates.sameBootGate(node, facts) ??
    (goal === 'sync' ? gates.triedInVainGate(node, facts, revision) : null) ??
    gates.availabilityGate(node, nodes, inventory.rollout.minAvailable) ??
    gates.budgetGate(node, nodes, inventory.rollout.maxUnavailable);
  if (verdict) return verdict;
  const blockers =
    (await cluster.drainBlockers([node.name], inventory.rollout)).get(node.name) ?? [];
  rollout.results.amend(host, { blockers });
  return gates.drainGate(blockers);
}

/** Whether some host holds the revision that is being rolled out, and its Node is Ready. */
async function isProven(rollout: Rollout, nodes: readonly ClusterNode[]): Promise<boolean> {
  const ready = new Set(nodes.filter((node) => node.ready).map(({ name }) => name));
  const done = progressOf(await rollout.notes(), rollout.marks.hosts)?.done ?? [];
  return done.some((host) => ready.has(rollout.results.of(host)?.node ?? host));
}

function newRecord(
  { run }: Rollout,
  { goal, revision }: Objective,
  { host, facts, node, plan }: Host,
  pods: readonly DaemonPod[],
): TurnRecord {
  const stopped = plan.services.filter(({ state }) => state === 'not-running');
  return {
    host: host.name,
    goal,
    phase: 'draining',
    owner: run.identity,
    since: run.clock.date().toISOString(),
    revision,
    machine: facts.machine,
    ...currentBoot(facts, node),
    ...baselineOf(node, pods),
    ...pullsBefore(facts),
    services: facts.services.map(({ name }) => name),
    stoppedServices: stopped.map(({ name }) => name),
    cordoned: false,
    holdsAutoscaler: false,
    ...(node && internalAddresses(node).includes(host.address) && { address: host.address }),
  };
}
