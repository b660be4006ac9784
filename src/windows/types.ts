/** A registry value of the machine's environment, unexpanded. */
export interface StoredValue {
  readonly value: string;
  /** A .NET RegistryValueKind: `String` is REG_SZ, `ExpandString` is REG_EXPAND_SZ. */
  readonly kind: string;
}

/** Keys are upper case, because Windows ignores the case of variable names. */
export type ByVariableName<T> = ReadonlyMap<string, T>;

/** The registry values that shadow the machine's variables for one service, weakest first. */
export const OVERRIDE_LAYERS = ['Environment', 'AppEnvironment', 'AppEnvironmentExtra'] as const;
export type OverrideLayer = (typeof OVERRIDE_LAYERS)[number];

export interface ServiceOverride {
  readonly layer: OverrideLayer;
  /** In full, for people: `HKLM\SYSTEM\…\Services\kubelet\Parameters\AppEnvironmentExtra`. */
  readonly registryValue: string;
  /** `NAME=value`, as stored. */
  readonly entries: readonly string[];
}

/** A process that does a service's work, as opposed to one that only launches it. */
export interface ServiceProcess {
  /** Lower case, without `.exe`. */
  readonly name: string;
  readonly pid: number;
  /** Names of the processes between the service manager and this one, outermost first. */
  readonly launchedBy: readonly string[];
  /** Null when it was not read. Then there is `unreadableBecause` or `writtenSince`. */
  readonly environment: ByVariableName<string> | null;
  readonly unreadableBecause?: string;
  /** With `verification: boot`: what may have changed since the process got its values. */
  readonly writtenSince?: {
    /** Some machine variable, since the boot. */
    readonly variables: boolean;
    /** The service's own registry keys, since its start. */
    readonly overrides: boolean;
  };
}

export interface ServiceFacts {
  readonly name: string;
  readonly installed: boolean;
  /** Empty unless the service, and the program behind its wrappers, is running. */
  readonly processes: readonly ServiceProcess[];
  /** Only layers that exist and apply, weakest first. */
  readonly overrides: readonly ServiceOverride[];
}

export interface AntreaSettings {
  /** Path of Clean-AntreaNetwork.ps1 on the host. */
  readonly script: string;
  /** Its parameters; when null, the wrapper works out whether OVS runs in a container. */
  readonly arguments: Readonly<Record<string, string | boolean>> | null;
}

/** A file or folder that non-administrators can change. Accounts are SIDs. */
export interface ExposedPath {
  readonly path: string;
  readonly isFolder: boolean;
  readonly writers: readonly string[];
  /** Null when an administrator owns it. */
  readonly owner: string | null;
}

export interface AntreaFacts {
  readonly scriptExists: boolean;
  /** Whether a service or driver shows that the host runs Antrea. */
  readonly installed: boolean;
  /** Which of the script and its parent folders non-administrators can change. */
  readonly exposed: readonly ExposedPath[];
  /** The script differs from the copy that runs, which does not follow it because of `exposed`. */
  readonly isHeldBack: boolean;
  /** `outdated` is anything partial, damaged or set up for other settings. */
  readonly registration: 'absent' | 'current' | 'outdated';
  /** Path of a shutdown script of someone else's, such as Tanzu's, that already does the cleanup. */
  readonly foreignScript: string | null;
  /** What our wrapper recorded at the last shutdown that ran it. */
  readonly lastRun: { readonly boot: string; readonly error: string | null } | null;
}

/** Which machine this is, and which of its boots. */
export interface HostIdentity {
  /** Computer name and MachineGuid together, because clones share the GUID. */
  readonly machine: string;
  /** Changes at every boot and at no other time: the BootId, or else `started-` and a time. */
  readonly boot: string;
}

export interface HostFacts extends HostIdentity {
  readonly computerName: string;
  /** The BootId counter as kubelet publishes it, where Windows keeps one. */
  readonly bootId: string | null;
  readonly powerShellVersion: string;
  readonly variables: ByVariableName<StoredValue>;
  readonly services: readonly ServiceFacts[];
  /** Services that are not verified. Among them is each one with a proxy variable of its own. */
  readonly otherServices: readonly Pick<ServiceFacts, 'name' | 'overrides'>[];
  /** The API server named in the running kubelet's kubeconfig. */
  readonly kubeletServer: string | null;
  /** Upper-case SHA-1 thumbprints of everything in `LocalMachine\Root`. */
  readonly rootCertificates: ReadonlySet<string>;
  /** The same for `LocalMachine\CA`. */
  readonly intermediateCertificates: ReadonlySet<string>;
  /** Null when what the host has stored cannot be understood. */
  readonly winhttp: WinHttpProxy | null;
  /** Null when not asked for. */
  readonly antrea: AntreaFacts | null;
  readonly ledger: Ledger | null;
  /** Only when `images` were asked for. Empty where containerd has no `ctr.exe` beside it. */
  readonly pulls?: readonly Pull[];
}

/** How far a pull can get, in order. At `registry`, the registry answered and asked for a login. */
export const PULL_STAGES = ['nothing', 'registry', 'manifest', 'config'] as const;

/** What containerd's own client made of an image, with containerd's environment. */
export interface Pull {
  readonly image: string;
  readonly reached: (typeof PULL_STAGES)[number];
  /** Why it did not get the image's config. */
  readonly problem: string | null;
}

/** `process` reads each service's memory. `boot` opens no process, and goes by when values were written. */
export type Verification = 'process' | 'boot';

export interface ObserveRequest {
  /** Null means the well-known node services that are installed and either run or should. */
  readonly services: readonly string[] | null;
  readonly antrea: AntreaSettings | null;
  /** Default: process. */
  readonly verification?: Verification;
  /** Full references, to try with containerd's own client. Not with `verification: boot`. */
  readonly images?: readonly string[];
}

/** Values to put on a host, by kind of setting. Null, and `present: false`, take one away. */
export interface HostValues {
  readonly variables: readonly { readonly name: string; readonly stored: StoredValue | null }[];
  /** In `LocalMachine\Root`. */
  readonly certificates: readonly (StoredCertificate & { readonly present: boolean })[];
  /** In `LocalMachine\CA`. */
  readonly intermediates: HostValues['certificates'];
  readonly winhttp: readonly WinHttpProxy[];
  readonly overrides: readonly {
    readonly service: string;
    readonly layer: OverrideLayer;
    readonly entries: readonly string[];
  }[];
}

export interface StoredCertificate {
  readonly thumbprint: string;
  /** Base64. */
  readonly der: string;
}

/** Two lists with `;` between their items. Both are empty where WinHTTP goes direct. */
export interface WinHttpProxy {
  readonly proxy: string;
  readonly bypass: string;
}

/** What wproxy put on a host, and so may take away again. */
export interface Ownership {
  /** `original` is what stood there before wproxy first wrote it. */
  readonly variables: readonly {
    readonly name: string;
    readonly original: StoredValue | null;
    /** What wproxy wrote: two values if a write broke off. Older ledgers do not say. */
    readonly written?: readonly string[];
    readonly secret: boolean;
  }[];
  readonly certificates: readonly StoredCertificate[];
  readonly intermediates: readonly StoredCertificate[];
  readonly winhttp: readonly { readonly written: WinHttpProxy; readonly original: WinHttpProxy }[];
}

/** What wproxy replaced, for putting back. */
export interface Replaced {
  readonly previous: HostValues;
  readonly previouslyOwned: Ownership;
  /** The name of the revision that those values were, if they were one. */
  readonly previousRevision?: string;
}

/** A write of one revision, or several in a row. */
export interface Applied extends Replaced {
  /** Its hash. */
  readonly revision: string;
  /** Its name. Absent where an earlier release wrote this, and showed the hash. */
  readonly name?: string;
  /** Whether `previous` has been put back since. */
  readonly undone: boolean;
}

/** Kept on the host, for administrators only. Stored with a format version. */
export interface Ledger {
  readonly owned: Ownership;
  /** The last change. */
  readonly change: Applied & {
    /** By the clock of whoever ran wproxy. */
    readonly at: string;
    /** The boot during which it was written. */
    readonly boot: string;
    readonly needsRestart: boolean;
    /** What `rollout` was before, and is again if this change is put back. */
    readonly earlierRollout?: Ledger['rollout'];
  };
  /** The rollout that gave the host its values. It may have repaired the host several times. */
  readonly rollout: Applied & { readonly id: string };
  /** The halted revisions that were undone here. They stay halted even if the lock is lost. */
  readonly halted: readonly {
    readonly revision: string;
    readonly since: string;
    /** When `wproxy resume` had last run for this host. A later one lifts the halt. */
    readonly resumed: string;
  }[];
  /** How often one revision has restarted this host, to stop a fight with policy. */
  readonly restarts: {
    readonly key: string;
    readonly count: number;
    /** The last few, oldest first, whatever their key. They show a fight between two inventories. */
    readonly recent?: readonly { readonly key: string; readonly inventory: string }[];
  };
  /** With `verification: boot`. A variable that a list leaves out is not known. */
  readonly bootRecord?: {
    /** What the machine's variables were at the start of `change.boot`. */
    readonly booted: HostValues['variables'];
    /** What they were once `change` had been written. */
    readonly written: HostValues['variables'];
  };
}

export type InstalledPart = 'ledger' | 'shutdown-script' | 'folder';

/** What a host has of wproxy's own. */
export interface Installation extends HostIdentity {
  readonly computerName: string;
  readonly parts: readonly InstalledPart[];
}

export interface WriteRequest {
  readonly expect: HostIdentity;
  /** Stored first, so that a write that breaks off can be completed or undone. */
  readonly ledgerBefore: Ledger;
  readonly values: HostValues;
  /** Stored once every value has been read back. */
  readonly ledgerAfter: Ledger;
}

/** One connection from the host: to a proxy, or straight to a server. */
export interface Attempt {
  readonly host: string;
  readonly port: number;
  readonly tls: boolean;
  /** With `tls`: nothing is sent unless the server shows this very certificate. */
  readonly certificate?: string;
  readonly request: string;
  /** Sent over TLS once the proxy has accepted `request`, a CONNECT. */
  readonly tunnel: { readonly host: string; readonly request: string } | null;
}

export interface AttemptResult {
  /** How far it got: to `request` at the stage `proxy`, and into the tunnel at `origin`. */
  readonly stage: 'connect' | 'proxy' | 'origin';
  /** The HTTP status at that stage; null when there was none, and `problem` says why. */
  readonly status: number | null;
  readonly problem: string | null;
  /** The status line and the headers. */
  readonly head: string;
  /** For each TLS handshake, what the server sent, its own certificate first. */
  readonly chains: readonly (readonly string[])[];
  /** The server refused TLS 1.2, and this Windows has nothing newer. */
  readonly needsTls13?: boolean;
}

/** Certificates are DER in base64, here and in the findings. */
export interface ProbeRequest {
  readonly attempts: readonly Attempt[];
  /** Their issuers are looked for too. */
  readonly certificates: readonly string[];
}

export interface ProbeFindings {
  /** One for each attempt, in order. */
  readonly results: readonly AttemptResult[];
  /** Those in `LocalMachine\Root` that may have issued a certificate that was met or asked about. */
  readonly roots: readonly string[];
  /** Likewise, from `LocalMachine\CA` and wherever else Windows found a link of a chain. */
  readonly intermediates: readonly string[];
  /** By the host's clock, in ISO 8601. */
  readonly now: string;
}

/**
 * The calls that change nothing. Each has a deadline, and fails with the code `ssh-unreachable` or
 * `host-no-reply` where trying again may help. A connection is kept between calls until `close`.
 */
export interface HostReader {
  /** Only dials, unless a connection is kept already. The other calls dial by themselves. */
  connect(signal?: AbortSignal): Promise<void>;
  observe(request: ObserveRequest, signal?: AbortSignal): Promise<HostFacts>;
  probe(request: ProbeRequest): Promise<ProbeFindings>;
  /** Drops the connection. The next call dials again. */
  close(): void;
}

/**
 * Every write names the machine and boot that it is meant for. The host itself refuses any other,
 * with `wrong-machine` or `wrong-boot`, so a late or repeated call can do no harm.
 */
export interface WindowsHost extends HostReader {
  write(request: WriteRequest): Promise<void>;
  /** Registers or repairs our shutdown script; null unregisters it. */
  setShutdownScript(expect: HostIdentity, antrea: AntreaSettings | null): Promise<void>;
  /** Finds wproxy's own files on the host. Changes nothing. */
  installation(): Promise<Installation>;
  /** Deletes the ledger and wproxy's folder. Unregister the shutdown script first. */
  removeFolder(expect: HostIdentity): Promise<void>;
  /** Resolves once a restart is scheduled, by this call or an earlier one. */
  restart(expect: HostIdentity): Promise<void>;
  /** Dials `to` from now on, and accepts there only the host key that is known for `from`. */
  follow(move: { readonly from: string; readonly to: string }): void;
}
