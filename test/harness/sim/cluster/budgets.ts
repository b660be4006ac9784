/** The disruption controller, and the eviction handler that consults its work. */
import { badRequest, isFinished, isReady, Refusal, type Json, type Reply } from './resources.js';
import { checkUid, get, remove } from './rest.js';
import type { Route } from './route.js';
import { matchesLabels } from './selectors.js';
import type { Store } from './store.js';

const BUDGETS = 'poddisruptionbudgets';

export function evict(store: Store, route: Route, body: Json): Reply {
  if (body?.metadata?.name !== route.name) {
    throw badRequest('name in URL does not match name in Eviction object');
  }
  const pod = get(store, route);
  const exempt =
    isFinished(pod) || pod.status.phase === 'Pending' || pod.metadata.deletionTimestamp;
  if (!exempt) checkBudgets(store, pod);
  checkUid(route, body.deleteOptions?.preconditions?.uid, pod);
  remove(store, 'pods', pod, body.deleteOptions?.gracePeriodSeconds);
  const status = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', code: 201 };
  return { status: 201, body: status };
}

export function reconcileBudgets(store: Store): void {
  for (const budget of store.list(BUDGETS)) {
    const pods = store
      .list('pods', budget.metadata.namespace)
      .filter((pod) => matchesLabels(budget.spec.selector, pod));
    const { expectedPods, desiredHealthy } = expectations(store, budget, pods);
    const currentHealthy = pods.filter((p) => isReady(p) && !p.metadata.deletionTimestamp).length;
    const status = {
      observedGeneration: budget.metadata.generation,
      disruptionsAllowed: expectedPods > 0 ? Math.max(0, currentHealthy - desiredHealthy) : 0,
      currentHealthy,
      desiredHealthy,
      expectedPods,
    };
    store.put(BUDGETS, { ...budget, status });
  }
}

function checkBudgets(store: Store, pod: Json): void {
  const [budget, second] = store
    .list(BUDGETS, pod.metadata.namespace)
    .filter(({ spec }) => matchesLabels(spec.selector, pod));
  if (second) {
    const message =
      'This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.';
    throw new Refusal(500, '', message);
  }
  if (!budget) return;
  const { currentHealthy, desiredHealthy, disruptionsAllowed } = budget.status;
  const always = budget.spec.unhealthyPodEvictionPolicy === 'AlwaysAllow';
  const unharmed = currentHealthy >= desiredHealthy && desiredHealthy > 0;
  if (disruptionsAllowed > 0 || (!isReady(pod) && (always || unharmed))) return;
  const cause = `The disruption budget ${budget.metadata.name} needs ${desiredHealthy} healthy pods and has ${currentHealthy} currently`;
  throw new Refusal(
    429,
    'TooManyRequests',
    "Cannot evict pod as it would violate the pod's disruption budget.",
    { causes: [{ reason: 'DisruptionBudget', message: cause }] },
  );
}

function expectations(store: Store, { metadata, spec }: Json, pods: Json[]) {
  if (typeof spec.minAvailable === 'number') {
    return { expectedPods: pods.length, desiredHealthy: spec.minAvailable };
  }
  const owners = new Set(pods.map((pod) => pod.metadata.ownerReferences?.[0]?.uid));
  const expectedPods = store
    .list('deployments', metadata.namespace)
    .filter((deployment) => owners.has(deployment.metadata.uid))
    .reduce((sum, deployment) => sum + (deployment.spec.replicas ?? 1), 0);
  const count = (value: number | string) =>
    typeof value === 'number' ? value : Math.ceil((parseInt(value) * expectedPods) / 100);
  const desiredHealthy =
    spec.maxUnavailable === undefined
      ? count(spec.minAvailable ?? 0)
      : Math.max(0, expectedPods - count(spec.maxUnavailable));
  return { expectedPods, desiredHealthy };
}
