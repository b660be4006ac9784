/** A turn keeps its place in the budget until the pods that it evicted are ready again. */
import { AFTERMATH_MS } from '../../fleet/node-health.js';
import type { ClusterNode, ClusterReader, MovedWorkload } from '../../kubernetes/types.js';
import { isNamed } from '../../plan/revision.js';
import { failureOf } from '../../state/halts.js';
import { markOn } from '../../state/marks.js';
import { type OpenTurn, turnOn, type TurnRecord } from '../../state/turn-record.js';
import { someOf } from '../../support/count.js';
import { formatDuration } from '../../support/duration.js';
import { Deferral, interrupted } from '../../support/verdicts.js';
import type { LockedRun } from '../context.js';
import { type Finding, revisionOfTurn, type Turn } from './context.js';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

interface Missing extends MovedWorkload {
  readonly unready: readonly string[];
}

/** The workloads that the turn is to wait for. One that is broken already would never be back. */
export async function workloadsToAwait(
  run: LockedRun,
  node: ClusterNode,
): Promise<MovedWorkload[]> {
  if (!run.cluster || (await run.nodes()).length === 1) return [];
  const found = await run.cluster.workloadsOn(node.name);
  // Pods that another turn has evicted are only on their way.
  const moving = await movedByOthers(run, node);
  return found.flatMap(({ unready, ...workload }) => {
    const shared = moving.find(({ uid }) => uid === workload.uid);
    return shared ?? (unready.length === 0 ? workload : []);
  });
}

async function movedByOthers(run: LockedRun, own: ClusterNode | null): Promise<MovedWorkload[]> {
  const others = (await run.nodes()).filter(({ uid }) => uid !== own?.uid);
  return others.flatMap((other) => turnOn(other)?.workloads ?? []);
}

export async function missingWorkloads(
  cluster: ClusterReader | null,
  { workloads = [] }: Pick<TurnRecord, 'workloads'>,
): Promise<Missing[]> {
  const looks = workloads.map(async (workload) => {
    const { ready = null, unready = [] } = (await cluster?.podsOf(workload)) ?? {};
    const isAsReady = ready !== null && workload.ready !== null && ready >= workload.ready;
    return isAsReady || unready.length === 0 ? [] : { ...workload, unready };
  });
  return (await Promise.all(looks)).flat();
}

export async function awaitWorkloads(turn: Turn): Promise<Finding> {
  const { run, record, clock, inventory } = turn;
  const back: Finding = { outcome: { type: 'workloads-back' } };
  // A rollback, or other settings, may be what the workloads need.
  const isWanted =
    record.goal === run.command &&
    (turn.admitted ?? (run.wanted && isNamed(run.wanted.revision, record.revision)));
  if (!isWanted || (!turn.admitted && hasLapsed(turn, clock.date()))) return back;

  turn.begin('workloads');
  const deadline = clock.now() + inventory.rollout.drainTimeoutMs;
  let missing = await missingWorkloads(run.cluster, record);
  // The pods that later turns of a wave evict are theirs to wait for.
  const awaited = new Set(missing.flatMap(({ unready }) => unready));
  for (
    let pause = FIRST_PAUSE_MS;
    missing.length > 0;
    pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)
  ) {
    const { troubled = [], harmed = [] } = (await turn.changed?.look(run)) ?? {};
    // No further node is drained after a halt, and a harmed node needs this turn's place to be put back.
    if (
      harmed.length > 0 ||
      (record.goal === 'sync' && failureOf(run.state(), revisionOfTurn(turn)))
    ) {
      return back;
    }
    if (run.stop.aborted || (clock.now() >= deadline && troubled.length === 0)) {
      const waited = formatDuration(inventory.rollout.drainTimeoutMs);
      const error = run.stop.aborted
        ? interrupted()
        : notBack(record.host, missing, ` after ${waited}`);
      return { outcome: { type: 'workloads-late' }, error };
    }
    turn.report({ type: 'step-detail', detail: someOf(missing.flatMap(({ unready }) => unready)) });
    await clock.sleep(pause, turn.lock.lost);
    const still = await missingWorkloads(run.cluster, { workloads: missing });
    const shared = new Set((await movedByOthers(run, turn.node)).map(({ uid }) => uid));
    missing = still.filter(
      ({ uid, unready }) => !shared.has(uid) || unready.some((pod) => awaited.has(pod)),
    );
  }
  return back;
}

/** After an hour, a workload that is not back counts as broken, and holds nothing up any more. */
export function hasLapsed({ node, record }: OpenTurn, now: Date): boolean {
  const since = Math.max((node && markOn(node)?.changedAt) ?? 0, Date.parse(record.since));
  return now.getTime() - since >= AFTERMATH_MS;
}

export function notBack(host: string, missing: readonly Missing[], when = ''): Deferral {
  const names = missing.map(({ name, unready }) => `${name} (${someOf(unready)})`);
  return new Deferral(
    'workloads-not-back',
    `Workloads that were evicted from ${host} are not ready again${when}: ${someOf(names)}`,
    `Read the events of those pods. For an hour, each run waits for them first. To go on without them, run wproxy resume --abandon ${host}`,
  );
}
