import { needsRestart, planHost } from '../plan/plan.js';
import { WproxyError } from '../support/errors.js';
import type { WindowsHost } from '../windows/types.js';
import { assess, type Assessed, verdictOn } from './fleet/assess.js';
import { observeRequest } from '../plan/observe-request.js';
import type { Objective } from './objective.js';
import type { Rollout } from './rollout.js';
import { throwIfStopped } from './run.js';
import { persistently } from './transient.js';

export function hasInPlaceWork({ plan, script }: Assessed): boolean {
  return script !== null || (plan.changes.length > 0 && !needsRestart(plan));
}

/** Makes the changes that need no restart, and so no drain. Returns the hosts that still need one. */
export async function changeInPlace(
  rollout: Rollout,
  objective: Objective,
  hosts: readonly Assessed<WindowsHost>[],
): Promise<Assessed<WindowsHost>[]> {
  const { run, tally } = rollout;
  const lock = await rollout.lock();
  const work = hosts.filter(hasInPlaceWork);
  const left = new Set(hosts.filter(({ plan }) => needsRestart(plan)));
  for (const [done, host] of work.entries()) {
    throwIfStopped(run);
    run.report({
      type: 'activity',
      text: 'Making changes that need no restart',
      done,
      total: work.length,
    });
    await lock.confirm();
    try {
      await changeHost(rollout, objective, host);
    } catch (error) {
      tally.fail(host.host, host.script ? 'shutdown-script' : 'write', error);
      left.delete(host);
    } finally {
      host.host.windows.close();
    }
  }
  return [...left];
}

export async function changeHost(
  rollout: Rollout,
  objective: Objective,
  assessed: Assessed<WindowsHost>,
): Promise<void> {
  const { host, node, facts, script } = assessed;
  const { clock, inventory } = rollout.run;
  const request = observeRequest(inventory);
  const observe = (): Promise<typeof facts> =>
    persistently(clock, () => host.windows.observe(request));
  const record = (reason: string, message: string): void =>
    rollout.audit.record(node, { type: 'Normal', reason, message });

  if (script) {
    const settings = script.action === 'remove' ? null : request.antrea;
    const expect = { machine: facts.machine, boot: facts.boot };
    await persistently(clock, () => host.windows.setShutdownScript(expect, settings));
    record('ProxyShutdownScript', `${settings ? 'Registered' : 'Removed'} the Antrea cleanup`);
  }
  // A host that restarts is verified then.
  if (needsRestart(assessed.plan)) {
    if (script) rollout.tally.made(script);
    return;
  }

  // The ledger is about to be replaced, so it must have been read under the lock.
  let now = await observe();
  const plan = planHost(objective.targetFor(now), now, inventory.rollout);
  if (plan.changes.length > 0 && !needsRestart(plan)) {
    const write = await objective.requestFor(plan, now);
    await persistently(clock, () => host.windows.write(write));
    record('ProxyWrite', `Wrote settings that need no restart (revision ${objective.revision})`);
    now = await observe();
  }

  const after = assess({ host, node, facts: now }, objective.targetFor(now), inventory);
  const left = [...after.plan.changes, ...(script && after.script ? [after.script] : [])];
  if (left.length > 0) {
    throw new WproxyError(
      'values-reverted',
      `Still not as it should be after the change: ${left.map(({ name }) => name).join(', ')}`,
      'Look for a policy or another tool that changes it too.',
    );
  }
  rollout.tally.amend(host, verdictOn(after.plan.services, 'changed'));
}
