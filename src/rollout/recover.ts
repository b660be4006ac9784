/** Finishing the turns that earlier runs left open. */
import pLimit from 'p-limit';
import { isAt } from '../fleet/holdings.js';
import type { Placed } from '../fleet/observe.js';
import type { ClusterNode } from '../kubernetes/types.js';
import { observeRequest } from '../plan/observe-request.js';
import { revisionNamed } from '../plan/revision.js';
import { warn } from '../results/events.js';
import { addHalt } from '../state/halts.js';
import { dropRemnant } from '../state/migrations.js';
import { updateState } from '../state/notes.js';
import {
  abandonHint,
  currentBoot,
  describeTurn,
  type OpenTurn,
  openTurns,
  type TurnRecord,
} from '../state/turn-record.js';
import { turnStore } from '../state/turn-store.js';
import { asWproxyError, WproxyError } from '../support/errors.js';
import { enforce, mostSevere, type Verdict } from '../support/verdicts.js';
import { withRetries } from '../windows/retries.js';
import type { WindowsHost } from '../windows/types.js';
import type { LockedRun, RolloutRun } from './context.js';
import { ChangedNodes } from './gates/changed-nodes.js';
import { budgetOf } from './gates/node.js';
import { runGates } from './gates/table.js';
import { announce, type Fleet, observe, type Plan } from './plan.js';
import { runTurn } from './turn/run-turn.js';
import type { TurnEnd } from './turn/summary.js';
import { hasLapsed, missingWorkloads, notBack } from './turn/workloads.js';

type Host = Placed<WindowsHost>;

/** Turns that end without a restart go first, and those that have yet to restart their node last. */
const ORDER: readonly TurnRecord['phase'][] = [
  'draining',
  'restarting',
  'stuck',
  'writing',
  'returning',
];

/**
 * Plans, finishes the open turns if there are any, and then plans again. Planning first means that every
 * host is reported even if a turn cannot be finished.
 */
export async function planAfterRecovery<P extends Plan<WindowsHost>>(
  run: RolloutRun,
  planFor: (fleet: Fleet<WindowsHost>) => P | Promise<P>,
): Promise<P & { readonly recovered: readonly TurnEnd[] }> {
  const first = announce(run, await planFor(await observe(run)));
  const recovered = await recoverOpenTurns(run, first.fleet);
  if (!recovered) return { ...first, recovered: [] };

  const plan = await planFor(await observe(run));
  const stuck = new Set(recovered.filter(isStuck).map(({ record }) => record.host));
  return announce(run, {
    ...plan,
    hosts: plan.hosts.filter(({ host }) => !stuck.has(host.name)),
    findings: new Map([...plan.findings].filter(([name]) => !stuck.has(name))),
    recovered,
  });
}

/** Null if there was nothing to do. Throws if a turn that stays open leaves no room for another. */
async function recoverOpenTurns(
  run: RolloutRun,
  { nodes, state, places }: Fleet<WindowsHost>,
): Promise<TurnEnd[] | null> {
  const seen = openTurns(nodes, state);
  const trial = places.find(({ host }) => host.name === state.remnants.trial?.host);
  if (seen.length === 0 && state.restarting.length === 0 && !trial) return null;

  // A host is expected to be down during its turn, so this is not yet a failure.
  const awaited = seen.flatMap((turn) => {
    const host = hostOf(turn, places)?.host;
    const outcome = { node: turn.node?.name ?? null, status: 'drift', error: undefined } as const;
    const isAway = host && turn.record.phase !== 'returning' && run.hosts.includes(host);
    return isAway ? [[host.name, outcome] as const] : [];
  });
  run.report({ type: 'hosts-checked', hosts: new Map(awaited) });
  if (
    seen.some(
      ({ record }) => record.goal === 'sync' && !['draining', 'returning'].includes(record.phase),
    )
  ) {
    await run.hooks?.check();
  }
  const open = [
    ...seen.map(describeTurn),
    ...(trial ? [`The removal of a CA from ${trial.host.name} was cut short`] : []),
  ];
  if (open.length > 0) await run.ask(`${open.join('. ')}. Finish it first?`);

  return run.withLock(async (locked) => {
    if (trial) await openTurnForTrial(locked, trial);
    const nodesNow = (await run.cluster?.windowsNodes()) ?? [];
    await haltForLostNodes(locked, nodesNow);
    return finishAll(locked, nodesNow, places);
  });
}

async function finishAll(
  run: LockedRun,
  nodes: readonly ClusterNode[],
  places: readonly Host[],
): Promise<TurnEnd[]> {
  const rank = ({ record }: OpenTurn): number => ORDER.indexOf(record.phase);
  const turns = openTurns(nodes, run.state()).toSorted((a, b) => rank(a) - rank(b));
  const budget = budgetOf(run.inventory.rollout.maxUnavailable, nodes);
  const changed = new ChangedNodes(run, places);
  const ends: TurnEnd[] = [];
  const foreign = await pLimit(budget).map(turns, async (turn, index) => {
    const host = hostOf(turn, places)?.host;
    if (!host) return closeForeignTurn(run, turn);
    const record = { ...turn.record, host: host.name };
    const place = { index: index + 1, total: turns.length };
    const restarted = ends.filter((end) => end.restarted).length;
    ends.push(
      await runTurn(run, {
        host,
        node: turn.node,
        record,
        admitted: null,
        place,
        restarted,
        changed,
      }),
    );
    return null;
  });
  const isFull = ends.filter(isStuck).length >= budget;
  const stops = ends.filter((end) => isFull || !isStuck(end)).map(({ stop }) => stop);
  enforce(mostSevere([...stops, ...foreign]));
  // Observing again would only replace the report of a host that was put back.
  if (ends.some(({ ending }) => ending === 'restored')) {
    await runGates('planned', { run, state: run.state(), nodes, restarted: 0 });
  }
  return ends;
}

/** Such a node has been given up on for now. It stays cordoned, and counts against the budget. */
function isStuck({ ending, record }: TurnEnd): boolean {
  return ending === 'stuck' && record.phase === 'stuck';
}

function hostOf({ record, node }: OpenTurn, places: readonly Host[]): Host | undefined {
  const where = { host: record.host, node: node?.name };
  return (
    places.find(({ facts }) => facts?.machine === record.machine) ??
    places.find((place) => place.node && isAt(where, place)) ??
    places.find((place) => isAt(where, place))
  );
}

/** Another inventory's turn can be closed only while its host is untouched, or once it is done. */
async function closeForeignTurn(run: LockedRun, turn: OpenTurn): Promise<Verdict> {
  const { phase, host } = turn.record;
  if (phase === 'returning' && run.command === 'sync' && !hasLapsed(turn, run.clock.date())) {
    const missing = await missingWorkloads(run.cluster, turn.record);
    if (missing.length > 0) return notBack(turn.node?.name ?? host, missing);
  }
  if (phase === 'draining' || phase === 'returning') {
    return turnStore(run, turn, run.held)
      .release(turn.record)
      .then(() => null, asWproxyError);
  }
  return new WproxyError(
    'unfinished-turn',
    `${describeTurn(turn)}, and that host is not in this inventory`,
    `Run wproxy with an inventory that has it. ${abandonHint(turn.node?.name ?? turn.record.host)}`,
  );
}

/** Whatever deleted one Node during its restart would delete the next one too. */
async function haltForLostNodes(run: LockedRun, nodes: readonly ClusterNode[]): Promise<void> {
  const listed = run.state().restarting;
  for (const { host, node, uid, revision: name, heldMachine } of listed) {
    if (nodes.some((each) => each.uid === uid)) continue;
    if (heldMachine) warn(run, ...(await run.machines.release(heldMachine)));
    const revision = revisionNamed(name, run.wanted?.revision);
    const cause = `The Node ${node} was deleted or replaced during its restart`;
    const { halt, isNew } = await addHalt(run.held, [revision], {
      host,
      node,
      cause,
      since: run.clock.date().toISOString(),
    });
    const subject = {
      host,
      node: { name: node, uid },
      goal: 'sync',
      revision: revision.name,
    } as const;
    if (isNew) run.report({ type: 'halted', subject, halt });
  }
  const open = new Set(openTurns(nodes, run.state()).map(({ node }) => node?.uid));
  if (listed.every(({ uid }) => open.has(uid))) return;
  await updateState(run.held, ({ restarting }) => ({
    restarting: restarting.filter(({ uid }) => open.has(uid)),
  }));
}

/** 41f1955 noted the canary of a CA's removal on the lock. It becomes an open turn like any other. */
async function openTurnForTrial(run: LockedRun, place: Host): Promise<void> {
  const { trial } = run.state().remnants;
  if (trial?.host !== place.host.name) return;
  const facts = await withRetries(run.clock, () =>
    place.host.windows.observe(observeRequest(run.inventory)),
  );
  await turnStore(run, place, run.held).open({
    host: trial.host,
    revision: trial.revision,
    goal: 'sync',
    phase: 'writing',
    inPlace: 'trust',
    owner: run.identity,
    since: facts.ledger?.change.at ?? '',
    machine: facts.machine,
    ...currentBoot(facts, place.node),
    services: facts.services.map(({ name }) => name),
    stoppedServices: [],
    wasReady: true,
    cordoned: false,
  });
  await dropRemnant(run.held, 'trial');
}
