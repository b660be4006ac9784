import type { Api } from '../api.js';
import { budgetBlocker, listBudgets } from './budgets.js';
import { readNode } from '../nodes.js';
import { DaemonSets, listPodsOnNodes } from '../pods.js';
import type { DrainBlocker, DrainPolicy } from '../types.js';
import { judgePod, stuckBlocker } from './verdicts.js';

export async function findDrainBlockers(
  api: Api,
  nodes: readonly string[],
  policy: DrainPolicy,
): Promise<ReadonlyMap<string, readonly DrainBlocker[]>> {
  const blockers = new Map<string, DrainBlocker[]>(nodes.map((node) => [node, []]));
  if (blockers.size === 0) return blockers;
  const [pods, budgets] = await Promise.all([
    listPodsOnNodes(api, new Set(nodes)),
    listBudgets(api),
  ]);
  const daemonSets = new DaemonSets(api);
  await daemonSets.lookUp(pods);
  const now = api.clock.date();
  for (const pod of pods) {
    const verdict = judgePod(pod, policy, { daemonSetExists: daemonSets.owns(pod), now });
    if (verdict === 'stay') continue;
    const blocker =
      verdict === 'evict'
        ? (stuckBlocker(pod, policy, now) ?? budgetBlocker(pod, budgets, policy.waitForBudgets))
        : verdict;
    if (blocker) blockers.get(pod.node)?.push(blocker);
  }
  // On a NotReady Node, a drain does not wait for terminating pods, so they do not block it.
  for (const [node, found] of blockers) {
    const others = found.filter(({ cause }) => cause !== 'terminating');
    if (others.length < found.length && !(await readNode(api, node))?.ready) {
      blockers.set(node, others);
    }
  }
  return blockers;
}
