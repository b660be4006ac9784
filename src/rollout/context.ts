import type { Inventory } from '../inventory/types.js';
import type { Machines } from '../kubernetes/machines.js';
import type {
  Cluster,
  ClusterNode,
  ClusterReader,
  HeldLock,
  Lock,
  LockReader,
} from '../kubernetes/types.js';
import type { Desired } from '../plan/desired.js';
import type { Revision } from '../plan/revision.js';
import type { State } from '../state/notes.js';
import type { Clock } from '../support/clock.js';
import type { HostReader, WindowsHost } from '../windows/types.js';
import type { Reporter } from '../results/events.js';
import type { Destinations } from './preflight/destinations.js';
import type { Hooks } from './gates/hooks.js';
import type { FleetResult, HostSummary } from '../results/types.js';
import type { Archive } from '../state/history.js';

/** A host of the inventory. Its `node` is only what the inventory claims. */
export interface Member<Windows extends HostReader = WindowsHost> extends HostSummary {
  readonly windows: Windows;
}

/** All that a dry run is given. Nothing in it can write. */
export interface ReadOnlyRun<Windows extends HostReader = HostReader> {
  readonly inventory: Inventory;
  /** The hosts that `--limit` selects. */
  readonly hosts: readonly Member<Windows>[];
  /** Ignores `--limit`: an open turn must be finished even on a host that is not selected. */
  readonly allHosts: readonly Member<Windows>[];
  /** The hosts that `--limit` names one by one, and not by a glob. */
  readonly named?: readonly string[];
  readonly cluster: ClusterReader | null;
  readonly lock: LockReader;
  readonly machines: Pick<Machines, 'holdable'>;
  /** Keys the name of a revision that holds a secret. */
  readonly revisionKey: () => Promise<string>;
  /** From `--revision`. */
  readonly approvedRevision?: string;
  readonly parallel: number;
  readonly clock: Clock;
  readonly report: Reporter;
}

/** What it takes to hold the lock. */
export interface LockingRun {
  readonly cluster: Cluster | null;
  readonly lock: Lock;
  readonly machines: Machines;
  /** Holds the part of the history that the lock has no room for. */
  readonly archive: Archive;
  readonly runId: string;
  /** The holder's name on the lock, for people to read. It includes `runId`. */
  readonly identity: string;
  readonly reason?: string;
  /** Asks the run to end at the next safe point. */
  readonly stop: AbortSignal;
  readonly clock: Clock;
  readonly report: Reporter;
}

export interface Run
  extends Omit<ReadOnlyRun<WindowsHost>, 'cluster' | 'lock' | 'machines'>, LockingRun {
  readonly maxRestarts: number;
  readonly ignoreWindow?: boolean;
  readonly hooks?: Hooks;
  /** Absent when the run cannot prompt. */
  readonly confirm?: (question: string, preview: FleetResult) => Promise<boolean>;
}

/** The desired settings, with their revision. */
export interface Wanted {
  readonly desired: Desired;
  readonly revision: Revision;
}

/** A `sync` or a `rollback` that is under way. */
export interface RolloutRun extends Run {
  readonly command: 'sync' | 'rollback';
  /** Null when a rollback cannot read the source. */
  readonly wanted: Wanted | null;
  /** Reads the source again, so that outdated settings stop being rolled out. */
  readonly readDesired?: () => Promise<Desired>;
  /** The lock's notes when the run began. */
  readonly stateAtStart: State;
  /** Shows the plan and asks, where the run can prompt. Throws unless the answer is yes. */
  ask(question: string): Promise<void>;
  /** Inside another such call, it keeps the lock that is held. */
  withLock<T>(work: (run: LockedRun) => Promise<T>): Promise<T>;
}

export interface LockedRun extends RolloutRun {
  readonly held: HeldLock;
  /** The lock's notes as of its last renewal. */
  state(): State;
  /** The Windows Nodes, from a watch. Before a cordon, `fresh` proves that it has missed nothing. */
  nodes(view?: 'fresh'): Promise<ClusterNode[]>;
  /** What the hosts must be able to reach. Looked up once, however many turns ask. */
  destinations(): Promise<Destinations>;
}
