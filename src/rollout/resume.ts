import type { HeldLock } from '../kubernetes/types.js';
import { WproxyError } from '../support/errors.js';
import { haltsIn, markResumed, storeHalts } from './state/halts.js';
import { takeLock } from './state/locking.js';
import type { ResumeResult } from './results.js';
import type { LockingRun } from './run.js';
import { siteOf } from './turn/site.js';
import { type OpenTurn, openTurns, summariseTurn } from './state/turn-record.js';

/** Lifts every halt. `abandon` names a host or Node whose open turn is to be given up. */
export async function resume(run: LockingRun, abandon?: string): Promise<ResumeResult> {
  const lock = await takeLock(run);
  try {
    const lifted = haltsIn(lock.notes());
    const abandoned = abandon === undefined ? [] : [await abandonTurn(run, lock, abandon)];
    await markResumed(lock, run.clock.date());
    await storeHalts(lock, []);
    return {
      command: 'resume',
      result: lifted.length + abandoned.length > 0 ? 'changed' : 'in-sync',
      warnings: [],
      lifted,
      abandoned: abandoned.map(summariseTurn),
    };
  } finally {
    await lock.release();
  }
}

async function abandonTurn(
  { cluster }: LockingRun,
  lock: HeldLock,
  name: string,
): Promise<OpenTurn> {
  const turns = openTurns((await cluster?.windowsNodes()) ?? [], lock.notes());
  const turn = turns.find(({ record, node }) => [record.host, node?.name].includes(name));
  if (!turn) {
    throw new WproxyError('no-such-turn', `${name} has no open turn`, 'wproxy status lists them.');
  }
  const { record, node } = turn;
  const site = siteOf(cluster, node, lock);
  // Nothing says that the node is fit for work, so the cordon stays, as the admin's own.
  await site.save(record.owner, { ...record, cordoned: false });
  await site.release(record.owner);
  return turn;
}
