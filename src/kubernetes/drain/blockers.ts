import type { Api } from '../api.js';
import { budgetBlocker, listBudgets, nameOf } from './budgets.js';
import { readNode } from '../nodes.js';
import { DaemonSets, listPodsOnNodes } from '../pods.js';
import type { BudgetWait, DrainBlocker, DrainPolicy } from '../types.js';
import { EVICTION_PAUSES, pauses } from './pauses.js';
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

export async function waitForBudgets(
  api: Api,
  node: string,
  options: BudgetWait,
): Promise<readonly DrainBlocker[]> {
  const { exhausted, signal } = options;
  const deadline = api.clock.now() + options.timeoutMs;
  const find = async (): Promise<readonly DrainBlocker[]> =>
    (await findDrainBlockers(api, [node], options)).get(node) ?? [];
  const isHopeless = ({ temporary, budget = '' }: DrainBlocker): boolean =>
    !temporary || exhausted.has(budget);
  let blockers = await find();
  if (options.waitForBudgets) return blockers;
  const pause = pauses(EVICTION_PAUSES);
  let versions = '';
  for (;;) {
    const awaited = blockers.flatMap(({ budget }) => budget ?? []);
    const first = blockers.find(({ budget }) => budget);
    if (api.clock.now() >= deadline) for (const name of awaited) exhausted.add(name);
    if (!first || blockers.some(isHopeless)) break;
    options.onProgress(first.message);
    await api.clock.sleep(Math.min(pause(), deadline - api.clock.now()), signal);
    // Pods are costly to list, and a change that matters shows in the budget too.
    const budgets = (await listBudgets(api, signal)).filter((each) =>
      awaited.includes(nameOf(each)),
    );
    const latest = `at ${budgets.map(({ metadata }) => metadata.resourceVersion).join()}`;
    if (latest !== versions) blockers = await find();
    versions = latest;
  }
  return blockers.map((blocker) => ({ ...blocker, temporary: !isHopeless(blocker) }));
}
