/** The one place that changes a host's settings. */
import { observeRequest } from '../../plan/observe-request.js';
import { planHost } from '../../plan/plan.js';
import { planShutdownScript } from '../../plan/settings/shutdown-script.js';
import { WproxyError } from '../../support/errors.js';
import { isTransient, withRetries } from '../../windows/retries.js';
import type { HostFacts } from '../../windows/types.js';
import type { Objective } from '../objective.js';
import type { Finding, Turn } from './context.js';

/** Null when the write went through. */
export async function writeTowards(turn: Turn, objective: Objective): Promise<Finding | null> {
  const { facts, record } = turn;
  if (facts === null) throw new Error('A write was decided before the host was observed');
  const failed =
    record.inPlace && objective.goal === 'sync' ? await writeScript(turn, facts) : null;
  if (failed || record.inPlace === 'script') return failed;

  const plan = planHost(objective.targetFor(facts), facts, turn.inventory.rollout);
  if (record.inPlace && objective.goal !== 'restore' && plan.changes.length === 0) return null;
  turn.begin('write');
  const request = objective.requestFor(plan, facts, turn, turn.run.state());
  const refused = await fenced(turn, () => turn.host.windows.write(request));
  if (!refused && record.inPlace) turn.report({ type: 'wrote-in-place', change: 'values' });
  return refused;
}

async function writeScript(turn: Turn, facts: HostFacts): Promise<Finding | null> {
  const script = planShutdownScript(turn.inventory.antrea, facts.antrea);
  if (!script) return null;
  turn.begin('shutdown-script');
  const settings = script.action === 'remove' ? null : observeRequest(turn.inventory).antrea;
  const refused = await fenced(turn, () => turn.host.windows.setShutdownScript(facts, settings));
  const change = settings ? 'script-registered' : 'script-removed';
  if (!refused) turn.report({ type: 'wrote-in-place', change });
  return refused;
}

/** Each try first makes sure that the lock is still ours. */
function fenced({ clock, lock }: Turn, call: () => Promise<void>): Promise<Finding | null> {
  return callHost(() => withRetries(clock, () => lock.confirm().then(call)));
}

/** Null when the call succeeded. */
export async function callHost(call: () => Promise<void>): Promise<Finding | null> {
  try {
    await call();
    return null;
  } catch (error) {
    if (!(error instanceof WproxyError) || error.code === 'lock-lost') throw error;
    const unclear = isTransient(error) || error.code === 'wrong-boot';
    return { outcome: { type: unclear ? 'no-answer' : 'refused' }, error };
  }
}
