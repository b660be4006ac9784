import type { DrainBlocker, LockHolder, Renewal } from '../kubernetes/types.js';
import type { Change, ServiceVerdict } from '../plan/types.js';
import type { ShownCertificate } from '../proxy/types.js';
import type { Problem } from '../support/errors.js';
import type { Pull } from '../windows/types.js';

export type Status = 'in-sync' | 'changed' | 'drift' | 'deferred' | 'failed';

export type Step =
  | 'observe'
  | 'match'
  | 'preflight'
  | 'proxy-test'
  | 'shutdown-script'
  | 'gate'
  | 'cordon'
  | 'drain'
  | 'write'
  | 'restart'
  | 'wait'
  | 'verify'
  | 'settle'
  | 'uncordon'
  | 'workloads';

export interface HostProblem extends Problem {
  readonly step: Step;
}

export interface HostSummary {
  readonly name: string;
  readonly address: string;
  readonly port: number;
  readonly user: string;
  /** Null outside Kubernetes, and until the host is matched. */
  readonly node: string | null;
}

/** What the preflight showed of each registry and check URL, with the new settings. */
export interface Reach {
  readonly proved: readonly string[];
  readonly notTested: readonly { readonly url: string; readonly reason: string }[];
  /** Those that stop the run. */
  readonly failed: readonly string[];
}

export interface HostResult extends HostSummary {
  readonly status: Status;
  /** The changes made, if the status is `changed`. Otherwise the changes still needed. */
  readonly changes: readonly Change[];
  readonly services: readonly ServiceVerdict[];
  readonly restarted: boolean;
  /** How often this run restarted it: twice, if it had to be put back. */
  readonly restarts: number;
  /** Set when it was verified after a restart that this run did not ask for. */
  readonly cameBack?: true;
  /** What containerd's own client fetched after the restart. Empty if it could not be asked. */
  readonly pulls?: readonly Pull[];
  /** Why a restart is still to come. Empty when none is. */
  readonly restartReasons: readonly string[];
  readonly blockers: readonly DrainBlocker[];
  /** Set when the preflight ran on this host. */
  readonly preflight?: Reach;
  /** Set when the previous values were put back after a failure. */
  readonly restored?: true;
  /**
   * After a rollback: the variables as read back from the host, masked. Set only if every value is
   * back.
   */
  readonly valuesBack?: Readonly<Record<string, string | null>>;
  /** In a rollback: the revision that the host goes back to, if its earlier values were one. */
  readonly backTo?: string;
  /** In a rollback: set if the host does not hold the revision that is undone. */
  readonly untouched?: true;
  /** Why wproxy leaves this host alone for now. */
  readonly deferred?: Problem;
  readonly error?: HostProblem;
}

/** What every command's result has. With `-o json` it is printed as it is, after `schemaVersion`. */
export interface BaseResult {
  readonly result: Status;
  readonly warnings: readonly string[];
  /** Only when the run as a whole failed. */
  readonly error?: Problem;
  /** Only when the run as a whole was deferred. */
  readonly deferred?: Problem;
}

/** Which cluster and which settings a report is about. */
export interface Heading {
  /** When the report was made. */
  readonly time: string;
  /** The inventory's `name`, or else the API server's address, or `none`. */
  readonly cluster: string;
  readonly name?: string;
  /** The desired revision, or for a rollback the revision that it undoes. Null if unknown. */
  readonly revision: string | null;
}

export const RUN_RESULTS = [
  'in-sync',
  'changed',
  'drift',
  'deferred',
  'failed',
  'running',
  'cut-short',
] as const;

/** Who ran a command that changes something, when and why. */
export interface RunSummary {
  readonly id: string;
  readonly command: string;
  readonly startedAt: string;
  readonly endedAt: string | null;
  readonly by: string;
  readonly reason: string | null;
  readonly revision: string | null;
  readonly result: (typeof RUN_RESULTS)[number];
}

export interface FleetResult extends BaseResult, Partial<Heading> {
  readonly command: 'sync' | 'diff' | 'verify' | 'rollback';
  /** Masked. Empty when the run failed before the source was read. */
  readonly desired: Readonly<Record<string, string | null>>;
  readonly hosts: readonly HostResult[];
  /** Set by `verify`: the desired CAs, which each host that is in sync holds. */
  readonly certificates?: readonly ShownCertificate[];
  /** Whether a halt stops these settings. Absent when the run did not get as far as the halts. */
  readonly halted?: boolean;
  /** How the restarts are expected to go. Absent when none is planned. */
  readonly forecast?: Forecast;
  /** Set when `--limit` left out a host. */
  readonly limited?: true;
  /** Set by `rollback --dry-run`, and in the plan that a question shows. */
  readonly dryRun?: true;
  /** Only for a command that may change something. */
  readonly run?: RunSummary;
}

export interface Forecast {
  /** How many nodes go first, one at a time. */
  readonly canaries: number;
  /** How many go together at most, after those. */
  readonly atOnce: number;
  readonly zones: number;
  /** Estimated from past turns. Null when there are none. */
  readonly seconds: number | null;
}

export interface Halt {
  /** The desired settings that must not be rolled out any further. */
  readonly revisions: readonly string[];
  /** Where the failure arose, or `*` after `wproxy halt`. */
  readonly host: string;
  readonly node?: string;
  readonly cause: string;
  readonly since: string;
  /** The command that made it, unless a failure did. */
  readonly by?: 'halt' | 'rollback';
}

/** How many of the inventory's hosts the latest rollout or rollback has dealt with. */
export interface Progress {
  readonly goal: 'sync' | 'rollback';
  readonly revision: string;
  readonly done: number;
  readonly toDo: number;
  readonly failed: number;
}

export interface HostProgress {
  readonly name: string;
  readonly node: string | null;
  /** The revision that wproxy last verified there. */
  readonly revision: string | null;
  readonly state: 'done' | 'to-do' | 'failed';
}

export interface TurnSummary {
  readonly host: string;
  readonly node: string | null;
  readonly goal: 'sync' | 'restore' | 'rollback';
  readonly phase: 'draining' | 'writing' | 'restarting' | 'returning' | 'stuck';
  readonly owner: string;
  readonly since: string;
  /** Whether the cordon is wproxy's. */
  readonly cordoned: boolean;
}

export interface StatusResult extends BaseResult {
  readonly command: 'status';
  readonly lock: (LockHolder & Partial<Renewal>) | null;
  /** The desired revision. Null when the source cannot be read. */
  readonly revision: string | null;
  /** Whether one of `halts` applies to that revision. */
  readonly halted: boolean;
  readonly halts: readonly Halt[];
  readonly turns: readonly TurnSummary[];
  readonly progress: Progress | null;
  readonly hosts: readonly HostProgress[];
  readonly problem: StandingProblem | null;
}

/** Why the syncs of an inventory fail. With several causes, `code` is that of the first. */
export interface StandingProblem extends Omit<Problem, 'code'> {
  readonly code: string;
  readonly hosts: readonly string[];
  readonly since: string;
}

export interface HaltResult extends BaseResult {
  readonly command: 'halt';
  readonly halt: Halt;
  /** The run that is still finishing its nodes, if one is. */
  readonly lock: LockHolder | null;
}

export interface ResumeResult extends BaseResult {
  readonly command: 'resume';
  readonly lifted: readonly Halt[];
  /** Turns given up with `--abandon`. Their nodes keep the cordon, which is now the admin's. */
  readonly abandoned: readonly TurnSummary[];
}
