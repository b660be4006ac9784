import assert from 'node:assert/strict';
import { NodeMatcher } from '../../../src/fleet/match.js';
import { type Assumption, NotShown } from '../assumption.js';
import type { NodeUnderTest } from '../node.js';

interface Process {
  name: string;
  id: number;
  parent: number;
}

function processesOf(node: NodeUnderTest) {
  return node.once<{
    processes: Process[];
    managerSession: number;
    privileges: Record<string, boolean>;
  }>('processes');
}

/** The nearest ancestor that is no shell. Parents are listed before their children. */
function launcherOf(child: Process, all: Process[]): Process | undefined {
  const parent = all.slice(0, all.indexOf(child)).find(({ id }) => id === child.parent);
  return parent && /^(powershell|pwsh|cmd)$/.test(parent.name) ? launcherOf(parent, all) : parent;
}

export const BOOTS: Assumption[] = [
  {
    id: 'boot-id',
    claim: "The registry's BootId is the boot ID that kubelet publishes",
    labStandIn: 'kubelet',
    async check(node) {
      const cluster = await node.workspace.clusters.own();
      if (!cluster) throw new NotShown('The inventory has no cluster.');
      const { bootId, computerName } = await node.facts();
      if (bootId === null) throw new NotShown('The node keeps no BootId.');
      const matcher = new NodeMatcher(await cluster.windowsNodes());
      const published = matcher.match(node.host.summary, computerName).bootId;
      assert.ok(published === bootId, `The registry has ${bootId}, and the Node has ${published}.`);
    },
  },
  {
    id: 'service-manager',
    claim: "The first services.exe that Windows lists is the host's own, not a container's",
    wineLacks: 'has neither sessions nor containers',
    async check(node) {
      const { managerSession, processes } = await processesOf(node);
      assert.ok(managerSession === 0, `It runs in session ${managerSession}.`);
      const managers = processes.filter(({ name }) => name === 'services');
      if (managers.length < 2) throw new NotShown('No container runs here.');
    },
  },
  {
    id: 'may-restart',
    claim: 'An SSH login has the rights to restart the node',
    wineLacks: 'enforces no access rights',
    async check(node) {
      for (const [privilege, isHeld] of Object.entries((await processesOf(node)).privileges)) {
        assert.ok(isHeld, `The login lacks ${privilege}.`);
      }
    },
  },
  {
    id: 'antrea-found',
    claim:
      "A node that runs Antrea has its service or driver, and Antrea's pod descends from a shim",
    labStandIn: 'Antrea',
    async check(node) {
      const { processes } = await processesOf(node);
      const { antrea } = await node.facts();
      const agent = processes.find(({ name }) => name === 'antrea-agent');
      if (!agent || !antrea) throw new NotShown('Antrea does not run here, or its cleanup is off.');
      assert.ok(antrea.installed, 'antrea-agent runs, but there is no OVSExt driver or service.');
      const launcher = launcherOf(agent, processes)?.name ?? 'a process that has ended';
      assert.ok(
        /^(services$|nssm|containerd-shim)/.test(launcher),
        `antrea-agent was started by ${launcher}.`,
      );
    },
  },
];
