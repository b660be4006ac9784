/** Each command, called as the CLI calls it. */
import type { Desired } from '../../../src/plan/desired.js';
import { revisionOf } from '../../../src/plan/revision.js';
import { halt } from '../../../src/commands/halt/halt.js';
import { inspect } from '../../../src/commands/inspect/inspect.js';
import type { BaseResult, FleetResult } from '../../../src/results/types.js';
import { resume } from '../../../src/commands/resume/resume.js';
import { rollback } from '../../../src/commands/rollback/rollback.js';
import type { Run } from '../../../src/rollout/context.js';
import { status } from '../../../src/commands/status/status.js';
import { sync } from '../../../src/commands/sync/sync.js';
import { uninstall } from '../../../src/commands/uninstall/uninstall.js';

export type Result = BaseResult & Partial<Pick<FleetResult, 'hosts' | 'revision'>>;

type Command = (run: Run, read: () => Promise<Desired>) => Promise<Result>;

export const COMMANDS = {
  sync: async (run, read) => sync(run, await read(), read),
  rollback: async (run, read) => rollback(run, await read().catch(() => null)),
  diff: async (run, read) => inspect('diff', run, await read()),
  status: async (run, read) =>
    withoutHosts(await status(run, await revisionIfAny(run, read), run.allHosts)),
  halt: async (run, read) => halt(run, { revision: await revisionIfAny(run, read) }),
  resume: (run) => resume(run, run.allHosts),
  'resume --all': (run) => resume(run, 'all'),
  uninstall: async (run) => withoutHosts(await uninstall({ ...run, confirm: async () => true })),
} satisfies Record<string, Command>;

export type CommandName = keyof typeof COMMANDS;

/** For a command whose hosts have no step or restart for the invariants to judge. */
function withoutHosts(result: BaseResult): Result {
  return { ...result, hosts: [] };
}

async function revisionIfAny(run: Run, read: () => Promise<Desired>) {
  const desired = await read().catch(() => null);
  return desired && revisionOf(desired, run.revisionKey);
}
