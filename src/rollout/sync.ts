import type { Desired } from '../plan/desired.js';
import { sameSettings } from '../plan/revision.js';
import { desiredTarget } from '../plan/target.js';
import { forecast } from './checks/forecast.js';
import { checkFleetGates } from './checks/gates.js';
import { preflight } from './checks/preflight.js';
import { assess, hasWork } from './fleet/assess.js';
import { changeInPlace, hasInPlaceWork } from './in-place.js';
import { forward } from './objective.js';
import { restartOneByOne } from './queue.js';
import type { FleetResult, Halt } from './results.js';
import { Rollout } from './rollout.js';
import { Deferral, type Run } from './run.js';
import { haltError, haltsIn, haltsOf, storeHalts } from './state/halts.js';
import { question, survey } from './survey.js';

/** `readDesired` is asked again before each node, so that a corrected value is not rolled on. */
export function sync(
  run: Run,
  desired: Desired,
  readDesired: () => Promise<Desired>,
): Promise<FleetResult> {
  return Rollout.conduct('sync', run, desired, async (rollout) => {
    await dropOutdatedHalts(rollout, desired);
    const { hosts, nodes, interrupted } = await survey(rollout, desired, (observed) =>
      observed.map((host) => assess(host, desiredTarget(desired, host.facts), run.inventory)),
    );
    await refuseIfHalted(rollout, desired);
    const drifted = hosts.filter(hasWork);
    if (drifted.length === 0) return;

    await forecast(run, drifted, desired, rollout.tally);
    if (!drifted.some(hasInPlaceWork)) {
      checkFleetGates(run, { nodes, turns: [], restarts: rollout.restarted.size });
    }
    const cleared = await preflight(run, drifted, desired, rollout.tally);
    if (cleared.length === 0) return;
    await rollout.confirm(question('Change', cleared, run.maxRestarts));

    await rollout.lock();
    await refuseIfHalted(rollout, desired);
    const objective = forward(rollout, desired);
    await restartOneByOne(rollout, {
      objective,
      hosts: await changeInPlace(rollout, objective, cleared),
      interrupted,
      beforeEach: async () => refuseIfSuperseded(desired, await readDesired()),
    });
  });
}

async function refuseIfHalted(rollout: Rollout, desired: Desired): Promise<void> {
  const [halt] = haltsOf(desired, haltsIn(await rollout.notes()));
  if (halt) throw haltError(halt);
}

/** A halt ends when the settings change. One for a host of another inventory is not ours to judge. */
async function dropOutdatedHalts(rollout: Rollout, desired: Desired): Promise<void> {
  const stands = (halt: Halt): boolean =>
    haltsOf(desired, [halt]).length > 0 ||
    !rollout.run.allHosts.some(({ name }) => name === halt.host);
  if (haltsIn(await rollout.notes()).every(stands)) return;
  const lock = await rollout.lock();
  await storeHalts(lock, haltsIn(lock.notes()).filter(stands));
}

function refuseIfSuperseded(desired: Desired, latest: Desired): void {
  if (sameSettings(desired, latest)) return;
  throw new Deferral(
    'superseded',
    'The desired settings changed during the rollout',
    'The next run rolls out the new ones.',
  );
}
