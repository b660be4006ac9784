import type { Inventory } from '../inventory/types.js';
import type { Cluster, ClusterReader, Lock, LockReader } from '../kubernetes/types.js';
import type { Clock } from '../support/clock.js';
import { WproxyError } from '../support/errors.js';
import type { HostReader, WindowsHost } from '../windows/types.js';
import type { Reporter } from '../results/events.js';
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

export interface Run extends Omit<ReadOnlyRun<WindowsHost>, 'cluster' | 'lock'>, LockingRun {
  readonly maxRestarts: number;
  readonly ignoreWindow?: boolean;
  readonly hooks?: Hooks;
  /** Absent when the run cannot prompt. */
  readonly confirm?: (question: string, preview: FleetResult) => Promise<boolean>;
}

/** Nothing is wrong, but the work has to wait for a later run. */
export class Deferral extends WproxyError {}

/** What a gate says: null to go ahead, a Deferral to wait, and any other error to refuse. */
export type Verdict = WproxyError | null;

export function enforce(verdict: Verdict): void {
  if (verdict) throw verdict;
}

/** Picks the reason to report: the first failure, or else the first deferral. */
export function weightiest(verdicts: readonly Verdict[]): Verdict {
  const reasons = verdicts.filter((verdict) => verdict !== null);
  return reasons.find((reason) => !(reason instanceof Deferral)) ?? reasons[0] ?? null;
}

export function interrupted(): Deferral {
  return new Deferral(
    'interrupted',
    'Stopped on request, with no node left cordoned by this run',
    'Run wproxy again to continue.',
  );
}

export function declined(): Deferral {
  return new Deferral('declined', 'Not confirmed', 'Answer y, or pass --yes, to go ahead.');
}

export function throwIfStopped({ stop }: { readonly stop?: AbortSignal }): void {
  if (stop?.aborted) throw interrupted();
}
