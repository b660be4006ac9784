/** What follows when a node suffers after its turn: a halt, and a turn that puts the node back. */
import { whereOf } from '../fleet/holdings.js';
import { ailmentWarnings } from '../fleet/node-health.js';
import { warn } from '../results/events.js';
import { stoppedBy } from '../results/outcomes.js';
import { addHalt } from '../state/halts.js';
import type { Verdict } from '../support/verdicts.js';
import { admit } from './admission.js';
import type { LockedRun } from './context.js';
import type { Harmed } from './gates/changed-nodes.js';
import type { Scene } from './gates/table.js';
import { backward, type Objective } from './objective.js';
import { runTurn } from './turn/run-turn.js';

export async function haltFor(
  run: LockedRun,
  { revision }: Objective,
  harmed: Harmed,
): Promise<void> {
  const since = run.clock.date().toISOString();
  const { halt, isNew } = await addHalt(run.held, [revision], {
    ...whereOf(harmed),
    cause: harmed.error.message,
    since,
  });
  const subject = {
    host: harmed.host.name,
    node: harmed.node,
    goal: 'sync',
    revision: revision.name,
  } as const;
  if (isNew) run.report({ type: 'halted', subject, halt });
}

/** Returns why no further node may be put back, if there is a reason. */
export async function putBack(
  run: LockedRun,
  { revision }: Objective,
  { host, node, facts, error }: Harmed,
  scene: () => Promise<Scene>,
): Promise<Verdict> {
  const objective = backward('restore', revision);
  const place = { index: 1, total: 1 };
  const start = await admit(run, {
    queued: { host, node, facts },
    objective,
    place,
    mayRestart: true,
    scene,
  });
  const end = start && (await runTurn(run, start));
  if (!end?.outcome.restored) {
    warn(
      run,
      `${host.name} was not put back. Once it can be, run wproxy rollback --limit ${host.name}.`,
    );
  }
  // Its turn asked only that it be as healthy as before, and it was unhealthy then.
  const after = (await run.cluster?.node(node.name)) ?? null;
  warn(run, ...ailmentWarnings([{ node: after }], run.clock.date()));
  run.report({
    type: 'hosts-checked',
    hosts: new Map([[host.name, { ...stoppedBy('verify', error), deferred: undefined }]]),
  });
  return end?.stop ?? null;
}
