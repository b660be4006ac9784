import { isAt } from '../../fleet/holdings.js';
import { WproxyError } from '../../support/errors.js';
import { NodeMatcher } from '../../fleet/match.js';
import { recordCommand } from '../../history/summary.js';
import { NodeEvents } from '../../notify/node-events.js';
import type { Halt, HostSummary, ResumeResult } from '../../results/types.js';
import type { LockingRun } from '../../rollout/context.js';
import { haltsIn, liftHalts } from '../../state/halts.js';
import { withLock } from '../../state/locking.js';
import type { Place } from '../../state/marks.js';
import { stateIn } from '../../state/notes.js';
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
  return withLock(run, async (lock) => {
    const nodes = hosts === 'all' ? [] : ((await run.cluster?.windowsNodes()) ?? []);
    const matcher = new NodeMatcher(nodes);
    const places =
      hosts === 'all' ? hosts : hosts.map((host) => ({ host, node: matcher.guess(host) }));
    const picks = places === 'all' ? () => true : haltsOf(places, matcher);
    await markResumed(lock, places, run.clock.date());
    const { lifted, kept } = await liftHalts(lock, picks);
    const detail = `Lifted: ${lifted.map(({ cause }) => cause).join('; ')}`;
    const unrecorded =
      lifted.length > 0 ? await recordCommand(run, 'resume', { detail }, lock) : [];
    return {
      ...NOTHING,
      result: lifted.length > 0 ? 'changed' : 'in-sync',
      warnings: kept
        .map(
          ({ host, node = host }) =>
            `The halt at ${node} stays, because that host is not in this inventory. wproxy resume --all lifts it.`,
        )
        .concat(unrecorded),
      lifted,
    };
  });
}

/** Picks the halts that arose at one of these hosts, or at a host that is no longer a Node. */
function haltsOf(places: readonly Place[], matcher: NodeMatcher): (halt: Halt) => boolean {
  return (halt) => {
    if (places.some((place) => isAt(halt, place))) return true;
    const { host, node = null } = halt;
    const found = matcher.guess({ name: node ?? host, address: node ?? host, node });
    return found === null || places.some((place) => place.node === found);
  };
}

/**
 * Abandons the open turn of a host or Node. Halts stay, because the settings may have broken it.
 */
export function abandon(
  run: LockingRun,
  name: string,
  hosts: readonly HostSummary[] = [],
): Promise<ResumeResult> {
  return withLock(run, async (lock) => {
    const nodes = (await run.cluster?.windowsNodes()) ?? [];
    const turns = openTurns(nodes, stateIn(lock.notes()));
    // Another inventory may give this name to another Node.
    const listed = hosts.find((host) => host.name === name);
    const own = listed && new NodeMatcher(nodes).guess(listed);
    const turn =
      turns.find(({ node }) => node?.name === name) ??
      turns.find(({ record, node }) => record.host === name && (!own || own.name === node?.name));
    if (!turn) {
      throw new WproxyError(
        'no-such-turn',
        `${name} has no open turn`,
        'wproxy status lists the open turns.',
      );
    }
    // The node is not verified, so it stays cordoned until the admin uncordons it.
    await turnStore(run, turn, lock).release(turn.record, {
      keepCordon: true,
    });
    const { host, goal, revision } = turn.record;
    const events = new NodeEvents(run);
    events.hear({ type: 'turn-abandoned', subject: { host, node: turn.node, goal, revision } });
    const detail = `Abandoned the turn of ${host}`;
    const warnings = await recordCommand(run, 'resume', { detail, revision }, lock);
    warnings.push(...(await events.finish()));
    if (haltsIn(stateIn(lock.notes())).length > 0) {
      warnings.push('The halted settings stay halted until you run wproxy resume.');
    }
    return { ...NOTHING, result: 'changed', warnings, abandoned: [summariseTurn(turn)] };
  });
}
