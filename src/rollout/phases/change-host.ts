/** One host's changes that need no restart. */
import { observeRequest } from '../../plan/observe-request.js';
import { needsRestart, planHost } from '../../plan/plan.js';
import { WproxyError } from '../../support/errors.js';
import type { HostFacts, WindowsHost } from '../../windows/types.js';
import type { Subject } from '../../results/events.js';
import { assess, type Assessed, type Observed, valuesBack, verdictOn } from '../../fleet/assess.js';
import { sameMachineGate } from '../gates/node.js';
import type { Objective } from '../objective.js';
import { withRetries } from '../retries.js';
import type { Rollout } from '../rollout.js';
import { enforce } from '../context.js';

export async function changeHost(
  rollout: Rollout,
  objective: Objective,
  assessed: Assessed<WindowsHost>,
): Promise<void> {
  const { host, node, facts, script } = assessed;
  const { clock, inventory } = rollout.run;
  const subject = subjectOf(assessed, objective);
  rollout.emit({ type: 'changing-in-place', subject });

  if (script) {
    await (await rollout.lock()).confirm();
    const settings = script.action === 'remove' ? null : observeRequest(inventory).antrea;
    await withRetries(clock, () => host.windows.setShutdownScript(facts, settings));
    rollout.emit({
      type: 'changed-in-place',
      subject,
      change: settings ? 'script-registered' : 'script-removed',
    });
  }
  // A host that needs a restart gets its values, and is verified, in its turn.
  if (needsRestart(assessed.plan)) {
    if (script) rollout.results.made(script);
    return;
  }

  const now = await writeValues(rollout, objective, assessed);
  const after = assess({ host, node, facts: now }, objective.targetFor(now), inventory);
  const left = [...after.plan.changes, ...(script && after.script ? [after.script] : [])];
  if (left.length > 0) {
    throw new WproxyError(
      'values-reverted',
      `These settings are still wrong after the change: ${left.map(({ name }) => name).join(', ')}`,
      'Look for a policy or another tool that also changes them.',
    );
  }
  rollout.results.amend(host, verdictOn(after.plan.services, 'changed'));
  if (objective.goal === 'rollback') rollout.results.amend(host, valuesBack(after.plan, now));
}

/** Returns what the host holds afterwards. */
export async function writeValues(
  rollout: Rollout,
  objective: Objective,
  assessed: Observed<WindowsHost>,
): Promise<HostFacts> {
  const { clock, inventory } = rollout.run;
  const { host } = assessed;
  const observe = (): Promise<HostFacts> =>
    withRetries(clock, () => host.windows.observe(observeRequest(inventory)));
  // The ledger is about to be replaced, so it must have been read under the lock.
  const facts = await observe();
  enforce(sameMachineGate(facts, assessed.facts));
  // A write that never arrived leaves nothing to restore.
  if (objective.goal === 'restore' && facts.ledger?.change.revision !== objective.revision) {
    return facts;
  }
  const plan = planHost(objective.targetFor(facts), facts, inventory.rollout);
  if (plan.changes.length === 0 || (needsRestart(plan) && objective.goal !== 'restore')) {
    return facts;
  }

  const request = await objective.requestFor(plan, facts, host.name);
  await withRetries(clock, async () => {
    await (await rollout.lock()).confirm();
    await host.windows.write(request);
  });
  rollout.emit({
    type: 'changed-in-place',
    subject: subjectOf(assessed, objective),
    change: 'values',
  });
  return observe();
}

export function subjectOf({ host, node }: Observed, { goal, revision }: Objective): Subject {
  return { host: host.name, node, goal, revision };
}
