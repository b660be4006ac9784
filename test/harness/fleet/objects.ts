/** The Kubernetes objects that a new fleet holds. */

const WINDOWS = { 'kubernetes.io/os': 'windows' };

export const NO_PROXY = '.cluster.local,.svc,10.96.0.0/12,127.0.0.0/8,127.0.0.1,localhost';

export interface NodeIdentity {
  readonly name: string;
  readonly address: string;
}

/** What the registry of host number `n` holds as `MachineGuid`. */
export function machineGuid(n: number): string {
  return `5f1c9a52-7d3e-4b60-9c41-${String(n).padStart(12, '0')}`;
}

export function nodeObject(host: NodeIdentity, bootId: string) {
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: host.name, labels: { ...WINDOWS, 'kubernetes.io/hostname': host.name } },
    spec: {},
    status: nodeStatus(host, bootId, true),
  };
}

/** What the host's kubelet posts. */
export function nodeStatus({ name, address }: NodeIdentity, bootId: string, ready: boolean) {
  const now = new Date().toISOString().replace(/\.\d+/, '');
  const resources = { cpu: '4', memory: '16Gi', pods: '110' };
  return {
    addresses: [
      { type: 'InternalIP', address },
      { type: 'Hostname', address: name },
    ],
    capacity: resources,
    allocatable: resources,
    conditions: [
      {
        type: 'Ready',
        status: ready ? 'True' : 'False',
        reason: ready ? 'KubeletReady' : 'KubeletNotReady',
        message: ready ? 'kubelet is posting ready status' : 'container runtime is not ready',
        lastHeartbeatTime: now,
        lastTransitionTime: now,
      },
    ],
    nodeInfo: {
      bootID: bootId,
      // On Windows, kubelet publishes the computer's name here.
      machineID: name.toUpperCase(),
      operatingSystem: 'windows',
      architecture: 'amd64',
      osImage: 'Windows Server 2022 Datacenter',
      kubeletVersion: 'v1.34.3',
    },
  };
}

/** The status of a pod whose images the kubelet cannot pull. */
export function cannotPull(containers: readonly { name: string; image: string }[] = []) {
  const state = { waiting: { reason: 'ImagePullBackOff' } };
  return {
    phase: 'Pending',
    containerStatuses: containers.map(({ name, image }) => ({
      name,
      image,
      imageID: '',
      ready: false,
      restartCount: 0,
      state,
    })),
  };
}

export function proxyObject(url: string) {
  const settings = { httpProxy: url, httpsProxy: url, noProxy: NO_PROXY };
  return {
    apiVersion: 'config.openshift.io/v1',
    kind: 'Proxy',
    metadata: { name: 'cluster' },
    spec: { ...settings },
    status: { ...settings },
  };
}

/** One pod for each node. */
export function deploymentObject(replicas: number) {
  const spread = {
    maxSkew: 1,
    topologyKey: 'kubernetes.io/hostname',
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: selector('web'),
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace: 'default' },
    spec: {
      replicas,
      selector: selector('web'),
      template: podTemplate('web', { topologySpreadConstraints: [spread] }),
    },
  };
}

export function budgetObject() {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: 'web', namespace: 'default' },
    spec: { maxUnavailable: 1, selector: selector('web') },
  };
}

export function daemonSetObject() {
  return {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name: 'node-agent', namespace: 'default' },
    spec: { selector: selector('node-agent'), template: podTemplate('node-agent') },
  };
}

function selector(app: string) {
  return { matchLabels: { app } };
}

function podTemplate(app: string, spec: object = {}) {
  return {
    metadata: { labels: { app } },
    spec: {
      nodeSelector: { ...WINDOWS },
      containers: [{ name: app, image: `registry.example/${app}:1` }],
      ...spec,
    },
  };
}
