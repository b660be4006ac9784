import type { Notes } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { count } from '../../support/count.js';
import type { WindowsHost } from '../../windows/types.js';
import { type Assessed, willRestart } from '../../fleet/assess.js';
import { fleetGates, windowGate } from '../gates/fleet.js';
import { isExempt } from '../gates/window.js';
import type { Objective } from '../objective.js';
import type { FleetResult } from '../../results/types.js';
import { Rollout } from '../rollout.js';
import { enforce, type Run, type Verdict } from '../context.js';
import { restartNodes } from '../scheduler.js';
import { mendMirror } from '../../state/halts.js';
import { changeInPlace, mayChangeInPlace } from './change-in-place.js';
import { undoUnprovenTrial } from './ca-trial.js';
import { observeFleet, type ObservedFleet } from '../../fleet/observe.js';
import { preflight } from './preflight.js';
import { finishOpenTurns } from '../recover.js';
import { warnOfRestarts } from './restart-warnings.js';

export interface Plan {
  readonly objective: Objective;
  /** The hosts that need a change. */
  readonly hosts: readonly Assessed<WindowsHost>[];
}

/** The parts in which `sync` and `rollback` differ. */
export interface Mission {
  /** Plans each host, and adds the plans to the result. */
  plan(fleet: ObservedFleet<WindowsHost>, notes: Notes): Plan;
  /** Asked once there is a plan, and again before each host. */
  haltGate(notes: Notes): Verdict;
  /** Asked before each host. */
  sourceGate?(): Promise<Verdict>;
  /** Under the lock, before the first change. */
  begin?(): Promise<void>;
  /** After the last change. */
  end?(): Promise<void>;
}

/** The phases of a `sync` and of a `rollback`, in their order. */
export function rollOut(
  command: 'sync' | 'rollback',
  run: Run,
  desired: Desired | null,
  missionOf: (rollout: Rollout, notesAtStart: Notes) => Mission,
): Promise<FleetResult> {
  return Rollout.conduct(command, run, desired, async (rollout, notesAtStart) => {
    const mission = missionOf(rollout, notesAtStart);
    const shown = await prepare(rollout, mission, null);
    // A rollback halts sync even when it finds nothing to put back.
    if (command === 'sync' && shown.hosts.length === 0) return;
    await rollout.confirm(question(command, shown, rollout));
    await mendMirror(await rollout.lock());
    // Another run may have reached more hosts meanwhile. A sync leaves those to its next run.
    const plan = command === 'rollback' ? await prepare(rollout, mission, shown) : shown;
    await mission.begin?.();
    rollout.track(command, plan.objective.revision);
    if (run.ignoreWindow && windowGate({ ...run, ignoreWindow: false })) {
      rollout.results.warn(
        'This run went ahead outside the maintenance window, with --ignore-window.',
      );
    }

    // Storing the progress also renews the lock, which brings in any halt that has arrived.
    const halted = async (): Promise<Verdict> => {
      await rollout.noteProgress();
      return mission.haltGate(await rollout.notes());
    };
    const mayGoOn = async (): Promise<Verdict> =>
      (await halted()) ?? (await mission.sourceGate?.()) ?? null;
    const restarting = await changeInPlace(rollout, plan, mayGoOn);
    await restartNodes(rollout, { ...plan, hosts: restarting }, { mayGoOn, halted });
    await mission.end?.();
  });
}

interface Prepared extends Plan {
  /** Names of the hosts whose turns an earlier run had left open. */
  readonly interrupted: readonly string[];
}

/** Observe, recover, plan, preflight. Of these, only recovery changes anything. */
async function prepare(
  rollout: Rollout,
  mission: Mission,
  earlier: Prepared | null,
): Promise<Prepared> {
  const { run, results } = rollout;
  const observeAndPlan = async (): Promise<
    Plan & { fleet: ObservedFleet<WindowsHost>; notes: Notes }
  > => {
    const fleet = await observeFleet(run, results);
    const notes = await rollout.notes();
    rollout.saw(fleet.hosts);
    return { ...mission.plan(fleet, notes), fleet, notes };
  };
  // Planning first means that every host is reported even if an open turn cannot be finished.
  const first = await observeAndPlan();
  const tookBack = await undoUnprovenTrial(rollout, first.fleet, first.notes);
  const recovery = await finishOpenTurns(rollout, first.fleet.nodes, first.notes);
  const { objective, fleet, notes, ...planned } =
    recovery || tookBack ? await observeAndPlan() : first;
  const { nodes } = fleet;
  for (const host of recovery?.stuck.values() ?? []) results.amend(host, host);
  const hosts = planned.hosts.filter(({ host }) => !recovery?.stuck.has(host.name));
  enforce(mission.haltGate(notes));

  const forward = objective.goal === 'sync';
  if (forward) rollout.track('sync', objective.revision);
  await warnOfRestarts(run, { hosts, nodes, notes }, forward ? rollout.desired : null, results);
  // Cron runs outside the window end here, with no write and no lock.
  if (forward && hosts.length > 0 && !hosts.some((host) => mayChangeInPlace(run, host))) {
    const next = hosts.find(({ node }) => isExempt(run.inventory.rollout.window, node))?.node;
    enforce(fleetGates(run, { nodes, turns: [], restarted: results.restarted, next }));
  }
  if (forward && hosts.some(willRestart)) await run.hooks?.check();
  const tested = new Set(earlier?.hosts.map(({ host }) => host));
  const untested = hosts.filter(({ host }) => !tested.has(host));
  const unanswered = await preflight(run, untested, rollout.desired, results, objective.goal);
  return {
    objective,
    hosts: hosts.filter(({ host }) => !unanswered.has(host)),
    interrupted: [...(earlier?.interrupted ?? []), ...(recovery?.interrupted ?? [])],
  };
}

function question(
  command: 'sync' | 'rollback',
  { hosts }: Plan,
  { run, results }: Rollout,
): string {
  const { maxRestarts } = run;
  const atOnce = results.forecast?.atOnce ?? 1;
  if (hosts.length === 0) return 'No host will be rolled back. Halt sync anyway?';
  const restarts = hosts.filter(willRestart).length;
  const action = `${command === 'sync' ? 'Change' : 'Roll back'} ${count(hosts.length, 'host')}`;
  if (restarts === 0) return `${action}, with no restart?`;
  if (restarts > maxRestarts) return `${action}, restarting at most ${maxRestarts} in this run?`;
  return `${action} and restart ${restarts}${atOnce > 1 ? `, up to ${atOnce} at a time` : restarts > 1 ? ', one at a time' : ''}?`;
}
