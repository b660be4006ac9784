import { randomUUID } from 'node:crypto';
import { systemClock } from '../../../src/support/clock.js';
import { hostAddress, newKeyPair, writeFleetFiles } from '../fleet/files.js';
import type { FleetLogEntry, Misbehaviour, StartFleet } from '../fleet/types.js';
import { SimCluster } from './cluster/cluster.js';
import { serveCluster } from './cluster/server.js';
import { SimHost, type SimHostOptions } from './host.js';
import { SimInspectingProxy } from './proxy-inspecting.js';
import { loopbackProbe } from './proxy-probe.js';
import { startProxyServer } from './proxy-server.js';
import { startSshServer, type PortState } from './ssh-server.js';

const USER = 'Administrator';

export interface ApiTraffic {
  readonly at: number;
  readonly bytes: number;
}

/** Every host listens on 127.0.0.1, the only loopback address that macOS has, on its own port. */
export const startSimFleet: StartFleet = async (dir, nodes) => {
  const entries: FleetLogEntry[] = [];
  const log = (entry: FleetLogEntry) => void entries.push(entry);
  const [clock, token, clientKey] = [systemClock, randomUUID(), newKeyPair()];

  const hosts = Array.from({ length: nodes }, (_, index) => {
    const options = {
      name: `win-${index + 1}`,
      clock,
      log,
      probe: loopbackProbe,
      // Read late: the cluster is made from the hosts, and has no address until then.
      get apiServer(): string {
        return api.url;
      },
    };
    return new NetworkedHost(options, hostAddress(index + 1));
  });
  const proxy = await startProxyServer();
  const inspecting = new SimInspectingProxy();
  const cluster = new SimCluster({ clock, hosts, log, proxyUrl: proxy.url });
  addApiService(cluster);
  const traffic: ApiTraffic[] = [];
  const api = await serveCluster(cluster, {
    token,
    onTraffic: (text) => traffic.push({ at: Date.now(), bytes: Buffer.byteLength(text) }),
  });
  const sshds = await Promise.all(hosts.map((host) => serveHost(host, clientKey.public, log)));
  await writeFleetFiles(dir, {
    user: USER,
    clientKey,
    hosts: sshds.map(({ endpoint }) => endpoint),
    api: { server: api.url, token },
  });

  return {
    host(name) {
      const host = hosts.find((candidate) => candidate.name === name);
      if (!host) throw new Error(`The fleet has no host ${name}`);
      return host;
    },
    log: async () => [...entries],
    inspectingProxy: (settings) => inspecting.start(settings),
    /** Beyond the shared calls: what the API server was asked since the last reset. */
    apiRequests: async () => [...cluster.requests],
    apiTraffic: async () => [...traffic],
    /** Makes the first `count` hosts mirror the first. */
    async mirrorFirstHost(count: number) {
      for (const host of hosts.slice(1, count)) host.mirror(hosts[0]);
    },
    async reset() {
      for (const { server } of sshds) server.dropConnections();
      for (const host of hosts) host.reset();
      cluster.reset();
      addApiService(cluster);
      await inspecting.stop();
      entries.length = 0;
      traffic.length = 0;
    },
    async stop() {
      for (const host of hosts) host.stop();
      cluster.stop();
      await inspecting.stop();
      await Promise.all([api.close(), proxy.stop(), ...sshds.map(({ server }) => server.stop())]);
    },
  };
};

/** As the lab's API server makes it. */
function addApiService(cluster: SimCluster): void {
  const service = { metadata: { name: 'kubernetes' }, spec: { clusterIP: '10.96.0.1' } };
  cluster.handle('POST', '/api/v1/namespaces/default/services', service);
  cluster.requests.length = 0;
}

class NetworkedHost extends SimHost {
  #isSilent = false;

  /** `address` is what its Node shows; nothing listens there. */
  constructor(
    options: SimHostOptions,
    readonly address: string,
  ) {
    super(options);
  }

  get portState(): PortState {
    if (this.#isSilent) return 'silent';
    return this.acceptsSsh ? 'open' : 'down';
  }

  override misbehave(how: Misbehaviour): Promise<void> {
    this.#isSilent = how.sshSilent ?? false;
    return super.misbehave(how);
  }

  override reset(): void {
    this.#isSilent = false;
    super.reset();
  }
}

async function serveHost(host: NetworkedHost, clientKey: string, log: SimHostOptions['log']) {
  const hostKey = newKeyPair();
  const server = await startSshServer({
    hostKey: hostKey.private,
    user: USER,
    clientKey,
    state: () => host.portState,
    onLogin: () => log({ at: Date.now(), host: host.name, event: 'ssh-connection' }),
    exec: (command, stdin) => host.exec(command, stdin),
  });
  host.onPower((up) => up || server.dropConnections());
  return {
    server,
    endpoint: { name: host.name, address: '127.0.0.1', port: server.port, hostKey },
  };
}
