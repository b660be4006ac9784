/** What people and machines do to the fleet, whatever wproxy is doing. */
import type { HookName } from '../../../src/inventory/types.js';
import { nodeObject, nodeStatus } from '../../harness/fleet/objects.js';
import { LEDGER } from '../../harness/sim/host/machine.js';
import { BUDGETS, ownedBy, podObject, PODS } from '../../harness/support/workloads.js';
import { LEASE } from '../world.js';
import { HOUR_MS } from './aftermath.js';
import type { Stage } from './stage.js';
import { SETTINGS } from './source.js';

/** Returns what mends it, if it lasts. */
type Happening = (stage: Stage, host: string) => (() => unknown) | void;

export const MISHAPS = {
  'stray reboot': ({ world, witness }, host) => {
    // Two boots in one turn may take longer than the time-out allows.
    if (witness.host(host).turn) witness.mayHalt = true;
    world.strayReboot(host);
  },
  uncordon: (stage, host) => {
    if (!stage.witness.host(host).node?.spec.unschedulable) return;
    stage.world.patchNode(host, { spec: { unschedulable: false } });
    stage.witness.adminChangedCordon(host, false);
    startPod(stage, host, ownedBy());
  },
  cordon: ({ world, witness }, host) => {
    const { node } = witness.host(host);
    if (!node || node.spec.unschedulable) return;
    world.patchNode(host, { spec: { unschedulable: true } });
    witness.adminChangedCordon(host, true);
    return () => {
      if (witness.host(host).cordon !== 'admin' || !witness.host(host).node) return;
      world.patchNode(host, { spec: { unschedulable: false } });
      witness.adminChangedCordon(host, false);
    };
  },
  'Node deleted': (stage, host) => {
    deleteNode(stage, host);
    return () => registerNode(stage, host);
  },
  'Node replaced': (stage, host) => {
    deleteNode(stage, host);
    registerNode(stage, host);
  },
  'never returns': (stage, host) => {
    stage.witness.mayHalt = true;
    return stage.troubles.add(host, { neverReturns: true });
  },
  /** Strikes a bystander. */
  'kubelet dies': ({ witness, troubles }, host) => {
    witness.mayHalt = true;
    const { name } = witness.hosts.findLast((each) => each.name !== host)!;
    return troubles.add(name, { notReadyWhenHolding: '' });
  },
  'pods start slowly': (stage) => slowPods(stage, 20_000),
  'pods do not start': (stage) => slowPods(stage, 10 * HOUR_MS),
  'beforeNode refuses': (stage) => failHook(stage, 'beforeNode'),
  'afterNode refuses': (stage) => {
    stage.witness.mayHalt = true;
    return failHook(stage, 'afterNode');
  },
  'half-write': ({ world }, host) => world.host(host).breakNextWrite(),
  'restart refused': ({ world, witness }, host) => {
    witness.mayHalt = true;
    world.host(host).refuseNext('restart', 'restart-refused');
    return () => world.host(host).refuseNothing();
  },
  'kubelet unreadable': ({ world, witness }, host) => {
    witness.mayHalt = true;
    const kubelet = world.host(host).machine.service('kubelet');
    kubelet.unreadable = true;
    return () => (kubelet.unreadable = false);
  },
  'budget blocks drains': ({ world, evictionsAtOnce }) => {
    const allow = (maxUnavailable: number) =>
      world.api('PATCH', `${BUDGETS}/web`, { spec: { maxUnavailable } });
    allow(0);
    return () => allow(evictionsAtOnce);
  },
  'pod without a controller': (stage, host) => {
    const name = startPod(stage, host, {});
    return () => stage.world.cluster.handle('DELETE', `${PODS}/${name}?gracePeriodSeconds=0`);
  },
  /** Leaves the registry right and the services stale. */
  'registry edited by hand': ({ world, witness, source }, host) => {
    if (!witness.idle || witness.host(host).turn || source.current === 'bad') return;
    for (const [name, value] of Object.entries(SETTINGS[source.current].proxy.variables)) {
      world.host(host).machine.setVariable(name, value);
    }
    witness.host(host).given.clear();
  },
  /** Only between runs and turns: without its ledger, a node cannot be put back. */
  'ledger lost': ({ world, witness }, host) => {
    if (!witness.idle || witness.host(host).turn || witness.host(host).everDeleted) return;
    world.host(host).machine.setFile(LEDGER, null);
    witness.host(host).loseLedger();
  },
  'Lease deleted': ({ world, witness }) => {
    world.cluster.handle('DELETE', LEASE);
    witness.adminLostLease();
  },
  'Lease replaced': ({ world, witness }) => {
    world.replaceLease();
    witness.adminLostLease();
  },
  'settings flip': ({ source }) => {
    const before = source.current;
    source.publish(before === 'bad' ? 'good' : 'bad');
    return () => source.publish(before);
  },
  'source unreadable': ({ source }) => {
    source.withdraw();
    return () => source.publish(source.current);
  },
  'clock jumps forward': (stage) => jump(stage, 2 * HOUR_MS),
  'clock jumps back': (stage) => jump(stage, -25 * HOUR_MS),
} satisfies Record<string, Happening>;

export type MishapName = keyof typeof MISHAPS;

/** As a kubelet does when it starts. */
export function registerNode({ world, witness }: Stage, name: string) {
  if (witness.host(name).node) return;
  const host = world.host(name);
  const status = nodeStatus(host, host.bootId, host.kubeletHealthy);
  world.api('POST', '/api/v1/nodes', { ...nodeObject(host, host.bootId), status });
}

function deleteNode({ world, witness }: Stage, host: string) {
  if (!witness.host(host).node) return;
  world.api('DELETE', `/api/v1/nodes/${host}`);
  witness.adminDeletedNode(host);
}

function startPod({ world }: Stage, nodeName: string, owner: object): string {
  const name = `late-${world.cluster.requests.length}`;
  world.api('POST', PODS, podObject(name, owner, { nodeName }));
  return name;
}

function slowPods({ world, witness, troubles }: Stage, podStartMs: number) {
  const repairs = witness.hosts.map(({ name }) => troubles.add(name, { podStartMs }));
  return () => {
    for (const repair of repairs) repair();
    // A kubelet looks at a pod again when it changes.
    const touch = { metadata: { annotations: { mended: String(witness.tick()) } } };
    for (const { name, ready } of [...witness.podsOf('web'), ...witness.podsOf('node-agent')])
      if (!ready) world.api('PATCH', `${PODS}/${name}`, touch);
  };
}

function failHook({ troubles: { failingHooks } }: Stage, hook: HookName) {
  failingHooks.add(hook);
  return () => failingHooks.delete(hook);
}

function jump({ world: { clock }, witness }: Stage, ms: number) {
  witness.timeHasLeapt = true;
  clock.jump(ms);
  return () => clock.jump(-ms);
}
