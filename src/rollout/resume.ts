import type { HeldLock } from '../kubernetes/types.js';
import { WproxyError } from '../support/errors.js';
import type { Halt, ResumeResult } from './results.js';
import type { LockingRun } from './run.js';
import { haltsIn, markResumed, storeHalts } from './state/halts.js';
import { takeLock } from './state/locking.js';
import { openTurns, summariseTurn } from './state/turn-record.js';
import { siteOf } from './turn/site.js';

const NOTHING = { command: 'resume', warnings: [], lifted: [], abandoned: [] } as const;

/** Lifts the halts that `isOurs` picks. The others belong to inventories that share the cluster. */
export function resume(run: LockingRun, isOurs: (halt: Halt) => boolean): Promise<ResumeResult> {
  return underLock(run, async (lock) => {
    const halts = haltsIn(lock.notes());
    const lifted = halts.filter(isOurs);
    const kept = halts.filter((halt) => !isOurs(halt));
    await markResumed(lock, run.clock.date());
    await storeHalts(lock, kept);
    return {
      ...NOTHING,
      result: lifted.length > 0 ? 'changed' : 'in-sync',
      warnings: kept.map(
        ({ host }) => `The halt at ${host} is not this inventory's. wproxy resume --all lifts it.`,
      ),
      lifted,
    };
  });
}

/** Gives up the open turn of a host or Node. Halts stay: its settings may be what broke it. */
export function abandon(run: LockingRun, name: string): Promise<ResumeResult> {
  return underLock(run, async (lock) => {
    const turns = openTurns((await run.cluster?.windowsNodes()) ?? [], lock.notes());
    const turn = turns.find(({ record, node }) => [record.host, node?.name].includes(name));
    if (!turn) {
      throw new WproxyError(
        'no-such-turn',
        `${name} has no open turn`,
        'wproxy status lists them.',
      );
    }
    const { record, node } = turn;
    const site = siteOf(run.cluster, node, lock);
    // Nothing says that the node is fit for work, so the cordon stays, as the admin's own.
    await site.save(record.owner, { ...record, cordoned: false });
    await site.release(record.owner);
    const halted = haltsIn(lock.notes()).length > 0;
    return {
      ...NOTHING,
      result: 'changed',
      warnings: halted ? ['The rollout stays halted until wproxy resume, or new settings.'] : [],
      abandoned: [summariseTurn(turn)],
    };
  });
}

async function underLock<T>(run: LockingRun, work: (lock: HeldLock) => Promise<T>): Promise<T> {
  const lock = await takeLock(run);
  try {
    return await work(lock);
  } finally {
    await lock.release();
  }
}
