/** A drain that waits, against `kubectl drain` in the same scene. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { createCluster } from '../../../src/kubernetes/cluster.js';
import { openTransport } from '../../../src/kubernetes/transport.js';
import { systemClock } from '../../../src/support/clock.js';
import type { Fleet } from '../../../test/harness/fleet/types.js';
import { kubectl } from '../../../test/harness/lab/kubectl.js';
import { admin, drainOptions, refusal, startPod } from '../../../test/harness/support/cluster.js';
import {
  BUDGETS,
  budgetFor,
  ownedBy,
  podObject,
  PODS,
} from '../../../test/harness/support/workloads.js';
import type { Fleets } from '../fleets.js';
import type { Row } from '../table.js';

const NODE = 'win-1';
const WAIT_SECONDS = 30;

export async function waitingDrain(fleets: Fleets): Promise<Row[]> {
  return compareDrains(await fleets.lab());
}

export async function compareDrains(fleet: Fleet): Promise<Row[]> {
  // Both tools find the Node as a drain leaves it, with kubectl's cache of the API's groups filled.
  assert.ok((await kubectl(fleet, 'drain', NODE, '--ignore-daemonsets')).ok);
  await startPod(fleet, podObject('held', { ...ownedBy(), finalizers: ['bench.example/hold'] }));
  await admin(fleet, 'POST', BUDGETS, budgetFor('held'));
  const forBudget = await compare(fleet, 'a budget');
  await admin(fleet, 'DELETE', `${BUDGETS}/held`);
  const forPod = await compare(fleet, 'a pod to end');
  await admin(fleet, 'PATCH', `${PODS}/held`, { metadata: { finalizers: null } });
  await kubectl(fleet, 'uncordon', NODE);
  return [forBudget, forPod];
}

async function compare(fleet: Fleet, what: string): Promise<Row> {
  const [ours, theirs] = await Promise.all([ourRequests(fleet), kubectlRequests(fleet)]);
  return {
    work: `API requests of a drain that waits ${WAIT_SECONDS} s for ${what}`,
    figure: `**${ours}** against ${theirs} of \`kubectl drain\``,
    target: 'no more',
    met: ours <= theirs,
  };
}

async function ourRequests({ dir }: Fleet): Promise<number> {
  let requests = 0;
  const transport = await openTransport({ kubeconfig: join(dir, 'kubeconfig'), env: {} });
  const cluster = createCluster({ transport, clock: systemClock, onCall: () => requests++ });
  await cluster.updateNode(NODE, ({ unschedulable }) =>
    unschedulable ? null : { unschedulable: true },
  );
  const draining = cluster.drain(NODE, drainOptions({ timeoutMs: WAIT_SECONDS * 1000 }));
  await refusal(draining, 'drain-timeout').finally(() => cluster.close());
  return requests;
}

async function kubectlRequests(fleet: Fleet): Promise<number> {
  const flags = ['--ignore-daemonsets', `--timeout=${WAIT_SECONDS}s`, '-v=6'];
  const { ok, output } = await kubectl(fleet, 'drain', NODE, ...flags);
  assert.ok(!ok && /timeout|deadline/.test(output), output);
  return output.match(/round_trippers.*(GET|POST|PATCH)/g)?.length ?? 0;
}
