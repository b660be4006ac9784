import type { ClusterNode, HeldLock } from '../../kubernetes/types.js';
import { WproxyError } from '../../support/errors.js';
import { NodeMatcher } from '../../fleet/match.js';
import { recordCommand } from '../../history/summary.js';
import { NodeEvents } from '../../notify/node-events.js';
import type { Halt, HostSummary, ResumeResult } from '../../results/types.js';
import type { LockingRun } from '../../rollout/context.js';
import { haltsIn, liftHalts } from '../../state/halts.js';
import { takeLock } from '../../state/locking.js';
import { restartsIn } from '../../state/restarting.js';
import { markResumed } from '../../state/resumes.js';
import { openTurns, summariseTurn } from '../../state/turn-record.js';
import { turnStore } from '../../state/turn-store.js';

const NOTHING = { command: 'resume', warnings: [], lifted: [], abandoned: [] } as const;

/**
 * Lifts the halts that arose at these hosts, or at a host that is no longer a Node. The others belong
 * to inventories that share the cluster, and only `all` lifts them.
 */
export function resume(
  run: LockingRun,
  hosts: readonly HostSummary[] | 'all',
): Promise<ResumeResult> {
  return underLock(run, async (lock) => {
    const picks =
      hosts === 'all' ? () => true : ownedBy(hosts, (await run.cluster?.windowsNodes()) ?? []);
    await markResumed(
      lock,
      hosts === 'all' ? hosts : hosts.map(({ name }) => name),
      run.clock.date(),
    );
    const { lifted, kept } = await liftHalts(lock, picks);
    const detail = `Lifted: ${lifted.map(({ cause }) => cause).join('; ')}`;
    const unrecorded =
      lifted.length > 0 ? await recordCommand(run, 'resume', { detail }, lock) : [];
    return {
      ...NOTHING,
      result: lifted.length > 0 ? 'changed' : 'in-sync',
      warnings: kept
        .map(
          ({ host }) =>
            `The halt at ${host} stays, because that host is not in this inventory. wproxy resume --all lifts it.`,
        )
        .concat(unrecorded),
      lifted,
    };
  });
}

/**
 * Abandons the open turn of a host or Node. Halts stay, because the settings may have broken it.
 */
export function abandon(run: LockingRun, name: string): Promise<ResumeResult> {
  return underLock(run, async (lock) => {
    const turns = openTurns((await run.cluster?.windowsNodes()) ?? [], lock.notes());
    const turn = turns.find(({ record, node }) => [record.host, node?.name].includes(name));
    if (!turn) {
      throw new WproxyError(
        'no-such-turn',
        `${name} has no open turn`,
        'wproxy status lists the open turns.',
      );
    }
    const restarting = restartsIn(lock.notes()) ?? [];
    const open = new Set([
      ...turns.flatMap(({ node }) => node?.name ?? []),
      ...restarting.map(({ node }) => node),
    ]);
    // The node is not verified, so it stays cordoned until the admin uncordons it.
    await turnStore(run.cluster, turn.node, lock, open).release(turn.record.owner, {
      keepCordon: true,
    });
    const { host, goal, revision } = turn.record;
    const events = new NodeEvents(run);
    events.hear({ type: 'turn-abandoned', subject: { host, node: turn.node, goal, revision } });
    const detail = `Abandoned the turn of ${host}`;
    const warnings = await recordCommand(run, 'resume', { detail, revision }, lock);
    warnings.push(...(await events.finish()));
    if (haltsIn(lock.notes()).length > 0) {
      warnings.push('The halted settings stay halted until you run wproxy resume.');
    }
    return { ...NOTHING, result: 'changed', warnings, abandoned: [summariseTurn(turn)] };
  });
}

function ownedBy(
  hosts: readonly HostSummary[],
  nodes: readonly ClusterNode[],
): (halt: Halt) => boolean {
  const matcher = new NodeMatcher(nodes);
  const ourNodes = new Set(hosts.map((host) => matcher.guess(host)));
  return (halt) => {
    if (hosts.some(({ name }) => name === halt.host)) return true;
    const node = matcher.guess({
      name: halt.host,
      address: halt.node ?? halt.host,
      node: halt.node ?? null,
    });
    return node === null || ourNodes.has(node);
  };
}

async function underLock<T>(run: LockingRun, work: (lock: HeldLock) => Promise<T>): Promise<T> {
  const lock = await takeLock(run);
  try {
    return await work(lock);
  } finally {
    await lock.release();
  }
}
