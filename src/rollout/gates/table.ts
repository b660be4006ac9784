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
  | 'cordon-again';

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
}

interface Gate {
  readonly at: readonly Moment[];
  /** Whether a shut gate ends the run, or only passes over the host. */
  readonly holds: 'run' | 'host';
  readonly ask: (scene: Scene) => Verdict | Promise<Verdict>;
}

const RESTARTS: readonly Moment[] = ['queued', 'restart', 'cordon-again'];

// prettier-ignore
const GATES: readonly Gate[] = [
  { holds: 'run',  at: ['planned'],                               ask: approved },
  { holds: 'run',  at: ['planned', 'next-host', 'cordon'],        ask: notHalted },
  { holds: 'run',  at: [...RESTARTS, 'next-host'],                ask: notStopped },
  { holds: 'run',  at: ['next-host'],                             ask: sourceUnchanged },
  { holds: 'run',  at: ['restart'],                               ask: noForeignTurn },
  { holds: 'run',  at: RESTARTS,                                  ask: windowOpen },
  { holds: 'host', at: ['lose-trust'],                            ask: windowOpen },
  { holds: 'run',  at: [...RESTARTS, 'beside-others'],            ask: belowRestartLimit },
  { holds: 'run',  at: RESTARTS,                                  ask: operatorIdle },
  { holds: 'host', at: ['cordon-again'],                          ask: notLeftAlone },
  { holds: 'host', at: ['restart'],                               ask: noFight },
  { holds: 'host', at: ['restart'],                               ask: sameBoot },
  { holds: 'host', at: ['restart'],                               ask: notTriedInVain },
  { holds: 'host', at: ['beside-others'],                         ask: canariesPassed },
  { holds: 'host', at: ['beside-others', 'restart'],              ask: sameZone },
  { holds: 'host', at: ['beside-others', 'restart', 'cordon-again'], ask: enoughAvailable },
  { holds: 'host', at: ['beside-others', 'restart'],              ask: withinBudget },
  { holds: 'host', at: ['restart'],                               ask: drainable },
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
  if (run.command !== 'sync' || !run.wanted || !next?.facts || awaitsRestart(next.facts))
    return null;
  const key = resumesIn(state).restartKey(next, run.wanted.revision.hash);
  return (
    single.restartCountGate(next.facts, key) ??
    single.conflictGate(next.facts, key, inventoryTag(run.inventory))
  );
}

function sameBoot({ next }: Scene): Verdict {
  return next?.node && next.facts ? single.sameBootGate(next.node, next.facts) : null;
}

function notTriedInVain({ run, next }: Scene): Verdict {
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
    (next?.node ? single.budgetGate(next.node, nodes, maxUnavailable) : null)
  );
}

async function drainable({ run, next }: Scene): Promise<Verdict> {
  if (!run.cluster || !next?.node) return null;
  const { host, node } = next;
  const found = await run.cluster.drainBlockers([node.name], run.inventory.rollout);
  const blockers = found.get(node.name) ?? [];
  run.report({ type: 'hosts-checked', hosts: new Map([[host.name, { blockers }]]) });
  return single.drainGate(blockers);
}
