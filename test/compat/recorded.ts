/**
 * `recorded/` holds what commit 2fdd91d stored and accepted. Clusters keep such state, so never edit
 * a recording to make a change pass.
 */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { LEASE, World } from '../faults/world.js';
import { LEASES } from '../harness/support/cluster.js';
import { LEDGER } from '../harness/support/evidence.js';
import { PODS } from '../harness/support/workloads.js';

type Texts = Record<string, string>;

interface RecordedHost {
  boot: number;
  /** The machine variables at its last boot, and those of today. */
  bootedWith: Texts;
  registry: Texts;
  containerdEnvironment?: string[];
  certificates?: string[];
  ledger: string | null;
  cordoned: boolean;
  annotations: Texts;
}

interface Recording {
  lease: { annotations: Texts; spec: object };
  hosts: Record<string, RecordedHost>;
}

export function recorded(file: string): string {
  return readFileSync(new URL(`recorded/${file}`, import.meta.url), 'utf8');
}

export function recordedAnnotations(name: string, node: string): Texts {
  return (parse(recorded(`${name}.yaml`)) as Recording).hosts[node].annotations;
}

/** Two nodes as 2fdd91d left them, with an empty log but for the cordon of an open turn. */
export async function recordedWorld(name: string): Promise<World> {
  const { lease, hosts }: Recording = parse(recorded(`${name}.yaml`));
  const world = new World(2, { rebootTimeoutMs: 60_000 });
  world.inventory = { ...world.inventory, antrea: { ...world.inventory.antrea, cleanup: 'off' } };
  for (const [host, state] of Object.entries(hosts)) await restoreHost(world, host, state);
  await world.clock.advance(120_000);
  world.log.length = 0;
  world.crushedPods.length = 0;
  for (const [host, state] of Object.entries(hosts)) restoreNode(world, host, state);

  // The note of a restart names its Node by the UID, which each cluster makes up anew.
  const { uid } = world.node('win-1').metadata;
  const annotations = JSON.parse(JSON.stringify(lease.annotations).replace(/7c0ffee0[\w-]+/, uid));
  world.api('POST', LEASES, {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { name: 'wproxy', namespace: 'kube-system', annotations },
    spec: lease.spec,
  });
  return world;
}

export function annotateLease(world: World, annotations: Texts): void {
  world.api('PATCH', LEASE, { metadata: { annotations } });
}

async function restoreHost(world: World, name: string, state: RecordedHost): Promise<void> {
  const host = world.host(name);
  const setVariables = async (values: Texts) => {
    for (const variable of Object.keys({ ...state.bootedWith, ...state.registry })) {
      await host.setMachineVariable(variable, values[variable] ?? null);
    }
  };
  await setVariables(state.bootedWith);
  await host.setServiceOverride('containerd', 'Environment', state.containerdEnvironment ?? null);
  for (let boot = 1; boot < state.boot; boot++) await world.clock.run(host.restart());
  await setVariables(state.registry);
  for (const thumbprint of state.certificates ?? []) host.machine.certificates.add(thumbprint);
  await host.writeFile(LEDGER, state.ledger);
}

function restoreNode(world: World, name: string, { cordoned, annotations }: RecordedHost): void {
  if (!cordoned) return;
  world.patchNode(name, { metadata: { annotations }, spec: { unschedulable: true } });
  if (JSON.parse(annotations['wproxy/turn']).phase === 'draining') return;
  const { items } = world.api('GET', `${PODS}?fieldSelector=spec.nodeName%3D${name}`);
  for (const { metadata } of items) {
    if (metadata.labels.app === 'web') world.api('DELETE', `${PODS}/${metadata.name}`);
  }
}
