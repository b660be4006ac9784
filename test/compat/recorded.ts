/**
 * `recorded/` holds what each release stored and accepted. Clusters keep such state, so never edit a
 * recording to make a change pass.
 */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import type { RolloutSettings } from '../../src/inventory/types.js';
import { LEASE, World } from '../faults/world.js';
import { LEASES } from '../harness/support/cluster.js';
import { LEDGER } from '../harness/support/evidence.js';
import { PODS } from '../harness/support/workloads.js';

export const RELEASES = ['2fdd91d', '41f1955'];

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

interface RecordedLease {
  annotations: Texts;
  spec?: object;
}

interface Recording {
  time?: string;
  lease: RecordedLease;
  archive?: RecordedLease;
  hosts: Record<string, RecordedHost>;
}

export function recorded(file: string): string {
  return readFileSync(new URL(`recorded/${file}`, import.meta.url), 'utf8');
}

export function recordedAnnotations(name: string, node: string): Texts {
  return (parse(recorded(`${name}.yaml`)) as Recording).hosts[node].annotations;
}

/** The nodes as a release left them, with an empty log but for the cordons of open turns. */
export async function recordedWorld(name: string, rollout: Partial<RolloutSettings> = {}) {
  const { time, lease, archive, hosts }: Recording = parse(recorded(`${name}.yaml`));
  const world = new World(Object.keys(hosts).length, { rebootTimeoutMs: 60_000, ...rollout });
  world.inventory = { ...world.inventory, antrea: { ...world.inventory.antrea, cleanup: 'off' } };
  for (const [host, state] of Object.entries(hosts)) await restoreHost(world, host, state);
  const untilRecorded = time ? Date.parse(time) - world.clock.date().getTime() : 0;
  await world.clock.advance(Math.max(120_000, untilRecorded));
  world.log.length = 0;
  world.crushedPods.length = 0;
  for (const [host, state] of Object.entries(hosts)) restoreNode(world, host, state);
  world.earlierRuns = 100;
  restoreLease(world, 'wproxy', lease);
  if (archive) restoreLease(world, 'wproxy-history', archive);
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

function restoreLease(world: World, name: string, { annotations, spec = {} }: RecordedLease): void {
  // The note of a restart names its Node by the UID, which each cluster makes up anew.
  const withUids = (note: string) =>
    note.replace(
      /"node":"([\w-]+)","uid":"[\w-]+"/g,
      (_, node) => `"node":"${node}","uid":"${world.node(node).metadata.uid}"`,
    );
  const notes = Object.entries(annotations).map(([key, note]) => [key, withUids(note)]);
  world.api('POST', LEASES, {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { name, namespace: 'kube-system', annotations: Object.fromEntries(notes) },
    spec,
  });
}
