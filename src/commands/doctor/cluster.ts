import { knownHalts } from '../../fleet/holdings.js';
import type { ClusterSettings } from '../../inventory/types.js';
import { identityOf } from '../../kubernetes/identity.js';
import type { ClusterNode, ClusterReader, LockState } from '../../kubernetes/types.js';
import type { Revision } from '../../plan/revision.js';
import type { Check } from '../../report/types.js';
import { appliesTo, describeHalt, haltError } from '../../results/halts.js';
import { stateIn } from '../../state/notes.js';
import { describeTurn, type OpenTurn, openTurns } from '../../state/turn-record.js';
import { fail, pass, warn } from './checks.js';

/** Throws unless the API server answers. */
export async function checkCluster(
  cluster: ClusterReader | null,
  settings: ClusterSettings | null,
): Promise<Check> {
  if (cluster === null) return pass('cluster', 'none, so hosts are restarted without a drain');
  const identity = await identityOf(cluster);
  const pin =
    settings?.expect === undefined ? 'which you can set as cluster.expect' : 'as expected';
  return pass('cluster', `${cluster.server} has the identity ${identity}, ${pin}`);
}

export function checkRolloutState(
  { holder, notes }: LockState,
  nodes: readonly ClusterNode[],
  desired: Revision | null,
): { checks: Check[]; halted: boolean } {
  const state = stateIn(notes);
  const halts = knownHalts({ places: [], nodes, state }, desired);
  const binding = halts.filter((halt) => appliesTo(halt, desired?.name ?? null));
  const checks = [
    ...halts.map((halt) =>
      binding.includes(halt)
        ? fail('rollout', haltError(halt))
        : pass('rollout', `other settings stay halted. ${describeHalt(halt)}`),
    ),
    ...openTurns(nodes, state).map(checkTurn),
  ];
  if (holder) {
    const message = `${holder.identity} has held the lock since ${holder.since}`;
    const hint = 'Let it finish. If it has died, the next sync takes the lock over.';
    checks.push(warn('rollout', { message, hint }));
  }
  if (checks.length === 0) checks.push(pass('rollout', 'no halt, open turn or running sync'));
  return { checks, halted: binding.length > 0 };
}

function checkTurn(turn: OpenTurn): Check {
  const { host, phase } = turn.record;
  const message = describeTurn(turn);
  if (phase !== 'stuck') return warn('rollout', { message, hint: 'The next sync finishes it.' });
  const hint = `Bring the host back and run wproxy sync, or run wproxy resume --abandon ${host}.`;
  return fail('rollout', { message, hint });
}
