import type { ClusterNode } from '../kubernetes/types.js';
import type { Desired } from '../plan/desired.js';
import { count } from '../support/count.js';
import type { WindowsHost } from '../windows/types.js';
import { asQueued, type Assessed, willRestart } from './fleet/assess.js';
import { type Observed, observeFleet } from './fleet/observe.js';
import type { Rollout } from './rollout.js';
import { finishOpenTurns } from './turn/recovery.js';

export interface Survey {
  readonly hosts: readonly Assessed<WindowsHost>[];
  readonly nodes: readonly ClusterNode[];
  /** Names of the hosts whose turns an earlier run had left open. */
  readonly interrupted: readonly string[];
}

/** The state of the fleet once no turn is open. */
export async function survey(
  rollout: Rollout,
  desired: Desired | null,
  assessAll: (hosts: readonly Observed<WindowsHost>[]) => Assessed<WindowsHost>[],
): Promise<Survey> {
  const look = async (): Promise<Omit<Survey, 'interrupted'>> => {
    const { hosts: observed, nodes } = await observeFleet(rollout.run, rollout.tally);
    const hosts = assessAll(observed);
    for (const host of hosts) rollout.tally.observed(host.host, asQueued(host));
    return { hosts, nodes };
  };
  // Looking first means that every host is reported even when a turn cannot be finished.
  const first = await look();
  const interrupted = await finishOpenTurns(rollout, first.nodes, desired);
  return { ...(interrupted.length > 0 ? await look() : first), interrupted };
}

export function question(verb: string, hosts: readonly Assessed[], maxRestarts: number): string {
  const restarts = hosts.filter(willRestart).length;
  const action = `${verb} ${count(hosts.length, 'host')}`;
  if (restarts === 0) return `${action}, with no restart?`;
  if (restarts > maxRestarts) return `${action}, restarting at most ${maxRestarts} in this run?`;
  return `${action} and restart ${restarts}${restarts > 1 ? ', one at a time' : ''}?`;
}
