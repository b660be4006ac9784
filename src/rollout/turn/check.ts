/** Verifies a change that needed no restart. */
import { assess, type Assessed } from '../../fleet/assess.js';
import { observeRequest } from '../../plan/observe-request.js';
import { WproxyError } from '../../support/errors.js';
import type { Verdict } from '../../support/verdicts.js';
import { withRetries } from '../../windows/retries.js';
import type { HostFacts } from '../../windows/types.js';
import { tryProxy } from '../preflight/preflight.js';
import { type Finding, objectiveOf, type Turn } from './context.js';
import { workloadProblem } from './health.js';
import { callHost } from './write.js';

export async function check(turn: Turn): Promise<Finding> {
  let finding: Finding = {};
  const unanswered = await callHost(async () => void (finding = await judge(turn)));
  return unanswered ?? finding;
}

async function judge(turn: Turn): Promise<Finding> {
  const { host, node, record, clock, inventory } = turn;
  const isRisky = record.inPlace === 'trust' && record.goal === 'sync';
  if (isRisky) {
    turn.begin('settle');
    await clock.sleep(inventory.rollout.settleMs, turn.lock.lost);
    turn.begin('verify');
  }
  const facts = await withRetries(clock, () => host.windows.observe(observeRequest(inventory)));
  if (record.goal !== 'sync') return { outcome: { type: 'healthy' }, facts };

  const assessed = (seen: HostFacts): Assessed =>
    assess({ host, node, facts: seen }, objectiveOf(turn).targetFor(seen), inventory);
  const error =
    stillWrong(assessed(facts)) ??
    (isRisky && turn.facts ? await harmDone(turn, assessed(turn.facts)) : null);
  return error
    ? { outcome: { type: 'unhealthy' }, error }
    : { outcome: { type: 'healthy' }, facts };
}

function stillWrong({ plan, script }: Assessed): Verdict {
  const left = [...plan.changes, ...(script ? [script] : [])];
  if (left.length === 0) return null;
  return new WproxyError(
    'values-reverted',
    `These settings are still wrong after the change: ${left.map(({ name }) => name).join(', ')}`,
    'Look for a policy or another tool that also changes them.',
  );
}

/** The proxy may sign with the CA that was removed. */
async function harmDone({ run, store, record }: Turn, before: Assessed): Promise<Verdict> {
  const { problem } = await tryProxy(run, before, record.goal, await run.destinations());
  const node = await store.node();
  if (problem || !node || !run.cluster) return problem;
  if (node.ready) return workloadProblem(run.cluster, node, record);
  if (!record.wasReady) return null;
  return new WproxyError(
    'node-not-ready',
    'The Node is not Ready after the change',
    "Read the kubelet's log.",
  );
}
