import type { Api } from '../api.js';
import { budgetBlocker, listBudgets, nameOf, type Budget } from './budgets.js';
import { readNode } from '../nodes.js';
import { DaemonSets, listPodsOnNodes } from '../pods.js';
import type { BudgetWait, DrainBlocker, DrainPolicy } from '../types.js';
import { EVICTION_PAUSES, pauses } from './pauses.js';
import { judgePod, stuckBlocker } from './verdicts.js';

export async function findDrainBlockers(
  api: Api,
  nodes: readonly string[],
  policy: DrainPolicy,
  knownBudgets?: readonly Budget[],
): Promise<ReadonlyMap<string, readonly DrainBlocker[]>> {
  const blockers = new Map<string, DrainBlocker[]>(nodes.map((node) => [node, []]));
  if (blockers.size === 0) return blockers;
  const [pods, budgets] = await Promise.all([
    listPodsOnNodes(api, new Set(nodes)),
    knownBudgets ?? listBudgets(api),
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

export async function awaitBudgets(api: Api, node: string, options: BudgetWait): Promise<boolean> {
  const deadline = api.clock.now() + options.timeoutMs;
  const pause = pauses(EVICTION_PAUSES);
  let blockers: readonly DrainBlocker[] = [];
  let budgets: Budget[] = [];
  const awaited = (): string[] => blockers.flatMap(({ budget }) => budget ?? []);
  const versionsIn = (all: Budget[]): string =>
    all
      .flatMap((each) => (awaited().includes(nameOf(each)) ? each.metadata.resourceVersion : []))
      .join();
  for (let waited = false; ; waited = true) {
    const latest = await listBudgets(api, options.signal);
    // Pods are costly to list, and a change that matters shows in the budget too.
    if (!waited || versionsIn(latest) !== versionsIn(budgets)) {
      blockers = (await findDrainBlockers(api, [node], options, latest)).get(node) ?? [];
    }
    budgets = latest;
    const first = blockers.find(({ budget }) => budget);
    if (!first) return waited;
    if (api.clock.now() >= deadline || blockers.some(({ temporary }) => !temporary)) {
      for (const name of awaited()) options.exhausted.add(name);
      return true;
    }
    if (!waited) options.onProgress(first.message);
    await api.clock.sleep(Math.min(pause(), deadline - api.clock.now()), options.signal);
  }
}
