/**
 * The proxy may sign with the CA that is being removed, so the removal is tested on canaries first.
 */
import type { Notes } from '../../kubernetes/types.js';
import { asWproxyError, WproxyError } from '../../support/errors.js';
import type { WindowsHost } from '../../windows/types.js';
import type { Assessed, Observed } from '../../fleet/assess.js';
import { backward, type Objective } from '../objective.js';
import type { Rollout } from '../rollout.js';
import type { Run, Verdict } from '../context.js';
import { haltError } from '../../state/halts.js';
import { noteTrial, trialIn } from '../../state/trial.js';
import { baselineOf, workloadProblem } from '../turn/health.js';
import { changeHost, subjectOf, writeValues } from './change-host.js';
import type { ObservedFleet } from '../../fleet/observe.js';
import { tryProxy } from '../preflight/preflight.js';

type Host = Assessed<WindowsHost>;

/** Throws if the host fails without the CA. The CA is then restored, by this run or the next. */
export async function tryRemovingCa(
  rollout: Rollout,
  objective: Objective,
  assessed: Host,
): Promise<void> {
  const { run, results } = rollout;
  const { host } = assessed;
  const { revision } = objective;
  const healthProblem = await watchHealth(run, assessed);
  await noteTrial(await rollout.lock(), { host: host.name, revision });
  let problem: Verdict;
  try {
    await changeHost(rollout, objective, assessed);
    await run.clock.sleep(run.inventory.rollout.settleMs);
    problem =
      (await tryProxy(run, assessed, rollout.desired, objective.goal)).problem ??
      (await healthProblem());
  } catch (error) {
    results.fail(host, 'write', error);
    await undo(rollout, assessed, revision).catch(() => undefined);
    const { code, hint } = asWproxyError(error);
    throw new WproxyError(
      code,
      `The removal of a CA was not verified on ${host.name}, so the run stopped`,
      hint,
    );
  }
  if (problem === null) return noteTrial(await rollout.lock(), null);

  results.fail(host, 'verify', problem);
  const halt = await rollout.halt(subjectOf(assessed, objective), problem.message);
  await undo(rollout, assessed, revision);
  throw haltError(halt);
}

/** Gives the CA back to a canary that an earlier run left unchecked. Returns whether there was one. */
export async function undoUnprovenTrial(
  rollout: Rollout,
  fleet: ObservedFleet<WindowsHost>,
  notes: Notes,
): Promise<boolean> {
  const seen = trialIn(notes);
  const observed = fleet.hosts.find(({ host }) => host.name === seen?.host);
  if (!observed) return false;
  await rollout.confirm(
    `The removal of a CA from ${observed.host.name} was cut short. Undo it first?`,
  );
  const trial = trialIn((await rollout.lock()).notes());
  if (trial?.host === observed.host.name) await undo(rollout, observed, trial.revision);
  return true;
}

async function undo(
  rollout: Rollout,
  observed: Observed<WindowsHost>,
  revision: string,
): Promise<void> {
  const objective = backward('restore', revision);
  rollout.emit({ type: 'changing-in-place', subject: subjectOf(observed, objective) });
  const { ledger } = await writeValues(rollout, objective, observed);
  if (ledger?.change.revision === revision) {
    rollout.results.amend(observed.host, { restored: true });
  }
  await noteTrial(await rollout.lock(), null);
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
