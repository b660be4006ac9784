/** The changes that need no restart, and so no drain. */
import { observeRequest } from '../../plan/observe-request.js';
import { needsRestart, planHost, takesTrustAway } from '../../plan/plan.js';
import { count } from '../../support/count.js';
import { asWproxyError, WproxyError } from '../../support/errors.js';
import type { HostFacts, WindowsHost } from '../../windows/types.js';
import type { Subject } from '../events.js';
import { assess, type Assessed, valuesBack, verdictOn } from '../fleet/assess.js';
import { windowGate } from '../gates/fleet.js';
import { sameMachineGate } from '../gates/node.js';
import { backward, type Objective } from '../objective.js';
import { withRetries } from '../retries.js';
import type { Rollout } from '../rollout.js';
import { enforce, type Run, throwIfStopped, type Verdict } from '../run.js';
import { haltError } from '../state/halts.js';
import { baselineOf, workloadProblem } from '../turn/health.js';
import { tryProxy } from './preflight.js';

type Host = Assessed<WindowsHost>;

export function mayChangeInPlace(run: Run, host: Assessed): boolean {
  return hasInPlaceWork(host) && !(removesTrust(host) && windowGate(run, host.node));
}

/** Returns the hosts that still need a restart. */
export async function changeInPlace(
  rollout: Rollout,
  { objective, hosts }: { objective: Objective; hosts: readonly Host[] },
  mayGoOn: () => Promise<Verdict>,
): Promise<Host[]> {
  const { run, results } = rollout;
  // The canaries are those with the most to lose.
  const work = hosts
    .filter(hasInPlaceWork)
    .toSorted((a, b) => Number(removesTrust(b)) - Number(removesTrust(a)));
  const left = new Set(hosts.filter(({ plan }) => needsRestart(plan)));
  let [done, passed] = [0, 0];

  const change = async (host: Host, isCanary: boolean): Promise<void> => {
    rollout.emit({
      type: 'activity',
      text: 'Making changes that need no restart',
      done,
      total: work.length,
    });
    const shut = removesTrust(host) ? windowGate(run, host.node) : null;
    try {
      if (shut) results.fail(host.host, 'gate', shut);
      else if (isCanary && removesTrust(host) && objective.goal === 'sync')
        await changeCanary(rollout, objective, host);
      else if (!(await changeOrFail(rollout, objective, host))) left.delete(host);
      if (!shut && results.of(host.host.name)?.status !== 'failed') passed += 1;
    } finally {
      host.host.windows.close();
      done += 1;
    }
  };

  for (let next = 0; next < work.length;) {
    throwIfStopped(run);
    enforce(await mayGoOn());
    const isCanary = passed < run.inventory.rollout.canary;
    const batch = work.slice(next, (next += isCanary ? 1 : run.parallel));
    await Promise.all(batch.map((host) => change(host, isCanary)));
  }

  const written = work.filter(({ host }) => results.of(host.name)?.status === 'changed');
  if (written.length > run.maxRestarts) {
    results.warn(
      `--max-restarts ${run.maxRestarts} limits restarts only. Changes that need none were written to ${count(written.length, 'host')}.`,
    );
  }
  return [...left];
}

async function changeOrFail(rollout: Rollout, objective: Objective, host: Host): Promise<boolean> {
  try {
    await changeHost(rollout, objective, host);
    return true;
  } catch (error) {
    rollout.results.fail(host.host, host.script ? 'shutdown-script' : 'write', error);
    return false;
  }
}

export async function changeHost(
  rollout: Rollout,
  objective: Objective,
  assessed: Host,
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
  // A host that restarts is verified then.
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
      `Still not as it should be after the change: ${left.map(({ name }) => name).join(', ')}`,
      'Look for a policy or another tool that changes it too.',
    );
  }
  rollout.results.amend(host, verdictOn(after.plan.services, 'changed'));
  if (objective.goal === 'rollback') rollout.results.amend(host, valuesBack(after.plan, now));
}

/** A CA that goes may be the one that the proxy signs with, so the canaries find that out for all. */
async function changeCanary(rollout: Rollout, objective: Objective, assessed: Host): Promise<void> {
  const { run, results } = rollout;
  const { host } = assessed;
  let problem: Verdict;
  try {
    const healthProblem = await watchHealth(run, assessed);
    await changeHost(rollout, objective, assessed);
    await run.clock.sleep(run.inventory.rollout.settleMs);
    problem = (await tryProxy(run, assessed, rollout.desired)).problem ?? (await healthProblem());
  } catch (error) {
    results.fail(host, 'write', error);
    const { code, hint } = asWproxyError(error);
    throw new WproxyError(
      code,
      `The removal of a CA was not verified on ${host.name}, so no other host got it`,
      hint,
    );
  }
  if (problem === null) return;

  results.fail(host, 'verify', problem);
  const halt = await rollout.halt(subjectOf(assessed, objective), problem.message);
  await writeValues(rollout, backward('restore', objective.revision), assessed);
  results.amend(host, { restored: true });
  throw haltError(halt);
}

/** Returns a check of whether the Node is still as healthy as it is now. */
async function watchHealth(
  { cluster }: Run,
  { node: known }: Host,
): Promise<() => Promise<Verdict>> {
  if (!cluster || !known) return () => Promise.resolve(null);
  const before = baselineOf(await cluster.node(known.name), await cluster.daemonPods(known.name));
  return async () => {
    const node = await cluster.node(known.name);
    if (node?.ready) return workloadProblem(cluster, node, before);
    if (!node || !before.wasReady) return null;
    return new WproxyError(
      'node-not-ready',
      'The Node is not Ready after the change',
      "Read the kubelet's log.",
    );
  };
}

/** Returns what the host holds afterwards. */
async function writeValues(
  rollout: Rollout,
  objective: Objective,
  assessed: Host,
): Promise<HostFacts> {
  const { clock, inventory } = rollout.run;
  const { host } = assessed;
  const observe = (): Promise<HostFacts> =>
    withRetries(clock, () => host.windows.observe(observeRequest(inventory)));
  // The ledger is about to be replaced, so it must have been read under the lock.
  const facts = await observe();
  enforce(sameMachineGate(facts, assessed.facts));
  const plan = planHost(objective.targetFor(facts), facts, inventory.rollout);
  if (plan.changes.length === 0 || (needsRestart(plan) && objective.goal !== 'restore'))
    return facts;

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

function hasInPlaceWork({ plan, script }: Assessed): boolean {
  return script !== null || (plan.changes.length > 0 && !needsRestart(plan));
}

function removesTrust({ plan }: Assessed): boolean {
  return !needsRestart(plan) && takesTrustAway(plan);
}

function subjectOf({ host, node }: Assessed, { goal, revision }: Objective): Subject {
  return { host: host.name, node, goal, revision };
}
