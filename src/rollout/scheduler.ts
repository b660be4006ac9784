import type { WindowsHost } from '../windows/types.js';
import { admit } from './admission.js';
import type { Assessed } from './fleet/assess.js';
import { isAvailable } from './gates/node.js';
import type { Objective } from './objective.js';
import type { Rollout } from './rollout.js';
import { enforce, type Verdict } from './run.js';
import { takeTurn } from './take-turn.js';

export interface Queue {
  readonly objective: Objective;
  readonly hosts: readonly Assessed<WindowsHost>[];
  /** Names of the hosts whose turns an earlier run had begun. */
  readonly interrupted: readonly string[];
}

/** Gives each host its turn, one after the other. Throws what ends the run early. */
export async function restartNodes(
  rollout: Rollout,
  { objective, hosts, interrupted }: Queue,
  mayGoOn: () => Promise<Verdict>,
): Promise<void> {
  const rank = ({ host, node }: Assessed): number =>
    interrupted.includes(host.name) ? 0 : node && !isAvailable(node) ? 1 : 2;

  for (const [index, queued] of hosts.toSorted((a, b) => rank(a) - rank(b)).entries()) {
    enforce(await mayGoOn());
    const start = await admit(rollout, objective, queued, {
      index: index + 1,
      total: hosts.length,
    });
    if (start) enforce(await takeTurn(rollout, start));
  }
}
