/** Every gate, in the order in which they are asked. docs/rollout.md describes each. */
import { leftAlone } from '../../fleet/node-annotations.js';
import type { ClusterNode } from '../../kubernetes/types.js';
import { awaitsRestart } from '../../plan/plan.js';
import type { Place } from '../../state/marks.js';
import type { State } from '../../state/notes.js';
import { resumesIn } from '../../state/resumes.js';
import { abandonHint, openTurns } from '../../state/turn-record.js';
import type { WproxyError } from '../../support/errors.js';
import { Deferral, interrupted, type Verdict } from '../../support/verdicts.js';
import type { HostFacts } from '../../windows/types.js';
import type { RolloutRun } from '../context.js';
import { inventoryTag } from '../objective.js';
import { approvalGate } from './approval.js';
import * as fleet from './fleet.js';
import * as single from './node.js';
import * as waves from './waves.js';

export type Moment =
  /** There is a plan, and nothing has been asked or locked. */
  | 'planned'
  /** The same, if all of the plan needs a restart or the window. */
  | 'queued'
  /** The next host is about to be observed again. */
  | 'next-host'
  /** Other turns are running. A gate that is shut makes the host wait for one of them. */
  | 'beside-others'
  /** The host needs a restart. */
  | 'restart'
  /** The host is to lose a CA, with no restart. */
  | 'lose-trust'
  /** The last look before the cordon. */
  | 'cordon'
  /** Someone has uncordoned a Node during its turn. */
  | 'cordon-again'
  /** The node has suffered since its turn, and is to be put back. */
  | 'put-back';

/** What the gates judge. A gate passes where its part is absent. */
export interface Scene {
  readonly run: RolloutRun;
  readonly state: State;
  /** A Node whose turn has begun counts as cordoned. */
  readonly nodes: readonly ClusterNode[];
  /** How many other hosts this run has restarted, or is restarting. */
  readonly restarted: number;
  /** The host that is to go next. */
  readonly next?: Place & { readonly facts?: HostFacts };
  readonly wave?: waves.Wave;
  /** Looks again at the nodes that have the revision, and halts it if one has come to harm. */
  readonly lookAgain?: () => Promise<Verdict>;
  /** The disruption budgets that this run has waited for in vain. */
  readonly exhausted?: ReadonlySet<string>;
}

interface Gate {
  readonly at: readonly Moment[];
  /** Whether a shut gate ends the run, or only passes over the host. */
  readonly holds: 'run' | 'host';
  readonly ask: (scene: Scene) => Verdict | Promise<Verdict>;
}

const RESTARTS: readonly Moment[] = ['queued', 'restart', 'cordon-again'];
const TAKES_DOWN: readonly Moment[] = ['beside-others', 'restart', 'put-back'];

// prettier-ignore
const GATES: readonly Gate[] = [
  { holds: 'run',  ask: approved,          at: ['planned'] },
  { holds: 'run',  ask: notHalted,         at: ['planned', 'next-host', 'cordon'] },
  { holds: 'run',  ask: notStopped,        at: [...RESTARTS, 'next-host', 'put-back'] },
  { holds: 'run',  ask: changedNodesWell,  at: ['next-host'] },
  { holds: 'run',  ask: sourceUnchanged,   at: ['next-host'] },
  { holds: 'run',  ask: noForeignTurn,     at: ['restart', 'put-back'] },
  { holds: 'run',  ask: windowOpen,        at: RESTARTS },
  { holds: 'host', ask: windowOpen,        at: ['lose-trust'] },
  { holds: 'run',  ask: belowRestartLimit, at: [...RESTARTS, 'beside-others'] },
  { holds: 'run',  ask: operatorIdle,      at: RESTARTS },
  { holds: 'host', ask: notLeftAlone,      at: ['cordon-again'] },
  { holds: 'host', ask: noFight,           at: ['restart'] },
  { holds: 'host', ask: sameBoot,          at: ['restart', 'put-back'] },
  { holds: 'host', ask: notFailedBefore,   at: ['restart'] },
  { holds: 'host', ask: canariesPassed,    at: ['beside-others'] },
  { holds: 'host', ask: sameZone,          at: ['beside-others', 'restart'] },
  { holds: 'host', ask: enoughAvailable,   at: [...TAKES_DOWN, 'cordon-again'] },
  { holds: 'host', ask: withinBudget,      at: TAKES_DOWN },
  { holds: 'host', ask: drainable,         at: ['restart'] },
];

export interface ShutGate extends Pick<Gate, 'holds'> {
  readonly error: WproxyError;
}

/** The first gate that is shut at this moment, or null. */
export async function shutGate(moment: Moment, scene: Scene): Promise<ShutGate | null> {
  for (const { at, holds, ask } of GATES) {
    const error = at.includes(moment) ? await ask(scene) : null;
    if (error) return { holds, error };
  }
  return null;
}

/** Throws the error of the first gate that is shut. */
export async function runGates(moment: Moment, scene: Scene): Promise<void> {
  const shut = await shutGate(moment, scene);
  if (shut) throw shut.error;
}

function approved({ run }: Scene): Verdict {
  return run.command === 'sync' && run.wanted ? approvalGate(run, run.wanted.revision) : null;
}

function notHalted({ run, state }: Scene): Verdict {
  return fleet.haltGate(run, state);
}

function notStopped({ run }: Scene): Verdict {
  return run.stop.aborted ? interrupted() : null;
}

async function changedNodesWell({ lookAgain }: Scene): Promise<Verdict> {
  return (await lookAgain?.()) ?? null;
}

function sourceUnchanged({ run }: Scene): Promise<Verdict> {
  return fleet.sourceGate(run);
}

function noForeignTurn({ run, nodes, state }: Scene): Verdict {
  return fleet.openTurnGate(openTurns(nodes, state), run.identity);
}

function windowOpen({ run, next }: Scene): Verdict {
  return fleet.windowGate(run, next?.node);
}

function belowRestartLimit({ run, restarted }: Scene): Verdict {
  return fleet.limitGate(run, restarted);
}

function operatorIdle({ nodes }: Scene): Verdict {
  return fleet.operatorGate(nodes);
}

function notLeftAlone({ run, next }: Scene): Verdict {
  const bar = next && leftAlone(next.node, run.inventory.cluster);
  if (!bar) return null;
  return new Deferral(bar.code, `${next.host.name}: ${bar.message}`, abandonHint(next.host.name));
}

function noFight({ run, state, next }: Scene): Verdict {
  if (run.command !== 'sync' || !run.wanted || !next?.facts || awaitsRestart(next.facts)) {
    return null;
  }
  const key = resumesIn(state).restartKey(next, run.wanted.revision.hash);
  return (
    single.restartCountGate(next.facts, key) ??
    single.conflictGate(next.facts, key, inventoryTag(run.inventory))
  );
}

function sameBoot({ next }: Scene): Verdict {
  return next?.node && next.facts ? single.sameBootGate(next.node, next.facts) : null;
}

function notFailedBefore({ run, next }: Scene): Verdict {
  if (run.command !== 'sync' || !run.wanted || !next?.node || !next.facts) return null;
  return single.stillNotReadyGate(next.node, next.facts, run.wanted.revision.hash);
}

function canariesPassed({ run, next, wave }: Scene): Verdict {
  return wave ? waves.canaryGate(wave, next?.node ?? null, run.inventory.rollout.canary) : null;
}

function sameZone({ next, wave }: Scene): Verdict {
  return wave && next?.node ? waves.zoneGate(wave, next.node) : null;
}

function enoughAvailable({ run, next, nodes }: Scene): Verdict {
  return next?.node
    ? single.availabilityGate(next.node, nodes, run.inventory.rollout.minAvailable)
    : null;
}

function withinBudget({ run, next, nodes, wave }: Scene): Verdict {
  const { maxUnavailable } = run.inventory.rollout;
  return (
    (wave && waves.placeGate(wave, single.budgetOf(maxUnavailable, nodes))) ??
    (next?.node ? single.budgetGate(next.node, nodes, maxUnavailable, wave?.parked) : null)
  );
}

async function drainable({ run, next, exhausted }: Scene): Promise<Verdict> {
  if (!run.cluster || !next?.node) return null;
  const { host, node } = next;
  const found = await run.cluster.drainBlockers([node.name], run.inventory.rollout);
  const blockers = found.get(node.name) ?? [];
  run.report({ type: 'hosts-checked', hosts: new Map([[host.name, { blockers }]]) });
  return single.drainGate(blockers, exhausted);
}
