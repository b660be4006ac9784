import type { Inventory, RolloutSettings } from '../../src/inventory/types.js';
import { hostAddress } from '../harness/fleet/files.js';
import type { FleetLogEntry, Misbehaviour } from '../harness/fleet/types.js';
import { SimCluster } from '../harness/sim/cluster/cluster.js';
import type { Json } from '../harness/sim/cluster/resources.js';
import { SimHost } from '../harness/sim/host.js';
import { VirtualClock } from '../harness/sim/virtual-clock.js';
import { Process, type ProcessOptions } from './process.js';
import { inventoryWith } from './settings.js';

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';
export const LEASE = `${LEASES}/wproxy`;

/** The `detail` of a `shutdown` in the log that wproxy did not ask for. */
export const STRAY = 'stray';

/** Long enough for a restart to outlast a dead run's lock. */
const USUAL: Misbehaviour = { notReadyWhenHolding: 'bad.example', downtimeMs: 40_000 };

/** The simulated fleet without sockets and in virtual time, so that a rollout takes milliseconds. */
export class World {
  readonly clock = new VirtualClock();
  readonly log: FleetLogEntry[] = [];
  readonly hosts: (SimHost & { address: string })[];
  readonly cluster: SimCluster;
  readonly processes: Process[] = [];
  /** Pods that a drain should have moved, found on a host as it went down. */
  readonly crushedPods: string[] = [];
  inventory: Inventory;
  /** Runs whose names are taken, because their records were put here from elsewhere. */
  earlierRuns = 0;
  /** Hosts in a restart that wproxy did not ask for. */
  readonly #straying = new Set<string>();

  constructor(nodes = 3, rollout: Partial<RolloutSettings> = {}) {
    const { clock } = this;
    const log = (entry: FleetLogEntry) => {
      const stray = entry.event === 'shutdown' && this.#straying.has(entry.host);
      this.log.push(stray ? { ...entry, detail: STRAY } : entry);
      if (entry.event === 'boot') this.#straying.delete(entry.host);
      if (entry.event === 'shutdown' && !stray)
        this.crushedPods.push(...this.workloadsOn(entry.host));
    };
    this.inventory = inventoryWith(rollout);
    this.hosts = Array.from({ length: nodes }, (_, index) => {
      const apiServer = 'https://api.cluster.example:6443';
      const host = new SimHost({ name: `win-${index + 1}`, clock, apiServer, log });
      void host.misbehave(USUAL);
      return Object.assign(host, { address: hostAddress(index + 1) });
    });
    this.cluster = new SimCluster({ clock, hosts: this.hosts, log });
  }

  host(name: string) {
    return this.hosts.find((host) => host.name === name)!;
  }

  misbehave(name: string, how: Misbehaviour = {}) {
    return this.host(name).misbehave({ ...USUAL, ...how });
  }

  /** Restarts a host as Windows Update would. Does nothing to one that is restarting already. */
  strayReboot(name: string) {
    const host = this.host(name);
    if (host.restarting) return;
    this.#straying.add(name);
    void host.restart();
  }

  api(method: string, path: string, body?: unknown): Json {
    const reply = this.cluster.handle(method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(reply.body)}`);
    return reply.body;
  }

  node(name: string): Json {
    return this.api('GET', `/api/v1/nodes/${name}`);
  }

  patchNode(name: string, patch: object) {
    this.api('PATCH', `/api/v1/nodes/${name}`, patch);
  }

  /** As `kubectl replace --force` does, from a manifest or from a backup. */
  replaceLease(annotations: object = {}) {
    this.cluster.handle('DELETE', LEASE);
    const metadata = { name: 'wproxy', namespace: 'kube-system', annotations };
    this.api('POST', LEASES, {
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata,
      spec: {},
    });
  }

  start(options: ProcessOptions = {}) {
    const process = new Process(
      this,
      `run-${this.earlierRuns + this.processes.length + 1}`,
      options,
    );
    this.processes.push(process);
    return process;
  }

  /** One whole run. Null if it was killed. */
  attempt(options: ProcessOptions = {}) {
    return this.clock.run(this.start(options).ended);
  }

  async run(options: ProcessOptions = {}) {
    return (await this.attempt(options))!;
  }

  /** The hosts that `event` happened to, in order. */
  hostsThat(event: FleetLogEntry['event']) {
    return this.log.filter((entry) => entry.event === event).map(({ host }) => host);
  }

  /** The hosts that went down because wproxy asked, in order. */
  restartedByWproxy() {
    const asked = this.log.filter(({ event, detail }) => event === 'shutdown' && detail !== STRAY);
    return asked.map(({ host }) => host);
  }

  cordoned() {
    const { items } = this.api('GET', '/api/v1/nodes');
    return items
      .filter((node: Json) => node.spec.unschedulable)
      .map((node: Json) => node.metadata.name);
  }

  /** The pods that a drain would still have to move. */
  workloadsOn(name: string): string[] {
    return this.api('GET', `/api/v1/pods?fieldSelector=spec.nodeName%3D${name}`)
      .items.filter(({ metadata }: Json) => metadata.ownerReferences?.[0].kind !== 'DaemonSet')
      .filter(({ metadata }: Json) => !metadata.deletionTimestamp)
      .map(({ metadata }: Json) => metadata.name);
  }
}
