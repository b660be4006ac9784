import { hasCode, toProblem } from '../../support/errors.js';
import type { Status } from '../answers.js';
import { ApiRefusal, retryAfterMs } from '../api-errors.js';
import type { Api } from '../api.js';
import { budgetBlocker, listBudgets } from './budgets.js';
import type { Pod } from '../pods.js';

/** Why a pod is still on its node. */
export interface Obstacle {
  readonly message: string;
  readonly hint: string;
}

export type Eviction =
  | { readonly outcome: 'accepted' }
  // Only `over-budget` shows that the pod still exists.
  | ({
      readonly outcome: 'over-budget' | 'delayed' | 'failed';
      readonly retryAfterMs?: number;
    } & Obstacle);

/** One attempt, with the pod's own grace period. The UID protects a new pod of the same name. */
export async function evict(api: Api, pod: Pod, signal: AbortSignal): Promise<Eviction> {
  const { namespace, name, uid } = pod;
  const body = {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { namespace, name },
    deleteOptions: { preconditions: { uid } },
  };
  const target = { apiVersion: 'v1', resource: 'pods', subresource: 'eviction', namespace, name };
  try {
    await api.once({ ...target, verb: 'create', body, signal });
    return { outcome: 'accepted' };
  } catch (error) {
    signal.throwIfAborted();
    const status = error instanceof ApiRefusal ? error.status : undefined;
    if (status?.message?.includes('more than one PodDisruptionBudget')) {
      // The server does not say which budgets.
      const blocker = budgetBlocker(pod, await listBudgets(api, signal));
      return { outcome: 'failed', ...(blocker ?? severalBudgets(pod)) };
    }
    return interpret(api, pod, error, status);
  }
}

function interpret(api: Api, pod: Pod, error: unknown, status?: Status): Eviction {
  const causes = status?.details?.causes ?? [];
  const budget = causes.find(({ reason }) => reason === 'DisruptionBudget')?.message;
  if (budget !== undefined) {
    return {
      outcome: 'over-budget',
      message: `Pod ${pod.id} cannot be evicted: ${budget.replace(/^The/, 'the').replace(/\.$/, '')}`,
      hint: "Bring the workload's other pods back to health, scale it up, or relax the budget.",
    };
  }
  const { message, hint } = toProblem(error);
  // Operators deny an eviction, with any status, while they move the pod themselves.
  const webhook = /admission webhook "([^"]+)"/.exec(status?.message ?? '')?.[1];
  const passing =
    webhook !== undefined ||
    api.patience.mayPass(error) ||
    hasCode(error, 'api-not-found') ||
    causes.some(({ reason }) => reason === 'NamespaceTerminating');
  return {
    outcome: passing ? 'delayed' : 'failed',
    retryAfterMs: retryAfterMs(error),
    message: `Pod ${pod.id} was not evicted. ${message}`,
    hint: webhook
      ? `Ask the owner of the admission webhook ${webhook} why it holds the pod, or raise rollout.drainTimeout.`
      : hint,
  };
}

function severalBudgets(pod: Pod): Obstacle {
  return {
    message: `Pod ${pod.id} has several PodDisruptionBudgets, so Kubernetes refuses to evict it`,
    hint: `Find them with \`kubectl get pdb -n ${pod.namespace}\`, and change their selectors so that only one covers the pod.`,
  };
}
