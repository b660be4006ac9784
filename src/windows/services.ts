import type { RawProcess, RawService, Requests } from './protocol.js';
import type {
  HostFacts,
  OverrideLayer,
  ServiceFacts,
  ServiceOverride,
  ServiceProcess,
} from './types.js';

/** Programs that only launch another. */
const WRAPPERS = '^(nssm.*|powershell|pwsh|cmd|kube-log-runner|rke2|eks-windowsservicehost)$';
/** Services whose PowerShell script keeps running, and starts its program only now and then. */
const SCRIPTED = '^(CalicoNode|CalicoConfd)$';
/** Consoles, and containerd's shims, whose children are containers. */
const IGNORED = '^(conhost|containerd-shim.*)$';

const RKE2_PROGRAMS = ['kubelet', 'containerd', 'kube-proxy'];

/** Node services that make HTTP calls, with the programs that do their work. */
const WELL_KNOWN = new Map([
  ['kubelet', ['kubelet']],
  ['containerd', ['containerd']],
  ['docker', ['dockerd']],
  ['kube-proxy', ['kube-proxy']],
  ['antrea-agent', ['antrea-agent']],
  ['rke2', RKE2_PROGRAMS],
  ['rancher-wins', ['wins']],
  ['hybrid-overlay-node', ['hybrid-overlay-node']],
  ['cloud-node-manager', ['cloud-node-manager']],
  ['windows-instance-config-daemon', ['windows-instance-config-daemon']],
]);

/**
 * Network add-ons' services. Verified only while running: a stopped one may be left from another
 * add-on.
 */
const ADD_ONS = new Map([
  ['kubeproxy', ['kube-proxy', 'kubeproxy']],
  ['flanneld', ['flanneld']],
  ['CalicoNode', ['calico', 'powershell', 'pwsh']],
  ['CalicoConfd', ['calico', 'powershell', 'pwsh']],
  ['CalicoFelix', ['calico']],
]);

const KNOWN = [...WELL_KNOWN, ...ADD_ONS];

export function serviceQuery(
  names: readonly string[] | null,
): Pick<Requests['observe'], 'services' | 'wrappers' | 'scripted' | 'ignored'> {
  const services = names ?? KNOWN.map(([name]) => name);
  return { services, wrappers: WRAPPERS, scripted: SCRIPTED, ignored: IGNORED };
}

export function toServiceFacts(
  names: readonly string[] | null,
  installed: readonly RawService[],
): ServiceFacts[] {
  if (!names) return installed.filter((raw) => isExpected(raw, installed)).map(toService);
  return names.map((name) => {
    const raw = installed.find((service) => service.name === name);
    return raw ? toService(raw) : { name, installed: false, processes: [], overrides: [] };
  });
}

export function otherServices(
  verified: readonly ServiceFacts[],
  installed: readonly RawService[],
): HostFacts['otherServices'] {
  return installed
    .filter((raw) => !verified.some(({ name }) => name === raw.name))
    .map((raw) => ({ name: raw.name, overrides: overrides(raw) }));
}

/** Null if the kubeconfig names no server or several: a guess could refuse a good rollout. */
export function kubeletServer(installed: readonly RawService[]): string | null {
  const kubelets = installed.flatMap(workers).filter(({ name }) => name.includes('kubelet'));
  const [server, ...others] = new Set(kubelets.flatMap(({ apiServers }) => apiServers));
  return others.length === 0 ? (server ?? null) : null;
}

function isExpected(raw: RawService, installed: readonly RawService[]): boolean {
  if (ADD_ONS.has(raw.name)) return workers(raw).length > 0;
  // AKS, which alone has a kubeproxy, starts its demand-start kubelet from a scheduled task.
  const isAksKubelet = raw.name === 'kubelet' && installed.some(({ name }) => name === 'kubeproxy');
  return WELL_KNOWN.has(raw.name) && (raw.running || raw.automatic || isAksKubelet);
}

function toService(raw: RawService): ServiceFacts {
  return {
    name: raw.name,
    installed: true,
    processes: workers(raw).map(toProcess),
    overrides: overrides(raw),
  };
}

/** A start script also runs tools of its own, which must not pass for the service's program. */
function workers(service: RawService): RawProcess[] {
  return service.processes.filter(({ name, launchedBy }) => {
    if (launchedBy.length === 0) return true;
    const programs = launchedBy.includes('rke2')
      ? RKE2_PROGRAMS
      : KNOWN.find(([known]) => known.toLowerCase() === service.name.toLowerCase())?.[1];
    return programs?.some((program) => name.includes(program)) ?? true;
  });
}

function toProcess(raw: RawProcess): ServiceProcess {
  const { name, pid, launchedBy, environment, problem, writtenSince } = raw;
  if (writtenSince) return { name, pid, launchedBy, environment: null, writtenSince };
  const variables = environment === null ? null : parseEnvironment(environment);
  if (variables) return { name, pid, launchedBy, environment: variables };
  const unreadableBecause = problem ?? 'its environment block is cut short';
  return { name, pid, launchedBy, environment: null, unreadableBecause };
}

/** A block is `NAME=value` strings, each ended by a NUL, up to an empty one. */
function parseEnvironment(base64: string): Map<string, string> | null {
  const block = Buffer.from(base64, 'base64').toString('utf16le');
  const end = block.indexOf('\0\0');
  if (end === -1 && !block.endsWith('\0')) return null;
  const variables = new Map<string, string>();
  for (const entry of block.slice(0, end).split('\0')) {
    // From 1, because the names of per-drive directories start with `=`.
    const split = entry.indexOf('=', 1);
    const name = entry.slice(0, split).toUpperCase();
    // Of two entries with one name, Windows finds the first.
    if (split !== -1 && !variables.has(name)) variables.set(name, entry.slice(split + 1));
  }
  return variables;
}

function overrides({ name, usesNssm, overrides }: RawService): ServiceOverride[] {
  return overrides
    .filter(({ layer, entries }) => entries.length > 0 && (usesNssm || layer === 'Environment'))
    .map(({ layer, entries }) => ({ layer, registryValue: registryValue(name, layer), entries }));
}

function registryValue(service: string, layer: OverrideLayer): string {
  const path = layer === 'Environment' ? layer : `Parameters\\${layer}`;
  return `HKLM\\SYSTEM\\CurrentControlSet\\Services\\${service}\\${path}`;
}
