/** Plays one schedule, then mends the fleet and requires that wproxy brings it in order. */
import { messageOf } from '../../../src/support/errors.js';
import { actsOf, type Schedule } from './schedule.js';
import { SETTINGS, settingsByRevision } from './source.js';
import { Stage } from './stage.js';
import { isBad, same, show, VARIABLES, wanted } from './values.js';

const BOOT_MS = 2000;
const UNTIL_PROMPT_MS = 5000;

export async function play(schedule: Schedule): Promise<Stage> {
  const stage = new Stage(schedule, await settingsByRevision());
  const whole = playActs(stage, schedule).then(
    () => stage.violations.length > 0 || playEnding(stage),
  );
  await stage.world.clock.run(whole).catch((error) => stage.broken(10, messageOf(error)));
  return stage;
}

async function playActs(stage: Stage, schedule: Schedule) {
  const acts = actsOf(schedule);
  const started: Promise<unknown>[] = [];
  for (const [index, act] of acts.entries()) {
    const atPrompt = acts[index - 1]?.prompt === 'answered late';
    const { afterMs = atPrompt ? UNTIL_PROMPT_MS : undefined } = act;
    await (afterMs === undefined ? Promise.all(started) : stage.world.clock.sleep(afterMs));
    if (stage.violations.length === 0) started.push(stage.perform(act));
  }
  await Promise.all(started);
}

async function playEnding(stage: Stage) {
  const { world, witness, source } = stage;
  stage.mendAll();
  await world.clock.sleep(stage.downtimeMs + BOOT_MS);

  // No halt may keep a node from being put back, so this comes before any resume.
  if (witness.hosts.some(({ turn, everDeleted }) => turn || everDeleted))
    await stage.perform({ command: 'sync' });
  for (const { name, turn, held, failsTurnOnBad } of witness.hosts) {
    if (turn && isBad(held) && failsTurnOnBad && !witness.lateWrite)
      stage.broken(5, `${name} was not put back`);
  }

  if (source.current === 'bad') source.publish('good');
  if (witness.mayHalt) await stage.perform({ command: 'resume --all' });
  const result = await stage.perform({ command: 'sync' });
  for (const host of witness.hosts) {
    const target = wanted(SETTINGS[source.current], host.original);
    const { stored, held } = host.sight;
    if (!same(stored, target) || !same(held, target, VARIABLES)) {
      stage.broken(
        'convergence',
        `${host.name} ends on ${show(held)}, with ${show(stored)} stored`,
      );
    }
    if (host.turn || host.cordon === 'wproxy')
      stage.broken('convergence', `${host.name} is not released`);
  }
  if (result?.result !== 'changed' && result?.result !== 'in-sync') {
    stage.broken('convergence', `the last sync is ${result?.result}`);
  }

  witness.listeners.push({
    wrote: (_, { name }) => stage.broken(2, `a sync of a fleet in sync wrote to ${name}`),
    requested: (_, { method, path }) => {
      if (method !== 'GET') stage.broken(2, `a sync of a fleet in sync sent ${method} ${path}`);
    },
  });
  if (stage.violations.length === 0) await stage.perform({ command: 'sync' });
}
