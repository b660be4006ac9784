import type { Inventory } from '../../inventory/types.js';
import type { ClusterNode, ClusterReader, LockReader } from '../../kubernetes/types.js';
import { type Desired, showDesired } from '../../plan/desired.js';
import { revisionOf } from '../../plan/revision.js';
import type { Check, DoctorResult } from '../../report/types.js';
import { Checklist, pass } from './checks.js';
import { checkCluster, checkRolloutState } from './cluster.js';
import { checkFleet, type Fleet, type Members, type Pace } from './fleet.js';
import { checkPermissions, type NamedObject } from './permissions.js';

/** What a sync depends on. Any of it may fail, and none of it can write. */
export interface Setup extends Pace {
  readonly inventory: Inventory;
  cluster(): Promise<ClusterReader | null>;
  lock(): Promise<LockReader>;
  desired(): Promise<Desired>;
  readonly revisionKey: () => Promise<string>;
  /** The Kubernetes objects that the source and the hosts are read from. */
  namedObjects(): Promise<readonly NamedObject[]>;
  withHosts<T>(work: (members: Members) => Promise<T>): Promise<T>;
}

/** Checks all that can be checked. A failure leaves out only the checks that depend on it. */
export async function doctor(setup: Setup): Promise<DoctorResult> {
  const { inventory } = setup;
  const list = new Checklist();
  list.add(pass('inventory', `${inventory.path} is valid`));

  setup.report({ type: 'activity', text: 'Checking the cluster and the source' });
  const cluster = await list.attempt('cluster', async () => {
    const opened = await setup.cluster();
    list.add(await checkCluster(opened, inventory.cluster));
    return opened;
  });
  const desired = await list.attempt('source', () => setup.desired());
  if (desired) list.add(describeSource(inventory, desired));

  let nodes: readonly ClusterNode[] | undefined;
  if (cluster && inventory.cluster) {
    const { lockNamespace } = inventory.cluster;
    await list.attempt('permission', async () => {
      list.add(...(await checkPermissions(cluster, lockNamespace, await setup.namedObjects())));
    });
    nodes = await list.attempt('nodes', () => cluster.windowsNodes());
  }
  let halted: boolean | undefined;
  if (cluster === null || nodes) {
    halted = await list.attempt('rollout', async () => {
      const revision = desired ? await revisionOf(desired, setup.revisionKey) : null;
      const state = checkRolloutState(await (await setup.lock()).read(), nodes ?? [], revision);
      list.add(...state.checks);
      return state.halted;
    });
  }

  const fleet: Fleet = { inventory, desired, nodes, cluster: cluster ?? undefined };
  const limited = await list.attempt('hosts', () =>
    setup.withHosts(async (members) => {
      list.add(...(await checkFleet(setup, members, fleet)));
      return members.hosts.length < members.allHosts.length;
    }),
  );
  return { ...diagnosis(list.checks), halted, ...(limited && { limited }) };
}

export function diagnosis(checks: readonly Check[]): DoctorResult {
  const failed = checks.some(({ outcome }) => outcome === 'fail');
  return { command: 'doctor', result: failed ? 'failed' : 'in-sync', warnings: [], checks };
}

function describeSource(inventory: Inventory, desired: Desired): Check {
  const { HTTP_PROXY, HTTPS_PROXY } = showDesired(desired);
  const proxies = [...new Set([HTTP_PROXY, HTTPS_PROXY])].filter(Boolean).join(' and ');
  return pass('source', `${inventory.proxy.source.value} asks for ${proxies || 'no proxy'}`);
}
