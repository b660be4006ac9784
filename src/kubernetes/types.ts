export interface ApiRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH';
  /** With its query string. */
  readonly path: string;
  /** Sent as JSON; with PATCH, as a merge patch, or as a JSON Patch if it is an array. */
  readonly body?: unknown;
}

export interface ApiReply {
  readonly status: number;
  readonly body: string;
  /** The wait that a Retry-After header asks for. */
  readonly retryAfterMs?: number;
}

/** Carries requests to one API server. The caller handles deadlines, retries and status codes. */
export interface ApiTransport {
  readonly server: string;
  send(request: ApiRequest, signal: AbortSignal): Promise<ApiReply>;
  /** The lines of a watch as they arrive. */
  stream(
    path: string,
    signal: AbortSignal,
  ): Promise<Omit<ApiReply, 'body'> & { lines: AsyncIterable<string> }>;
  close(): void;
}

export interface ObjectRef {
  /** `v1`, `config.openshift.io/v1`. */
  readonly apiVersion: string;
  /** The plural: `configmaps`. */
  readonly resource: string;
  readonly namespace?: string;
  readonly name: string;
}

export interface ClusterNode {
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  readonly unschedulable: boolean;
  readonly ready: boolean;
  readonly networkUnavailable?: true;
  /** When it turned NotReady or was cordoned, whichever came first. Absent if it does not say. */
  readonly downSince?: number;
  /** Set while it is being deleted, or an autoscaler has marked it for removal. */
  readonly leaving?: true;
  /** `lastHeartbeatTime` of the Ready condition, only ever compared for equality. */
  readonly heartbeat: string;
  /** Empty before Kubernetes 1.24 and where Windows keeps no BootId. */
  readonly bootId: string;
  /** One of its images for each registry, by digest where it has one. Absent if it lists none. */
  readonly images?: readonly string[];
  /** `aws:///eu-west-1a/i-0abc`. Absent where no cloud provider runs the Node. */
  readonly providerID?: string;
  readonly addresses: readonly { readonly type: string; readonly address: string }[];
}

export interface DaemonPod {
  /** Both are `namespace/name`. */
  readonly pod: string;
  readonly daemonSet: string;
  readonly ready: boolean;
}

export interface NodePatch {
  readonly unschedulable?: boolean;
  /** Null removes one. */
  readonly annotations?: Readonly<Record<string, string | null>>;
  readonly labels?: Readonly<Record<string, string | null>>;
}

export interface DrainPolicy {
  readonly deleteEmptyDirData: boolean;
  readonly evictUnmanagedPods: boolean;
  /** Some operators relax their budget only once they see the cordon. */
  readonly waitForBudgets?: boolean;
  /** A pod whose deletion is overdue by more than this is passed over. */
  readonly skipWaitForDeleteTimeoutMs?: number;
}

export interface DrainBlocker {
  /** `namespace/name`. */
  readonly pod: string;
  readonly cause:
    'empty-dir' | 'unmanaged' | 'orphaned-daemonset' | 'budget' | 'several-budgets' | 'terminating';
  /** `namespace/name` of the budget, if the cause is `budget`. */
  readonly budget?: string;
  /** Names the budget where there is one. */
  readonly message: string;
  readonly hint: string;
  /** Whether a drain should wait for it, as for a budget whose pods have yet to turn healthy. */
  readonly temporary: boolean;
}

/** A PodDisruptionBudget that covers a pod which a drain would evict. */
export interface BudgetUse {
  /** `namespace/name`. */
  readonly name: string;
  /** True if the budget allows fewer evictions than the drain needs. */
  readonly scarce: boolean;
}

export interface DrainOptions extends DrainPolicy {
  readonly timeoutMs: number;
  /** If false, an accepted eviction is enough, since a dead kubelet never finishes a deletion. */
  readonly nodeReady: boolean;
  readonly signal: AbortSignal;
  /** What the drain is waiting for, whenever that changes. */
  readonly onProgress: (detail: string) => void;
}

export interface BudgetWait extends Omit<DrainOptions, 'nodeReady'> {
  /** Gains the budgets that still have no room when the time is up. */
  readonly exhausted: Set<string>;
}

/** The controller of a pod, such as a ReplicaSet, a StatefulSet or a Job. */
export interface Workload {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
}

/** A workload that a drain takes a pod from. */
export interface MovedWorkload {
  /** `ReplicaSet shop/web-6d4b9c`. */
  readonly name: string;
  readonly uid: string;
  readonly namespace: string;
  /** A label selector that covers its pods. */
  readonly selector: string;
  /** How many of its pods are ready. Null for a workload that is too large to read whole. */
  readonly ready: number | null;
}

export interface PodsOfWorkload extends Pick<MovedWorkload, 'ready'> {
  /** `namespace/name` of each. */
  readonly unready: readonly string[];
}

export interface FailedPull {
  readonly pod: string;
  readonly node: string;
  readonly image: string;
  /** When the kubelet took the pod on. */
  readonly since: number;
}

export interface LockHolder {
  readonly identity: string;
  /** By the holder's clock. */
  readonly since: string;
}

/** Only for display. Whether a lock may be taken over is never decided by comparing clocks. */
export interface Renewal {
  /** By the holder's clock. */
  readonly renewed: string;
  /** Whether `renewed` is more than one lock duration ago, by this machine's clock. */
  readonly lapsed: boolean;
}

/** The Lease's annotations under `wproxy/`, without that prefix: state that outlives a run. */
export type Notes = Readonly<Record<string, string>>;

/** Null removes a note. */
export type NoteChanges = Readonly<Record<string, string | null>>;

export interface LockState {
  readonly holder: LockHolder | null;
  readonly renewal?: Renewal;
  readonly notes: Notes;
}

export interface NoteWriter {
  /** If another run changed the notes meanwhile, `change` is called again with the new notes. */
  updateNotes(change: (notes: Notes) => NoteChanges): Promise<void>;
}

/** Its writes throw `lock-lost` unless the lock is still ours. */
export interface HeldLock extends NoteWriter {
  /** Aborts, with a `lock-lost` error, once the lock may belong to someone else. */
  readonly lost: AbortSignal;
  /** Asks the server, and throws `lock-lost` unless the lock is ours. Called right before each disruptive step. */
  confirm(): Promise<void>;
  /** As of the last renewal. */
  notes(): Notes;
  /** Never throws: a lock that cannot be released expires. Notes stay. */
  release(): Promise<void>;
}

export interface LockReader {
  read(): Promise<LockState>;
}

/** Its notes can be changed while another run holds it, which is how that run is halted. */
export interface Lock extends LockReader, NoteWriter {
  /**
   * Takes a free lock. Watches a held one: a renewal proves its holder alive, and a record unchanged
   * for one lease duration on our own clock proves it dead.
   */
  acquire(
    identity: string,
    options: { signal: AbortSignal; onWait: (holder: LockHolder) => void },
  ): Promise<{ held: HeldLock } | { heldBy: LockHolder }>;
}

export interface Permission {
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
}

/**
 * The read-only calls. Each has a deadline and follows the retry policy of `Patience`. Codes:
 * `api-not-found`, `api-forbidden`, `api-unauthorized`, `api-conflict`, `api-unavailable`,
 * `api-error`.
 */
export interface ClusterReader {
  readonly server: string;
  /** The UID of the kube-system namespace. */
  identity(): Promise<string>;
  /** Unvalidated JSON. */
  getObject(ref: ObjectRef): Promise<unknown>;
  /** Nodes labelled `kubernetes.io/os=windows`, narrowed by a further label selector if given. */
  windowsNodes(selector?: string): Promise<ClusterNode[]>;
  /**
   * All Windows Nodes, for a caller that asks often. The first call lists them and starts a watch,
   * which answers later calls until the signal aborts.
   */
  watchedNodes(signal: AbortSignal): Promise<ClusterNode[]>;
  /** As `watchedNodes`, and proved to be current. Call this before each cordon. */
  freshNodes(signal: AbortSignal): Promise<ClusterNode[]>;
  linuxNodes(): Promise<ClusterNode[]>;
  /** Null when there is no such Node. */
  node(name: string): Promise<ClusterNode | null>;
  /** What would stop a drain of each of these nodes now. */
  drainBlockers(
    nodes: readonly string[],
    policy: DrainPolicy,
  ): Promise<ReadonlyMap<string, readonly DrainBlocker[]>>;
  /**
   * Waits until the budgets over a node's pods have room, or the time is up. False if there was
   * nothing to wait for.
   */
  awaitBudgets(node: string, options: BudgetWait): Promise<boolean>;
  budgetsOn(node: string): Promise<BudgetUse[]>;
  daemonPods(node: string): Promise<DaemonPod[]>;
  /** Whether the DaemonSet, given as `namespace/name`, exists and selects this Node. */
  wantsPodOn(daemonSet: string, node: ClusterNode): Promise<boolean>;
  workloadsOn(node: string): Promise<(MovedWorkload & PodsOfWorkload)[]>;
  podsOf(workload: MovedWorkload): Promise<PodsOfWorkload>;
  failedPulls(): Promise<FailedPull[]>;
  nodesRunning(image: string): Promise<string[]>;
  /** The image references of the pods on one node. */
  podImages(node: string): Promise<string[]>;
  allows(permission: Permission): Promise<boolean>;
  /**
   * Calls `onChange` when the object is created, changed or deleted, or when the set of Windows
   * Nodes changes, and once when the watch is first in place. Reconnects until the signal aborts,
   * and then resolves. `onError` hears of a lasting fault once.
   */
  watch(
    target: ObjectRef | 'windows-nodes',
    options: { signal: AbortSignal; onChange: () => void; onError: (error: unknown) => void },
  ): Promise<void>;
  close(): void;
}

export interface Cluster extends ClusterReader {
  /**
   * Reads the Node, asks `decide` for a patch (null for none) and applies it only if the Node has not
   * changed meanwhile; otherwise it starts over. An answer can be lost, so `decide` may be shown the
   * result of its own patch. Whatever `decide` throws is passed on.
   */
  updateNode(name: string, decide: (node: ClusterNode) => NodePatch | null): Promise<ClusterNode>;
  /** As `updateNode`, for the annotations of any object. */
  annotate(
    ref: ObjectRef,
    decide: (annotations: ClusterNode['annotations']) => NodePatch['annotations'] | null,
  ): Promise<void>;
  /** Evicts until a fresh listing shows nothing left to evict. Expects the Node to be cordoned. */
  drain(node: string, options: DrainOptions): Promise<void>;
  /** One attempt, with a short deadline. */
  recordEvent(
    node: Pick<ClusterNode, 'name' | 'uid'>,
    event: { type: 'Normal' | 'Warning'; reason: string; message: string },
  ): Promise<void>;
  lease(options: { namespace: string; name: string; durationMs: number }): Lock;
}
