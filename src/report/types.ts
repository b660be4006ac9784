import type { ShownCertificate } from '../proxy/types.js';
import type { HistoryResult } from '../results/history.js';
import type {
  BaseResult,
  FleetResult,
  HaltResult,
  Heading,
  HostSummary,
  ResumeResult,
  RunSummary,
  StatusResult,
} from '../results/types.js';
import type { Problem } from '../support/errors.js';
import type { InstalledPart } from '../windows/types.js';

export const OUTPUT_FORMATS = ['text', 'json', 'markdown', 'junit'] as const;
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

export type CommandResult =
  | FleetResult
  | StatusResult
  | HistoryResult
  | HaltResult
  | ResumeResult
  | ConfigResult
  | DoctorResult
  | UrlResult
  | InitResult
  | TrustResult
  | UninstallResult
  | FailedResult;

export interface ConfigResult extends BaseResult, Partial<Heading> {
  readonly command: 'config';
  readonly inventory: string;
  readonly source: string;
  readonly desired: Readonly<Record<string, string | null>>;
  readonly certificates: readonly ShownCertificate[];
  /** The remaining settings by dotted key, defaults included: `rollout.settle` is `30s`. */
  readonly settings: Readonly<Record<string, string>>;
  /** `proxyJump` is there for a host behind jump hosts: `ops@gate.example:22`. */
  readonly hosts: readonly (HostSummary & { readonly proxyJump?: string })[];
}

/** The check of what the services hold now. It says why a node cannot pull, so it is shown first. */
export const PROXY_IN_USE = 'proxy in use';

export interface Check {
  readonly name: string;
  /** The host or permission that it is about, if any. */
  readonly subject?: string;
  readonly outcome: 'pass' | 'warn' | 'fail';
  readonly message: string;
  readonly hint?: string;
}

export interface DoctorResult extends BaseResult, Pick<Heading, 'name'> {
  readonly command: 'doctor';
  readonly checks: readonly Check[];
  /** Whether a halt stops these settings. Absent when the halts could not be read. */
  readonly halted?: boolean;
  /** Set when `--limit` left out a host. */
  readonly limited?: true;
}

export interface UrlResult extends BaseResult {
  readonly command: 'doctor-url';
  readonly url: string;
  readonly verdicts: readonly {
    readonly client: string;
    readonly proxied: boolean;
    /** The NO_PROXY entry that decides, if one does. */
    readonly entry: string | null;
    readonly reason: string;
  }[];
  /** Only with `--limit`. */
  readonly hosts?: readonly {
    readonly name: string;
    readonly fetches: readonly ServiceFetch[];
    /** Why the host could not be asked. */
    readonly error?: Problem;
  }[];
}

/** A fetch from a host, by Go's rules, with the values that these services hold. */
export interface ServiceFetch extends Omit<UrlResult['verdicts'][number], 'client'> {
  readonly services: readonly string[];
  /** Masked. */
  readonly variables: Readonly<Record<string, string | null>>;
  /** Set if the fetch failed. */
  readonly error?: Problem;
  /** Why the host cannot tell whether it works. */
  readonly notTested?: string;
}

export interface InitResult extends BaseResult {
  readonly command: 'init';
  readonly inventory: string;
  readonly source: string;
  readonly nodes: readonly string[];
  /** What to do now, in order. */
  readonly next: readonly string[];
}

export interface TrustResult extends BaseResult {
  readonly command: 'trust';
  /** The jump hosts, and then the hosts. */
  readonly keys: readonly HostKeyResult[];
}

export interface HostKeyResult extends Pick<HostSummary, 'name' | 'address' | 'port'> {
  /** `not-read`: the host is behind an untrusted jump host, or the run ended before reaching it. */
  readonly status: 'known' | 'recorded' | 'unknown' | 'not-read' | 'failed';
  readonly type?: string;
  readonly fingerprint?: string;
  /** The file or the Node that takes a new key. */
  readonly place?: string;
  readonly error?: Problem;
}

export interface UninstallResult extends BaseResult {
  readonly command: 'uninstall';
  readonly hosts: readonly UninstalledHost[];
  readonly records: {
    /** The names of wproxy's annotations on the lock and the Nodes. */
    readonly names: readonly string[];
    /** `kept` if any host was left out or has failed. */
    readonly status: 'to-remove' | 'removed' | 'kept';
    /** The kubectl command for the empty Leases. Null outside Kubernetes. */
    readonly deleteLeases: string | null;
  };
  readonly run: RunSummary;
}

export interface UninstalledHost extends HostSummary {
  readonly status: 'in-sync' | 'drift' | 'changed' | 'failed';
  /** Removed, when the status is `changed`; otherwise found. */
  readonly parts: readonly InstalledPart[];
  readonly error?: Problem;
}

/** A command that failed before it had anything to report, bad flags included. */
export interface FailedResult extends BaseResult {
  readonly command: 'error';
  readonly desired: Readonly<Record<string, never>>;
  readonly hosts: readonly [];
}
