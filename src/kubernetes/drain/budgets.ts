import { hasCode } from '../../support/errors.js';
import type { Api } from '../api.js';
import { listPods, type Pod } from '../pods.js';
import { type Selector, selects } from '../selectors.js';
import type { BudgetUse, DrainBlocker } from '../types.js';

/** A PodDisruptionBudget. */
export interface Budget {
  readonly metadata: {
    readonly name: string;
    readonly namespace: string;
    readonly generation: number;
    readonly resourceVersion: string;
  };
  readonly spec: {
    readonly selector?: Selector;
    readonly unhealthyPodEvictionPolicy?: string;
  };
  readonly status: {
    readonly observedGeneration?: number;
    readonly disruptionsAllowed: number;
    readonly currentHealthy: number;
    readonly desiredHealthy: number;
    readonly expectedPods: number;
    readonly conditions?: readonly { readonly reason: string; readonly message: string }[];
  };
}

/** Empty if RBAC forbids listing them. The server still enforces the budgets. */
export async function listBudgets(api: Api, signal?: AbortSignal): Promise<Budget[]> {
  try {
    const collection = { apiVersion: 'policy/v1', resource: 'poddisruptionbudgets', signal };
    return (await api.list(collection, (budget: Budget) => budget)).items;
  } catch (error) {
    if (hasCode(error, 'api-forbidden', 'api-not-found')) return [];
    throw error;
  }
}

export async function budgetsOn(api: Api, node: string): Promise<BudgetUse[]> {
  const [pods, budgets] = await Promise.all([listPods(api, node), listBudgets(api)]);
  const evicted = pods.filter((pod) => pod.daemonSet === null && !pod.finished && !pod.terminating);
  return budgets.flatMap((budget) => {
    const needed = evicted.filter((pod) => covers(budget, pod)).length;
    return needed > 0
      ? { name: nameOf(budget), scarce: needed > budget.status.disruptionsAllowed }
      : [];
  });
}

/** Why the server would refuse to evict this pod now, by the rules of its eviction handler. */
export function budgetBlocker(
  pod: Pod,
  budgets: readonly Budget[],
  waitForBudgets = false,
): DrainBlocker | null {
  const covering = budgetsOver(pod, budgets);
  if (covering.length > 1) return severalBudgets(pod, covering);
  const [budget] = covering;
  return budget === undefined || allows(budget, pod)
    ? null
    : exhausted(pod, budget, waitForBudgets);
}

/** The budgets that the server would consult before it evicts this pod. */
export function budgetsOver(pod: Pod, budgets: readonly Budget[]): Budget[] {
  if (pod.pending || pod.finished || pod.terminating) return [];
  return budgets.filter((budget) => covers(budget, pod));
}

function covers({ metadata, spec: { selector } }: Budget, pod: Pod): boolean {
  // An empty selector covers every pod of the namespace, and an absent one covers none.
  return metadata.namespace === pod.namespace && !!selector && selects(selector, pod.labels);
}

function allows(budget: Budget, pod: Pod): boolean {
  const { currentHealthy, desiredHealthy, disruptionsAllowed } = budget.status;
  if (!pod.ready) {
    if (budget.spec.unhealthyPodEvictionPolicy === 'AlwaysAllow') return true;
    if (desiredHealthy > 0 && currentHealthy >= desiredHealthy) return true;
  }
  return isCurrent(budget) && disruptionsAllowed > 0;
}

function isCurrent({ metadata, status }: Budget): boolean {
  return (status.observedGeneration ?? 0) >= metadata.generation;
}

function exhausted(pod: Pod, budget: Budget, waitForBudgets: boolean): DrainBlocker {
  const { currentHealthy, desiredHealthy, expectedPods } = budget.status;
  const blocker = (reason: string, hint: string, temporary: boolean): DrainBlocker => ({
    pod: pod.id,
    cause: 'budget',
    budget: nameOf(budget),
    message: `Pod ${pod.id} is protected by PodDisruptionBudget ${nameOf(budget)}, which ${reason}`,
    hint,
    temporary,
  });
  const failure = budget.status.conditions?.find(({ reason }) => reason === 'SyncFailed');
  if (failure) {
    return blocker(
      `the cluster cannot evaluate (SyncFailed): ${failure.message}`,
      'Correct the budget. If its pods have no controller that can be scaled, it needs a whole number as minAvailable.',
      false,
    );
  }
  if (!isCurrent(budget)) {
    return blocker('the cluster has not processed yet', 'Try again in a moment.', true);
  }
  if (expectedPods > desiredHealthy) {
    const reason = `needs ${desiredHealthy} healthy pods and has ${currentHealthy}`;
    return blocker(reason, "Wait for the workload's other pods to become healthy.", true);
  }
  const needs = `it needs ${desiredHealthy} of ${expectedPods} pods`;
  if (waitForBudgets) {
    const hint = 'If nothing relaxes the budget after the cordon, scale the workload up.';
    return blocker(`allows no eviction yet: ${needs}`, hint, true);
  }
  return blocker(
    `can never allow an eviction: ${needs}`,
    'Scale the workload up, or relax the budget. If an operator does that once the Node is cordoned, set rollout.waitForBudgets: true.',
    false,
  );
}

function severalBudgets(pod: Pod, budgets: readonly Budget[]): DrainBlocker {
  return {
    pod: pod.id,
    cause: 'several-budgets',
    message: `Pod ${pod.id} has several PodDisruptionBudgets (${budgets.map(nameOf).join(', ')}), so Kubernetes refuses to evict it`,
    hint: 'Change their selectors so that only one covers the pod.',
    temporary: false,
  };
}

export function nameOf({ metadata }: Budget): string {
  return `${metadata.namespace}/${metadata.name}`;
}
