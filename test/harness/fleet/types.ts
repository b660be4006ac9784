/** What the lab and the simulated fleet both offer, so that one suite runs on either. */

export type FleetKind = 'lab' | 'sim';

export type OverrideLayer = 'Environment' | 'AppEnvironment' | 'AppEnvironmentExtra';

export interface WinHttpSetting {
  proxy: string;
  bypass: string;
}

/** Ways for a host to misbehave. Each call to `misbehave` replaces the last. */
export interface Misbehaviour {
  /** The Node stays NotReady while the running kubelet holds a variable containing this text. */
  notReadyWhenHolding?: string;
  /** New pods cannot pull their images while the running kubelet holds a variable containing this text. */
  pullsFailWhenHolding?: string;
  /** How long a new pod takes to turn ready. Simulated fleet only. */
  podStartMs?: number;
  /** The host goes down at its next restart and stays down until this is lifted. */
  neverReturns?: boolean;
  /** Machine variables that policy puts back at every boot, before services start. */
  policyAtBoot?: Record<string, string | null>;
  /** Nothing listens on the SSH port. */
  sshDown?: boolean;
  /** The SSH port accepts connections and never answers. Simulated fleet only. */
  sshSilent?: boolean;
  /** Extra time that a restart keeps the host down. */
  downtimeMs?: number;
  /** A restart skips the shutdown scripts, as a hard reset does. */
  skipsShutdownScripts?: boolean;
}

/** A proxy that opens every TLS connection, and reaches only the fleet's own names. */
export interface InspectingProxySettings {
  /** The certificate and the key that it signs with, in PEM. */
  signer: { pem: string; key: string };
  /** The CA by which it judges the servers behind it. */
  serverCA: string;
  login: { user: string; password: string };
  /** Offers NTLM in place of Basic, so that no password is right. */
  ntlm?: boolean;
}

/** Reads and changes a host without going through wproxy's own code. */
export interface FleetHost {
  machineVariables(): Promise<Record<string, { value: string; kind: string }>>;
  /** `kind` is `String` (the default) or `ExpandString`; a null value deletes. */
  setMachineVariable(name: string, value: string | null, kind?: string): Promise<void>;
  /** The environment as the service's own process reports it. */
  serviceEnvironment(service: string): Promise<Record<string, string>>;
  serviceOverride(service: string, layer: OverrideLayer): Promise<string[] | null>;
  /** `NAME=value` entries; they take effect at the next boot. */
  setServiceOverride(
    service: string,
    layer: OverrideLayer,
    entries: string[] | null,
  ): Promise<void>;
  /** Upper-case SHA-1 thumbprints in `LocalMachine\Root`. */
  rootCertificates(): Promise<string[]>;
  addRootCertificate(derBase64: string): Promise<void>;
  /** Upper-case SHA-1 thumbprints in `LocalMachine\CA`. */
  intermediateCertificates(): Promise<string[]>;
  /** Both parts are empty where WinHTTP goes direct. */
  winHttpProxy(): Promise<WinHttpSetting>;
  setWinHttpProxy(setting: WinHttpSetting): Promise<void>;
  /** What a Go program gets for a URL with this service's environment: `HTTP 401`, or its error. */
  fetchAs(service: string, url: string): Promise<string>;
  /** Paths of the PowerShell shutdown scripts that Group Policy would run, in order. */
  shutdownScripts(): Promise<string[]>;
  /** Takes a Windows path; null when there is no such file. */
  readFile(path: string): Promise<string | null>;
  writeFile(path: string, text: string | null): Promise<void>;
  /** Restarts the host as an admin would, and returns once it is back. */
  restart(): Promise<void>;
  misbehave(how: Misbehaviour): Promise<void>;
}

/** The fleet's own record of what happened to it. `at` is in milliseconds since the epoch. */
export interface FleetLogEntry {
  at: number;
  host: string;
  event:
    | 'ssh-connection'
    | 'powershell' // detail: the command line
    | 'antrea-cleanup' // detail: the arguments that Clean-AntreaNetwork.ps1 got
    | 'shutdown'
    | 'boot'
    | 'ready' // the Node first shows the new bootID and Ready
    | 'cordon'
    | 'uncordon';
  detail?: string;
}

/** A fleet as its own process holds it. */
export interface RunningFleet {
  host(name: string): FleetHost;
  log(): Promise<FleetLogEntry[]>;
  /** Starts it, or gives it other settings at the same URL. It lasts until the next reset. */
  inspectingProxy(settings: InspectingProxySettings): Promise<string>;
  /** Back to the state of a new fleet, with an empty log. Ports and keys stay. */
  reset(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts a fleet and writes `inventory.yaml`, `kubeconfig`, `known_hosts` and a key into `dir`. */
export type StartFleet = (dir: string, nodes: number) => Promise<RunningFleet>;

/** A fleet as a test holds it. */
export interface Fleet extends RunningFleet {
  kind: FleetKind;
  dir: string;
  /** A call as cluster admin; PATCH is a merge patch. */
  api(method: string, path: string, body?: unknown): Promise<{ status: number; body: unknown }>;
}
