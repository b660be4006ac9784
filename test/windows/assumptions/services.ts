import assert from 'node:assert/strict';
import type { ServiceFacts } from '../../../src/windows/types.js';
import { type Assumption, NotShown } from '../assumption.js';
import type { NodeUnderTest } from '../node.js';

/** Services whose program has the service's name, whatever launches it. */
const NAMED_AFTER_PROGRAM = ['kubelet', 'containerd', 'kube-proxy', 'antrea-agent'];

/** A site that sets `verification: boot` has security software that a try could alarm. */
function requireMemoryReads(node: NodeUnderTest): void {
  if (node.workspace.inventory.verification === 'boot') {
    throw new NotShown('With verification: boot, no process is opened.');
  }
}

async function scratchProcess(node: NodeUnderTest) {
  requireMemoryReads(node);
  return node.once<{ commandLine: string; hasVariable: boolean; order: string[] }>(
    'scratch-process',
  );
}

async function runningServices(node: NodeUnderTest): Promise<ServiceFacts[]> {
  const running = (await node.facts()).services.filter(({ processes }) => processes.length > 0);
  if (running.length === 0) throw new NotShown("None of the inventory's services runs here.");
  return running;
}

/** By upper-case name. Those that Windows or NSSM would expand first are left out. */
function overridesOf({ overrides }: ServiceFacts): [string, string][] {
  // NSSM's AppEnvironment replaces all that came before it.
  const start = overrides.findIndex(({ layer }) => layer === 'AppEnvironment');
  const entries = overrides.slice(Math.max(start, 0)).flatMap(({ entries }) => entries);
  const pairs = entries.flatMap((entry) => {
    const [, name, value] = /^([^=]+)=(.+)$/.exec(entry) ?? [];
    return name ? [[name.toUpperCase(), value] as const] : [];
  });
  return [...new Map(pairs)].filter(([, value]) => !value.includes('%'));
}

export const SERVICES: Assumption[] = [
  {
    id: 'process-layout',
    claim:
      "A process's environment and command line lie at the undocumented offsets that wproxy reads",
    async check(node) {
      const { commandLine, hasVariable } = await scratchProcess(node);
      assert.ok(
        commandLine.includes(node.scratch),
        'The command line is not the one it was given.',
      );
      assert.ok(hasVariable, 'The environment lacks a variable that the process was given.');
    },
  },
  {
    id: 'process-order',
    claim: 'Windows lists processes in the order of their start',
    async check(node) {
      // Containers have a services.exe too, of which only the first is the host's.
      const order = [...new Set((await scratchProcess(node)).order)].join(', ');
      assert.ok(order === 'services, parent, child', `The order is: ${order}.`);
    },
  },
  {
    id: 'services-readable',
    claim: "An administrator may read each running service's environment",
    wineLacks: 'enforces no access rights',
    async check(node) {
      requireMemoryReads(node);
      for (const { name, processes } of await runningServices(node)) {
        for (const { environment, unreadableBecause } of processes) {
          assert.ok(environment, `${name} is unreadable: ${unreadableBecause}.`);
        }
      }
    },
  },
  {
    id: 'launchers-known',
    claim: 'wproxy follows every launcher between a node service and its program',
    labStandIn: 'NSSM and the node services',
    async check(node) {
      const known = (await node.facts()).services.filter(
        ({ name, installed }) => installed && NAMED_AFTER_PROGRAM.includes(name),
      );
      if (known.length === 0) throw new NotShown('The node has no kubelet or containerd service.');
      for (const { name, processes } of known) {
        const found = processes.map((process) => process.name);
        assert.ok(
          found.some((program) => program.includes(name)),
          `For the service ${name}, wproxy finds ${found.join(', ') || 'no running program'}.`,
        );
      }
    },
  },
  {
    id: 'overrides-win',
    claim: "A service's Environment, AppEnvironment and AppEnvironmentExtra reach its process",
    labStandIn: 'NSSM and the node services',
    async check(node) {
      requireMemoryReads(node);
      const cases = (await runningServices(node)).flatMap((service) =>
        service.processes
          // A start script may set any variable again.
          .filter(({ launchedBy }) => launchedBy.every((name) => name.startsWith('nssm')))
          .flatMap(({ environment }) =>
            overridesOf(service).map(([variable, value]) => ({
              what: `${variable} of ${service.name}`,
              isHeld: environment?.get(variable) === value,
            })),
          ),
      );
      if (cases.length === 0) throw new NotShown('No service has variables of its own.');
      const missed = cases.filter(({ isHeld }) => !isHeld).map(({ what }) => what);
      assert.ok(
        missed.length === 0,
        `The process holds another ${missed.join(', ')}. If you changed that since the service started, restart it.`,
      );
    },
  },
];
