/** The commands that dial no host. */
import type { Desired } from '../../src/plan/desired.js';
import { revisionOf } from '../../src/plan/revision.js';
import { halt } from '../../src/commands/halt/halt.js';
import { history } from '../../src/commands/history/history.js';
import { resume } from '../../src/commands/resume/resume.js';
import { status } from '../../src/commands/status/status.js';
import type { ProcessOptions } from './process.js';
import { GOOD } from './settings.js';
import type { World } from './world.js';

export function lift(world: World, options: ProcessOptions = {}) {
  const { run } = world.start(options);
  return world.clock.run(resume(run, run.allHosts));
}

export function statusOf(world: World, desired: Desired = GOOD, options: ProcessOptions = {}) {
  const { run } = world.start(options);
  const hosts = run.allHosts.map(({ name }) => name);
  return world.clock.run(status(run, revisionOf(desired), hosts));
}

export function historyOf(world: World, options: ProcessOptions = {}) {
  return world.clock.run(history(world.start(options).run));
}

/** Only starts it, so that it can run beside a rollout. */
export function startHalt(world: World, request: { reason?: string; waitMs?: number } = {}) {
  return halt(world.start().run, { revision: revisionOf(GOOD), ...request });
}
