/** Keeps an inventory's standing problem: on the lock or, failing that, on this machine. */
import { resolve } from 'node:path';
import type { Lock } from '../kubernetes/types.js';
import { stateIn, updateState } from '../state/notes.js';
import {
  isSame,
  NOTHING_STANDS,
  type Owner,
  ownerOf,
  type Standing,
  standingOf,
  withStanding,
} from '../state/problems.js';
import { withDeadline } from '../support/clock.js';
import type { Context } from './context.js';
import { localLockOf, lockOf } from './locks.js';
import type { Workspace } from './workspace.js';

type Change = (standing: Standing) => Standing;

/** Longer than the API server queues a call. The news that the cluster is down waits this long. */
const DEADLINE = { ms: 20_000, expired: () => new Error('The lock did not answer') };
const THIS_MACHINE: Owner = { hosts: '', place: '' };

/** Never throws. There is no `workspace` if the inventory has a mistake. */
export async function changeStanding(
  context: Context,
  workspace: Workspace | null,
  change: Change,
): Promise<Standing> {
  const { memory } = context;
  await onThisMachine(context, (kept) => {
    if (kept !== NOTHING_STANDS) memory.unrecorded ??= kept;
    return kept;
  });
  const wasUnrecorded = memory.unrecorded !== undefined;
  const recorded = workspace && (await onTheLock(workspace, change).catch(() => null));
  const standing = recorded ?? change(memory.unrecorded ?? { ...memory.recorded, undelivered: [] });
  memory.unrecorded = recorded || isSame(standing, NOTHING_STANDS) ? undefined : standing;
  if (wasUnrecorded || memory.unrecorded) {
    await onThisMachine(context, () => memory.unrecorded ?? NOTHING_STANDS);
  }
  return standing;
}

function onTheLock(workspace: Workspace, change: Change): Promise<Standing> {
  const { clock, memory } = workspace.context;
  return withDeadline(clock, DEADLINE, async (signal) => {
    const lock = await lockOf(workspace);
    return (memory.recorded = await apply(lock, ownerOf(workspace.inventory), (stored) => {
      signal.throwIfAborted();
      const { unrecorded: newer } = memory;
      memory.recorded = stored;
      const undelivered = [...stored.undelivered, ...(newer?.undelivered ?? [])];
      return change({ ...(newer ?? stored), undelivered });
    }));
  });
}

/** Only the webhook needs this copy. A pod has no folder for it, and `watch` has its memory. */
async function onThisMachine(context: Context, change: Change): Promise<void> {
  if (!context.memory.contact?.webhook) return;
  await localLockOf(context, resolve(context.flags.inventory), 'unrecorded')
    .then((lock) => apply(lock, THIS_MACHINE, change))
    .catch(() => undefined);
}

/** Writes only what has changed, so that a run which finds all well writes nothing. */
async function apply(lock: Lock, owner: Owner, change: Change): Promise<Standing> {
  const stored = standingOf(stateIn((await lock.read()).notes).problems, owner);
  let next = change(stored);
  if (isSame(next, stored)) return next;
  await updateState(lock, ({ problems }) => {
    next = change(standingOf(problems, owner));
    return { problems: withStanding(problems, owner, next) };
  });
  return next;
}
