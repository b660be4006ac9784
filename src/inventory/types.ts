import type { SshRequest } from '../ssh/types.js';
import type { Secret } from '../support/secret.js';

/** A value with its place, such as `inventory.yaml:12`, for errors that are found later. */
export interface Located<T> {
  readonly value: T;
  readonly where: string;
}

/** A validated inventory: defaults filled in, paths absolute, durations in ms, secrets read. */
export interface Inventory {
  readonly path: string;
  /** The same for every copy of this inventory, wherever it lies and however it logs in. */
  readonly hostsDigest: string;
  /** Labels reports, metrics, history and notifications. */
  readonly name?: string;
  /** Null for `cluster: none`. */
  readonly cluster: ClusterSettings | null;
  readonly proxy: ProxySettings;
  readonly env: readonly ExtraVariable[];
  /** Null means the well-known node services. */
  readonly services: readonly string[] | null;
  readonly serviceOverrides: 'report' | 'align';
  readonly verification: 'process' | 'boot';
  readonly antrea: AntreaPolicy;
  readonly rollout: RolloutSettings;
  readonly hooks?: HookSettings;
  /** The URL that notifications go to. */
  readonly webhook?: Secret;
  /** Every value that the inventory reads with `fromEnv` or `fromFile`, and the webhook's URL. */
  readonly secrets: readonly Secret[];
  readonly warnings: readonly string[];
}

export interface ClusterSettings {
  readonly kubeconfig?: string;
  readonly context?: string;
  /** The API server's URL, or the UID of the kube-system namespace. */
  readonly expect?: string;
  /** Where the Lease lives. Default: kube-system. */
  readonly lockNamespace: string;
  /** What to do on nodes that OpenShift's Windows operator manages. Default: defer. */
  readonly windowsOperator: 'defer' | 'take-over';
}

export interface ProxySettings {
  /** One of `LoadOptions.sourceNames`. */
  readonly source: Located<string>;
  readonly httpProxy?: Located<string>;
  readonly httpsProxy?: Located<string>;
  /** Goes into the URLs of any source. */
  readonly login?: Located<{ readonly user: string; readonly password: Secret }>;
  /** Items as typed: each may still hold several entries. */
  readonly noProxy?: readonly Located<string>[];
  readonly extraNoProxy: readonly Located<string>[];
  /** Allowed with any source. */
  readonly trustedCA?: Located<
    | { readonly file: string }
    | { readonly text: string }
    | { readonly configMap: string; readonly namespace?: string; readonly key?: string }
  >;
  readonly checkUrls: readonly Located<string>[];
  /** The preflight does not try these, so a change may cut them off. */
  readonly ignoreRegistries?: readonly string[];
  /** Lets the kubelet reach the API server through the proxy. Default: false. */
  readonly allowProxiedApiServer: boolean;
  /** Also manages the WinHTTP proxy. Default: false. */
  readonly winhttp?: Located<boolean>;
  /** Where a source looks. Each source says which of these it takes. */
  readonly name?: Located<string>;
  readonly namespace?: Located<string>;
  readonly file?: Located<string>;
  readonly kubeconfig?: Located<string>;
  readonly context?: Located<string>;
}

export interface ExtraVariable {
  readonly name: string;
  readonly value: string;
  /** True when it came from `fromEnv` or `fromFile`: such a value is never shown. */
  readonly secret: boolean;
}

export interface AntreaPolicy {
  readonly cleanup: 'auto' | 'required' | 'off' | 'absent';
  /** Default: `C:\k\antrea\Clean-AntreaNetwork.ps1`. */
  readonly script: string;
  readonly arguments: Readonly<Record<string, string | boolean>> | null;
}

/** A number or a percentage of the cluster's Windows Nodes. */
export type Share = { readonly count: number } | { readonly percent: number };

export interface RolloutSettings {
  readonly drainTimeoutMs: number;
  readonly rebootTimeoutMs: number;
  readonly settleMs: number;
  readonly lockDurationMs: number;
  readonly minAvailable: Share;
  readonly maxUnavailable: Share;
  /** Set when `maxUnavailable` is written out, even as 1. */
  readonly countsEveryNode?: true;
  readonly canary: number;
  readonly window: MaintenanceWindow | null;
  readonly deleteEmptyDirData: boolean;
  readonly evictUnmanagedPods: boolean;
  readonly waitForBudgets?: boolean;
  readonly skipWaitForDeleteTimeoutMs?: number;
  readonly restartOnCaChange: boolean;
  /** The only revision that may be rolled out. */
  readonly revision?: string;
}

export interface MaintenanceWindow {
  /** The days on which it opens; 0 is Sunday. */
  readonly days: readonly number[];
  /** Minutes after midnight. An end at or before the start lies on the next day. */
  readonly start: number;
  readonly end: number;
  /** An IANA name. */
  readonly timeZone: string;
  /** Whether a NotReady node may be restarted outside the window. */
  readonly exceptUnavailable?: boolean;
}

export type HookName = 'beforeNode' | 'afterNode';

export interface HookSettings {
  /** Each is a program and its arguments. */
  readonly commands: Partial<Record<HookName, Located<readonly [string, ...string[]]>>>;
}

export interface InventoryHost {
  readonly name: string;
  /** The Node's name, where the inventory or the cluster gave it. */
  readonly node?: string;
  readonly ssh: SshRequest;
}

/** The part of a cluster that host look-ups need. */
export interface HostDirectory {
  windowsNodes(selector?: string): Promise<
    readonly {
      readonly name: string;
      readonly addresses: readonly { readonly type: string; readonly address: string }[];
    }[]
  >;
  getObject(ref: {
    apiVersion: string;
    resource: string;
    namespace?: string;
    name: string;
  }): Promise<unknown>;
}

export interface LoadedInventory extends Inventory {
  /** Lists the hosts afresh. The cluster is opened only if an entry needs it. */
  resolveHosts(
    openCluster: () => Promise<HostDirectory>,
  ): Promise<{ hosts: InventoryHost[]; warnings: string[] }>;
}
