/** The commands beside those that `World.run` has. */
import type { Desired } from '../../src/plan/desired.js';
import { revisionOf } from '../../src/plan/revision.js';
import { doctor } from '../../src/commands/doctor/doctor.js';
import { halt } from '../../src/commands/halt/halt.js';
import { history } from '../../src/commands/history/history.js';
import { resume } from '../../src/commands/resume/resume.js';
import { status } from '../../src/commands/status/status.js';
import { uninstall } from '../../src/commands/uninstall/uninstall.js';
import type { ProcessOptions } from './process.js';
import { GOOD } from './settings.js';
import type { World } from './world.js';

export function lift(world: World, options: ProcessOptions = {}) {
  const { run } = world.start(options);
  return world.clock.run(resume(run, run.allHosts));
}

export function statusOf(world: World, desired: Desired = GOOD, options: ProcessOptions = {}) {
  const { run } = world.start(options);
  const revision = revisionOf(desired, run.revisionKey);
  return world.clock.run(revision.then((known) => status(run, known, run.allHosts)));
}

/** The revision as an admin reads it. */
export async function shownRevision(world: World, desired: Desired, options: ProcessOptions = {}) {
  return (await statusOf(world, desired, options)).revision!;
}

export function doctorOf(world: World, desired: Desired = GOOD) {
  const { run } = world.start();
  return world.clock.run(
    doctor({
      ...run,
      cluster: async () => run.cluster,
      lock: async () => run.lock,
      desired: async () => desired,
      namedObjects: async () => [],
      withHosts: (work) => work(run),
    }),
  );
}

export function uninstallFrom(world: World, options: ProcessOptions = {}) {
  const { run } = world.start(options);
  return world.clock.run(uninstall({ ...run, confirm: async () => true }));
}

export function historyOf(world: World, options: ProcessOptions = {}) {
  return world.clock.run(history(world.start(options).run));
}

/** Only starts it, so that it can run beside a rollout. */
export function startHalt(world: World, request: { reason?: string; waitMs?: number } = {}) {
  return halt(world.start().run, { revision: null, ...request });
}
