import type { Api } from './api.js';
import { budgetBlocker, listBudgets } from './budgets.js';
import { DaemonSets, listPods, type Pod } from './pods.js';
import type { DrainBlocker, DrainPolicy } from './types.js';
import { judgePod } from './verdicts.js';

/** Beyond this many nodes, one listing of the whole cluster's pods replaces one for each node. */
const MAX_NODE_LISTINGS = 16;

export async function findDrainBlockers(
  api: Api,
  nodes: readonly string[],
  policy: DrainPolicy,
): Promise<ReadonlyMap<string, readonly DrainBlocker[]>> {
  const blockers = new Map<string, DrainBlocker[]>(nodes.map((node) => [node, []]));
  if (blockers.size === 0) return blockers;
  const [pods, budgets] = await Promise.all([podsOn(api, new Set(nodes)), listBudgets(api)]);
  const daemonSets = new DaemonSets(api);
  await daemonSets.lookUp(pods);
  for (const pod of pods) {
    const verdict = judgePod(pod, policy, daemonSets.owns(pod));
    if (verdict === 'stay') continue;
    const blocker = verdict === 'evict' ? budgetBlocker(pod, budgets) : verdict;
    if (blocker) blockers.get(pod.node)?.push(blocker);
  }
  return blockers;
}

async function podsOn(api: Api, nodes: ReadonlySet<string>): Promise<Pod[]> {
  if (nodes.size > MAX_NODE_LISTINGS) {
    return (await listPods(api, null)).filter((pod) => nodes.has(pod.node));
  }
  return (await Promise.all([...nodes].map((node) => listPods(api, node)))).flat();
}
