/** The state machine of a node's turn. docs/rollout.md lists its phases. */
import type { TurnRecord } from '../../state/turn-record.js';

export type Action =
  | 'open'
  | 'drain'
  | 'write'
  | 'restart'
  | 'verify'
  | 'check'
  | 'observe'
  | 'undo-write'
  | 'halt'
  | 'release'
  | 'await-workloads';

/** How the last action ended. `halt` and a whole `release` have none: they set a flag of the situation. */
export type Outcome =
  { readonly type: 'observed'; readonly host: HostState } | { readonly type: Success | Setback };

type Success =
  | 'admitted'
  | 'taken-over'
  | 'opened'
  | 'drained'
  | 'written'
  | 'restarting'
  | 'undone'
  | 'healthy'
  | 'workloads-back';

export type Setback =
  /** Its own pods keep the node from being drained. */
  | 'not-drained'
  /** The drain broke off for another reason. */
  | 'drain-aborted'
  /** Someone uncordoned the Node, and a gate forbids cordoning it again. */
  | 'gate-shut'
  | 'uncordoned'
  /** The call may or may not have taken effect. */
  | 'no-answer'
  | 'refused'
  /** The host does not answer in time, or its ledger cannot be read. */
  | 'out-of-reach'
  | 'not-ready'
  | 'unhealthy'
  /** The Node is uncordoned, but pods that the drain evicted are not ready yet. */
  | 'workloads-away'
  | 'workloads-late'
  | 'node-gone';

/** The observed host, compared with the turn's record. */
export interface HostState {
  /** Whether the host has rebooted since the boot that the record names. */
  readonly rebooted: boolean;
  /** What the ledger says of the turn's write in the record's boot. */
  readonly write: 'none' | 'made' | 'undone';
  /** Whether the host has booted with the values that the turn is to give it. */
  readonly arrived: boolean;
  /** Only for a stuck turn: whether the node has become healthy by itself. */
  readonly healthy: boolean;
  /** Only for a stuck turn: a revision that has passed its preflight and may revive the node. */
  readonly correction: string | null;
  readonly currentBoot: Pick<TurnRecord, 'boot' | 'staleBootIds'>;
}

export interface Situation {
  readonly last: Outcome;
  /** How often this run has had that outcome in this turn. */
  readonly times: number;
  readonly identity: string;
  /** Whether a node's failure has halted the record's revision. */
  readonly halted: boolean;
  /** Whether `wproxy resume` has covered the host since the turn began. */
  readonly resumed: boolean;
  readonly released: boolean;
  /** Set by a signal, or when another node has failed with this revision. */
  readonly stopRequested: boolean;
}

/** Each way in which a turn ends, and whether the run may then start another. */
export const RUN_GOES_ON = {
  done: true,
  /** A halt, if there is one, stops the run at its next gate. */
  restored: true,
  /** The node is as it was, and the cause is the node's own. */
  unchanged: true,
  /** The node is as it was, but the cause would strike the next node too. */
  aborted: false,
  /** It stays open only if it was past its drain. */
  deferred: false,
  /** The node is done, and its turn stays open for the workloads that it evicted. */
  waiting: false,
  /** It stays open. */
  stuck: false,
  lost: false,
} as const;

export type Ending = keyof typeof RUN_GOES_ON;

/** The record is stored before the action begins, or the turn ends. */
export type Decision =
  | { readonly record: TurnRecord; readonly action: Action }
  | { readonly record: TurnRecord; readonly ending: Ending };

const MAX_TRIES = 3;

/**
 * Decides the next step of a new or resumed turn. The situation is not stored, so a run that takes
 * over a turn observes the host before it changes anything.
 */
export function nextAction(record: TurnRecord, seen: Situation): Decision {
  const next = record.inPlace ? inPlace(record, seen) : withRestart(record, seen);
  // The turn's halt is missing only if the lock was lost with it.
  const wasHalted = seen.last.type === 'taken-over' && hasFailed(record) && !seen.resumed;
  return wasHalted ? movesFor(record, seen).haltThen(next) : next;
}

function withRestart(record: TurnRecord, seen: Situation): Decision {
  const { phase, goal } = record;
  const { act, end, release, haltThen, again } = movesFor(record, seen);
  const restore = act('observe', { goal: 'restore', phase: 'writing' });
  const giveUp = haltThen(end('stuck', { phase: 'stuck' }));

  switch (seen.last.type) {
    case 'admitted':
    case 'opened':
      return act('drain');
    case 'taken-over':
      if (phase === 'returning') return act('await-workloads', { owner: seen.identity });
      return phase === 'draining' ? release('unchanged') : act('observe', { owner: seen.identity });

    case 'drained':
      if (phase === 'draining' && seen.stopRequested) return release('deferred');
      return phase === 'restarting' ? act('restart') : act('write', { phase: 'writing' });
    case 'not-drained':
    case 'drain-aborted':
      if (phase !== 'draining') return end('stuck');
      if (seen.stopRequested) return release('deferred');
      return release(seen.last.type === 'not-drained' ? 'unchanged' : 'aborted');
    case 'gate-shut':
      return end('deferred');

    case 'written':
      return act('restart', { phase: 'restarting' });
    case 'restarting':
      return act('verify');
    case 'uncordoned':
      // A sync's write can be undone until the restart is requested. In every other case the node
      // must restart, so drain it again.
      return goal === 'sync' && phase === 'writing' ? act('observe') : again(act('drain'));
    case 'no-answer':
      if (seen.times < MAX_TRIES) return act('observe');
      return phase === 'restarting' ? act('verify') : end('stuck');
    case 'refused':
      // Without the halt, every run would drain this node and be refused again.
      return goal === 'sync' ? haltThen(again(act('observe', { phase: 'writing' }))) : end('stuck');
    case 'undone':
      return record.retryOf ? end('stuck', stillStuck(record.revision)) : release('aborted');

    case 'observed':
      return afterLook(record, seen, seen.last.host);
    case 'out-of-reach':
      return phase === 'restarting' ? giveUp : end('stuck');

    case 'healthy':
      return release(goal === 'restore' ? 'restored' : 'done');
    case 'not-ready':
      if (goal === 'sync' && isExcused(record)) return restore;
      return goal === 'sync' ? haltThen(restore) : giveUp;
    case 'unhealthy':
      return goal === 'sync' ? haltThen(restore) : giveUp;

    case 'workloads-away':
      return act('await-workloads', { phase: 'returning' });
    case 'workloads-back':
      return release('done');
    case 'workloads-late':
      return end('waiting');

    case 'node-gone':
      if (phase === 'returning') return release('done');
      // Halt: whatever deleted this Node during its restart would delete the next one too.
      return hasRestarted(record) ? haltThen(release('lost')) : release('lost');
  }
}

function afterLook(record: TurnRecord, seen: Situation, host: HostState): Decision {
  const { phase, goal, revision, retryOf } = record;
  const { act, end, release } = movesFor(record, seen);
  const verify = act('verify', { phase: 'restarting' });
  const restart = act('drain', { phase: 'restarting' });
  const writeAndRestart = (changes: Partial<TurnRecord> = {}): Decision =>
    act('drain', { ...changes, ...host.currentBoot, phase: 'writing' });

  if (phase === 'restarting') return host.rebooted ? verify : restart;

  if (phase === 'stuck') {
    if (!host.rebooted) {
      return goal === 'sync' && seen.halted ? writeAndRestart({ goal: 'restore' }) : restart;
    }
    if (goal === 'sync' || host.healthy) return verify;
    if (host.correction === null) return end('stuck');
    return writeAndRestart({ goal: 'sync', revision: host.correction, retryOf: revision });
  }

  if (goal !== 'sync') return host.rebooted && host.arrived ? verify : writeAndRestart();

  // A sync that broke off before its restart starts over, through the gates.
  if (host.write === 'none') {
    return retryOf ? end('stuck', stillStuck(retryOf)) : release('aborted');
  }
  if (!host.rebooted) return act('undo-write');
  return host.write === 'made' ? verify : act('observe', { goal: 'restore' });
}

/** Only the removal of a CA is stored and undone. The next plan repairs any other such change. */
function inPlace(record: TurnRecord, seen: Situation): Decision {
  const { goal } = record;
  const { act, end, release, haltThen, again } = movesFor(record, seen);
  const isStored = record.inPlace === 'trust';

  switch (seen.last.type) {
    case 'admitted':
      return act(isStored ? 'open' : 'write');
    case 'opened':
      return act('write');
    case 'written':
      // A host that is to restart is verified in that turn.
      return record.inPlace === 'script' ? end('unchanged') : act('check');
    case 'healthy':
      return release(goal === 'restore' ? 'restored' : 'done');
    case 'unhealthy':
      return isStored ? haltThen(act('observe', { goal: 'restore' })) : end('unchanged');
    case 'no-answer':
    case 'refused':
      return isStored ? again(act('observe')) : end('unchanged');

    case 'taken-over':
      return act('observe', { owner: seen.identity });
    case 'observed':
      if (seen.last.host.write === 'none') return release('aborted');
      return act(goal === 'restore' ? 'write' : 'undo-write');
    case 'undone':
      return release('aborted');
    case 'node-gone':
      return release('lost');
    default:
      return end('stuck');
  }
}

interface Moves {
  readonly act: (action: Action, changes?: Partial<TurnRecord>) => Decision;
  readonly end: (ending: Ending, changes?: Partial<TurnRecord>) => Decision;
  readonly release: (ending: Ending) => Decision;
  /** The halt is stored first, so that it holds even if the run dies before the next step. */
  readonly haltThen: (next: Decision) => Decision;
  readonly again: (next: Decision) => Decision;
}

function movesFor(record: TurnRecord, { released, halted, times }: Situation): Moves {
  const act: Moves['act'] = (action, changes) => ({ record: { ...record, ...changes }, action });
  const end: Moves['end'] = (ending, changes) => ({ record: { ...record, ...changes }, ending });
  return {
    act,
    end,
    release: (ending) => (released ? end(ending) : act('release')),
    haltThen: (next) => (halted ? next : act('halt')),
    again: (next) => (times < MAX_TRIES ? next : end('stuck')),
  };
}

/** The node was NotReady before, and the revision works on other nodes, so it is not to blame. */
function isExcused({ wasReady, provenElsewhere = false }: TurnRecord): boolean {
  return !wasReady && provenElsewhere;
}

function hasFailed(record: TurnRecord): boolean {
  const { goal, phase } = record;
  return goal === 'restore' ? !isExcused(record) : goal === 'sync' && phase === 'stuck';
}

function hasRestarted({ goal, phase }: TurnRecord): boolean {
  return goal === 'restore' || phase === 'restarting' || phase === 'stuck';
}

/** The host never booted with the corrected settings, so the node is still stuck. */
function stillStuck(revision: string): Partial<TurnRecord> {
  return {
    goal: 'restore',
    phase: 'stuck',
    revision,
    boot: '',
    staleBootIds: [],
    retryOf: undefined,
  };
}
