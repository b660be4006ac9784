/** A node is released only if it is as healthy as it was before its turn. */
import type { ClusterNode, ClusterReader, DaemonPod } from '../../kubernetes/types.js';
import type { HostPlan } from '../../plan/plan.js';
import { serviceProblem } from '../../plan/service-problem.js';
import { holdsStaleValues, UNKNOWN } from '../../plan/services.js';
import type { ServiceDifference, ServiceVerdict } from '../../plan/types.js';
import { sameName } from '../../plan/values.js';
import { goEntries } from '../../proxy/no-proxy.js';
import { someOf } from '../../support/count.js';
import { WproxyError } from '../../support/errors.js';
import type { TurnRecord } from '../../state/turn-record.js';

/** The node is not healthy after its restart. */
export class Unhealthy extends WproxyError {
  /** True where waiting may help, as for a service that has yet to start. */
  mayPass = true;
}

export type Baseline = Pick<TurnRecord, 'wasReady' | 'hadNetwork' | 'readyDaemonSets'>;

export function baselineOf(node: ClusterNode | null, pods: readonly DaemonPod[]): Baseline {
  const ready = node?.ready ? pods.filter((pod) => pod.ready) : [];
  return {
    wasReady: node?.ready ?? true,
    hadNetwork: node?.networkUnavailable !== true,
    readyDaemonSets: [...new Set(ready.map(({ daemonSet }) => daemonSet))],
  };
}

/** What was already broken before the turn. These problems do not fail the turn. */
export function brokenBefore(node: ClusterNode | null, pods: readonly DaemonPod[]): string[] {
  if (node === null) return [];
  if (!node.ready) return ['its Node was not Ready'];
  return [
    ...(node.networkUnavailable ? ['its Node had NetworkUnavailable'] : []),
    ...pods.filter(({ ready }) => !ready).map(({ pod }) => `Pod ${pod} was not ready`),
  ];
}

/** Judges the network and the DaemonSet pods of a Node that is Ready. */
export async function workloadProblem(
  cluster: ClusterReader,
  node: ClusterNode,
  { hadNetwork, readyDaemonSets = [] }: Baseline,
): Promise<Unhealthy | null> {
  if (hadNetwork && node.networkUnavailable) {
    return new Unhealthy(
      'network-unavailable',
      'The Node has the condition NetworkUnavailable after its restart',
      "Read the network plugin's log. NO_PROXY must cover what the plugin calls.",
    );
  }
  const pods = readyDaemonSets.length > 0 ? await cluster.daemonPods(node.name) : [];
  for (const daemonSet of readyDaemonSets) {
    const own = pods.filter((pod) => pod.daemonSet === daemonSet);
    if (own.some(({ ready }) => ready)) continue;
    if (own.length === 0 && !(await cluster.wantsPodOn(daemonSet, node))) continue;
    return new Unhealthy(
      'pod-not-ready',
      `${own[0] ? `Pod ${own[0].pod}` : 'The pod'} of the DaemonSet ${daemonSet} is not ready again after the restart`,
      "Read the pod's events and log. It may be unable to pull its image, or to reach a Service.",
    );
  }
  return null;
}

/** Verifying a host is planning again and finding nothing left to do. */
export function hostProblem(
  { changes, services }: HostPlan,
  { goal, stoppedServices }: Pick<TurnRecord, 'goal' | 'stoppedServices'>,
): Unhealthy | null {
  // After a restore or a rollback, release the node even if a policy or a launcher changes a value
  // at boot. Another restart would not fix that.
  const forward = goal === 'sync';
  const stale = forward ? services.filter(holdsStaleValues) : [];
  const unproven = services.filter(
    ({ name, state }) =>
      state === 'unreadable' || (state === 'not-running' && !stoppedServices.includes(name)),
  );
  const reverted = forward ? valuesReverted(changes) : null;
  const problem = reverted ?? serviceProblem([...stale, ...unproven]);
  if (!problem) return null;
  const mayPass = !reverted && stale.length === 0;
  const message = [problem.message, ...stale.slice(0, 1).map(describeHeld)].join('. ');
  return Object.assign(new Unhealthy(problem.code, message, problem.hint), { mayPass });
}

/** Putting the node back erases this evidence. The values are masked already. */
function describeHeld({ name, differences }: ServiceVerdict): string {
  return `${name} held ${differences.map(describeDifference).join(', ')}`;
}

function describeDifference({ variable, holds, wanted }: ServiceDifference): string {
  if (holds === null) return `no ${variable}`;
  if (holds === wanted) return `${variable} with another password or secret`;
  if (!sameName(variable, 'NO_PROXY') || holds === UNKNOWN) return `${variable}=${holds}`;
  const [held, asked] = [goEntries(holds), goEntries(wanted ?? '')];
  const extra = someOf(held.filter((entry) => !asked.includes(entry)));
  const missing = someOf(asked.filter((entry) => !held.includes(entry)));
  const parts = [extra && `with ${extra}`, missing && `without ${missing}`];
  return `${variable} ${parts.filter(Boolean).join(' and ')}`;
}

export function valuesReverted(changes: HostPlan['changes']): WproxyError | null {
  // A turn that 2fdd91d began left an intermediate CA in Root. It is moved afterwards.
  const lost = changes.filter((change) => !('moved' in change && change.moved));
  if (lost.length === 0) return null;
  const names = new Set(lost.map(({ name }) => name));
  return new WproxyError(
    'values-reverted',
    `The host no longer has what wproxy wrote: ${[...names].join(', ')}`,
    'Look for a Group Policy, a start-up script or another tool that resets it.',
  );
}
