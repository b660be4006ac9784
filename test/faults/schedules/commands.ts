/** Each command, called as the CLI calls it. */
import type { Desired } from '../../../src/plan/desired.js';
import { revisionOf } from '../../../src/plan/revision.js';
import { halt } from '../../../src/rollout/halt.js';
import { inspect } from '../../../src/rollout/inspect.js';
import type { BaseResult, FleetResult } from '../../../src/rollout/results.js';
import { resume } from '../../../src/rollout/resume.js';
import { rollback } from '../../../src/rollout/rollback.js';
import type { Run } from '../../../src/rollout/run.js';
import { status } from '../../../src/rollout/status.js';
import { sync } from '../../../src/rollout/sync.js';

export type Result = BaseResult & Partial<Pick<FleetResult, 'hosts'>>;

type Command = (run: Run, read: () => Promise<Desired>) => Promise<Result>;

export const COMMANDS = {
  sync: async (run, read) => sync(run, await read(), read),
  rollback: async (run, read) => rollback(run, await read().catch(() => null)),
  diff: async (run, read) => inspect('diff', run, await read()),
  status: async (run, read) =>
    status(
      run,
      await revisionIfAny(read),
      run.allHosts.map(({ name }) => name),
    ),
  halt: async (run, read) => halt(run, { revision: await revisionIfAny(read) }),
  resume: (run) => resume(run, run.allHosts),
  'resume --all': (run) => resume(run, 'all'),
} satisfies Record<string, Command>;

export type CommandName = keyof typeof COMMANDS;

function revisionIfAny(read: () => Promise<Desired>) {
  return read().then(revisionOf, () => null);
}
