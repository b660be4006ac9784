export type ChangeAction = 'add' | 'update' | 'remove';

/** One difference, ready to show: passwords and secret values are already masked. */
export type Change =
  VariableChange | CertificateChange | WinHttpChange | OverrideChange | ShutdownScriptChange;

interface BaseChange {
  readonly name: string;
  readonly action: ChangeAction;
  readonly before: string | null;
  readonly after: string | null;
  /** What `before` and `after` cannot show, such as "credentials changed". */
  readonly reason?: string;
}

export interface VariableChange extends BaseChange {
  readonly kind: 'env';
  /** For NO_PROXY: the entries that come and go. */
  readonly entries?: { readonly added: readonly string[]; readonly removed: readonly string[] };
}

/** `name` is the thumbprint. */
export interface CertificateChange extends BaseChange {
  readonly kind: 'certificate';
  readonly subject: string;
  readonly expires: string;
  /** The store is `LocalMachine\CA`, not `LocalMachine\Root`. */
  readonly intermediate?: true;
  /** The host has the certificate both before and after, in one store or the other. */
  readonly moved?: true;
}

export interface WinHttpChange extends BaseChange {
  readonly kind: 'winhttp';
}

/** `name` is the variable. */
export interface OverrideChange extends BaseChange {
  readonly kind: 'service-override';
  readonly service: string;
  readonly registryValue: string;
}

export interface ShutdownScriptChange extends BaseChange {
  readonly kind: 'shutdown-script';
}

export interface ServiceVerdict {
  readonly name: string;
  readonly state: 'current' | 'stale' | 'overridden' | 'not-running' | 'unreadable';
  /** Set when the verdict is based on the boot time, because the processes were not read. */
  readonly verification?: 'boot';
  /** The processes that were judged. */
  readonly processes: readonly { readonly name: string; readonly pid: number }[];
  /** Variables that are not what they should be, masked. */
  readonly differences: readonly ServiceDifference[];
  /** Why it is not running or unreadable, or what the state rests on. */
  readonly detail?: string;
}

export interface ServiceDifference {
  readonly variable: string;
  readonly holds: string | null;
  readonly wanted: string | null;
  /** The registry value to blame, when no restart would help. */
  readonly overriddenBy?: string;
  /** The variable that the service takes this one from, such as CONTAINERD_NO_PROXY. */
  readonly through?: string;
}
