/** The turns that need no restart, and so no drain. They all come before the first restart. */
import type { Assessed } from '../fleet/assess.js';
import { needsRestart, takesTrustAway } from '../plan/plan.js';
import { warn } from '../results/events.js';
import { count } from '../support/count.js';
import { enforce, mostSevere } from '../support/verdicts.js';
import type { WindowsHost } from '../windows/types.js';
import { admit, startOf } from './admission.js';
import type { LockedRun, Run } from './context.js';
import { haltGate, windowGate } from './gates/fleet.js';
import { runGates, type Scene } from './gates/table.js';
import type { Objective } from './objective.js';
import { runTurn } from './turn/run-turn.js';
import type { TurnEnd } from './turn/summary.js';

type Host = Assessed<WindowsHost>;

export function mayChangeInPlace(run: Run, host: Assessed): boolean {
  return hasInPlaceWork(host) && !(losesTrust(host) && windowGate(run, host.node));
}

/** The canaries go one by one, and the rest `--parallel` at a time. Returns how each turn ended. */
export async function changeInPlace(
  run: LockedRun,
  { objective, hosts }: { readonly objective: Objective; readonly hosts: readonly Host[] },
): Promise<TurnEnd[]> {
  // Hosts that lose a CA go first, so that the canaries test the riskiest change.
  const queue = hosts
    .filter(hasInPlaceWork)
    .toSorted((a, b) => Number(losesTrust(b)) - Number(losesTrust(a)));
  const total = queue.length;
  const scene = (): Promise<Scene> =>
    Promise.resolve({ run, state: run.state(), nodes: [], restarted: 0 });
  const ends: TurnEnd[] = [];
  const turnOf = async (queued: Host, index: number): Promise<void> => {
    const place = { index: index + 1, total };
    const candidate = { queued, objective, place, mayRestart: false, scene };
    // A host that is to restart gets only its shutdown script now, which needs no fresh look.
    const start = await (needsRestart(queued.plan)
      ? startOf(run, candidate, queued, 'script')
      : admit(run, candidate));
    if (start) ends.push(await runTurn(run, start));
  };

  for (let done = 0; done < total;) {
    run.report({ type: 'activity', text: 'Making changes that need no restart', done, total });
    await run.held.confirm();
    await runGates('next-host', await scene());
    const passed = ends.filter(({ outcome }) => !outcome.error).length;
    const batch = queue.slice(
      done,
      done + (passed < run.inventory.rollout.canary ? 1 : run.parallel),
    );
    // Every turn is waited for, even if another has thrown.
    const settled = await Promise.allSettled(
      batch.map((host, index) => turnOf(host, done + index)),
    );
    for (const each of settled) if (each.status === 'rejected') throw each.reason;
    if (ends.some(({ ending }) => ending === 'restored')) enforce(haltGate(run, run.state()));
    enforce(mostSevere(ends.map(({ stop }) => stop)));
    done += batch.length;
  }

  const written = ends.filter(({ outcome }) => outcome.status === 'changed').length;
  if (written > run.maxRestarts) {
    warn(
      run,
      `--max-restarts ${run.maxRestarts} limits restarts only. Changes that need no restart were written to ${count(written, 'host')}.`,
    );
  }
  return ends;
}

function hasInPlaceWork({ plan, script }: Assessed): boolean {
  return script !== null || (plan.changes.length > 0 && !needsRestart(plan));
}

function losesTrust({ plan }: Assessed): boolean {
  return !needsRestart(plan) && takesTrustAway(plan);
}
