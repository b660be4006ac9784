import { mkdtemp } from 'node:fs/promises';
import { Agent } from 'node:https';
import { join } from 'node:path';
import { apiClient, type ApiAccess } from '../fleet/api.js';
import { hostAddress, newKeyPair, writeFleetFiles, type FleetAccess } from '../fleet/files.js';
import { recordFolder } from '../fleet/ledger.js';
import type { RunningFleet } from '../fleet/types.js';
import { Cluster } from './cluster.js';
import { startControlPlane } from './control-plane.js';
import type { LabExtras } from './extras.js';
import { buildGoClient, goFetch } from './go-client.js';
import { labHost } from './host.js';
import { buildNodeImage } from './image.js';
import { CACHE, installKubernetes, installSystemPackages, withInstallLock } from './install.js';
import { Kubelets } from './kubelets.js';
import { Machine } from './machine.js';
import { writeNodeNames } from './names.js';
import { freePort } from './processes.js';
import { Squid } from './squid.js';
import { SSH_USER, writeSshConfig } from './sshd.js';
import { startTinyproxy, type ForwardProxy } from './tinyproxy.js';

/** Every process goes into the fleet's ledger, from which the daemon ends what `stop` leaves. */
export async function startLabFleet(dir: string, nodes: number): Promise<RunningFleet & LabExtras> {
  const { image, bin, goClient, ctr } = await withInstallLock(async () => {
    await installSystemPackages();
    return {
      bin: await installKubernetes(),
      image: await buildNodeImage(dir),
      goClient: await buildGoClient('fetch'),
      ctr: await buildGoClient('ctr'),
    };
  });
  const controlPlane = await startControlPlane(dir, bin);
  const proxy = await startTinyproxy(dir);
  const extraProxies: ForwardProxy[] = [];
  const squid = new Squid(dir);
  await writeNodeNames(dir);
  const access = await describeFleet(nodes, controlPlane.access);
  await writeFleetFiles(dir, access);
  await writeSshConfig(dir, access);

  // In the cache, since the nodes' disks are hard links into the image.
  const disks = await mkdtemp(join(CACHE, 'running-'));
  recordFolder(dir, disks);

  const api = apiClient(access.api, new Agent({ keepAlive: true, maxSockets: 16 }));
  const cluster = new Cluster(api);
  const machines = new Map<string, Machine>();
  const kubelets = new Kubelets(api, machines);
  for (const host of access.hosts) {
    const prefix = join(disks, host.name);
    const onChange = () => void kubelets.sync();
    machines.set(host.name, new Machine({ dir, prefix, image, ctr, host, access, onChange }));
  }
  const onAll = (work: (machine: Machine) => unknown) => allEnded([...machines.values()].map(work));

  async function renewAlongside(clusterWork: Promise<void>): Promise<void> {
    await allEnded([clusterWork, onAll((machine) => machine.reset())]);
    kubelets.reset();
    await cluster.fill(access.hosts, proxy.url);
    await onAll((machine) => machine.clearLog());
  }

  async function prepareCluster(): Promise<void> {
    await controlPlane.ready();
    await cluster.prepare();
    controlPlane.startControllers();
    kubelets.start(access.api);
  }

  await renewAlongside(prepareCluster());

  return {
    host(name) {
      const machine = machines.get(name);
      if (!machine) throw new Error(`The fleet has no host ${name}`);
      return {
        ...labHost(machine, () => kubelets.sync()),
        fetchAs: (service, url) =>
          machine.change((wine) => goFetch({ dir, wine, goClient }, service, url)),
      };
    },
    log: async () => [...machines.values()].flatMap((it) => it.log()).sort((a, b) => a.at - b.at),
    inspectingProxy: (settings) => squid.start(settings),
    async reset() {
      await squid.stop();
      await Promise.all(extraProxies.splice(0).map((extra) => extra.stop()));
      await renewAlongside(cluster.empty());
    },
    async stop() {
      kubelets.stop();
      await onAll((machine) => machine.stop());
      await controlPlane.stop();
    },
    restartApiServer: (downMs) => controlPlane.restartApiServer(downMs),
    async startProxy(demands) {
      const extra = await startTinyproxy(dir, demands);
      extraProxies.push(extra);
      return extra.url;
    },
  };
}

/** Fails only once all have ended, so that a failed reset does not run on into the next one. */
async function allEnded(work: unknown[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}

async function describeFleet(nodes: number, api: ApiAccess): Promise<FleetAccess> {
  const hosts = [];
  for (let n = 1; n <= nodes; n++) {
    const address = hostAddress(n);
    hosts.push({ name: `win-${n}`, address, port: await freePort(address), hostKey: newKeyPair() });
  }
  return { user: SSH_USER, clientKey: newKeyPair(), hosts, api };
}
