/** The changes that need no restart, and so no drain. */
import { needsRestart, takesTrustAway } from '../../plan/plan.js';
import { count } from '../../support/count.js';
import type { WindowsHost } from '../../windows/types.js';
import type { Assessed } from '../../fleet/assess.js';
import { windowGate } from '../gates/fleet.js';
import type { Objective } from '../objective.js';
import type { Rollout } from '../rollout.js';
import { enforce, type Run, throwIfStopped, type Verdict } from '../context.js';
import { tryRemovingCa } from './ca-trial.js';
import { changeHost } from './change-host.js';

type Host = Assessed<WindowsHost>;

export function mayChangeInPlace(run: Run, host: Assessed): boolean {
  return hasInPlaceWork(host) && !(removesTrust(host) && windowGate(run, host.node));
}

/** Returns the hosts that still need a restart. */
export async function changeInPlace(
  rollout: Rollout,
  { objective, hosts }: { objective: Objective; hosts: readonly Host[] },
  mayGoOn: () => Promise<Verdict>,
): Promise<Host[]> {
  const { run, results } = rollout;
  // Hosts that lose a CA go first, so that the canaries test the riskiest change.
  const work = hosts
    .filter(hasInPlaceWork)
    .toSorted((a, b) => Number(removesTrust(b)) - Number(removesTrust(a)));
  const left = new Set(hosts.filter(({ plan }) => needsRestart(plan)));
  let [done, passed] = [0, 0];

  const change = async (host: Host, isCanary: boolean): Promise<void> => {
    rollout.emit({
      type: 'activity',
      text: 'Making changes that need no restart',
      done,
      total: work.length,
    });
    const shut = removesTrust(host) ? windowGate(run, host.node) : null;
    try {
      if (shut) results.fail(host.host, 'gate', shut);
      else if (isCanary && removesTrust(host) && objective.goal === 'sync') {
        await tryRemovingCa(rollout, objective, host);
      } else if (!(await changeOrFail(rollout, objective, host))) left.delete(host);
      if (!shut && results.of(host.host.name)?.status !== 'failed') passed += 1;
    } finally {
      host.host.windows.close();
      done += 1;
    }
  };

  for (let next = 0; next < work.length;) {
    throwIfStopped(run);
    enforce(await mayGoOn());
    const isCanary = passed < run.inventory.rollout.canary;
    const batch = work.slice(next, (next += isCanary ? 1 : run.parallel));
    await Promise.all(batch.map((host) => change(host, isCanary)));
  }

  const written = work.filter(({ host }) => results.of(host.name)?.status === 'changed');
  if (written.length > run.maxRestarts) {
    results.warn(
      `--max-restarts ${run.maxRestarts} limits restarts only. Changes that need no restart were written to ${count(written.length, 'host')}.`,
    );
  }
  return [...left];
}

async function changeOrFail(rollout: Rollout, objective: Objective, host: Host): Promise<boolean> {
  try {
    await changeHost(rollout, objective, host);
    return true;
  } catch (error) {
    rollout.results.fail(host.host, host.script ? 'shutdown-script' : 'write', error);
    return false;
  }
}

function hasInPlaceWork({ plan, script }: Assessed): boolean {
  return script !== null || (plan.changes.length > 0 && !needsRestart(plan));
}

function removesTrust({ plan }: Assessed): boolean {
  return !needsRestart(plan) && takesTrustAway(plan);
}
