import type { Desired } from '../plan/desired.js';
import type { Member, ReadOnlyRun, Run } from '../rollout/context.js';
import { createDialer } from '../ssh/dialer.js';
import { createWindowsHost } from '../windows/host.js';
import { lockOf } from './locks.js';
import { hostsToDial } from './node-keys.js';
import { withRunner } from './runner.js';
import type { Workspace } from './workspace.js';

/** With fewer hosts, a run ends before the heap grows enough to matter. */
const LARGE_FLEET = 1000;

type Members = 'hosts' | 'allHosts' | 'named';

export function withReadOnlyRun<T>(
  workspace: Workspace,
  work: (run: ReadOnlyRun) => Promise<T>,
): Promise<T> {
  return withHosts(workspace, 'read', async (members) =>
    work({ ...members, ...(await surroundingsOf(workspace)) }),
  );
}

export function withRun<T>(
  workspace: Workspace,
  work: (run: Run) => Promise<T>,
  stop: AbortSignal,
): Promise<T> {
  const { flags, terminal } = workspace.context;
  const confirm: Run['confirm'] = (question, preview) =>
    terminal.confirm(question, workspace.withWarnings(preview), stop);
  return withHosts(workspace, 'write', (members) =>
    withRunner(workspace, stop, async (runner) =>
      work({
        ...members,
        ...(await surroundingsOf(workspace)),
        ...runner,
        maxRestarts: flags.maxRestarts ?? Infinity,
        ignoreWindow: flags.ignoreWindow,
        confirm: terminal.canAsk && !flags.yes ? confirm : undefined,
      }),
    ),
  );
}

/** Runs `work` with the hosts and no lock, then closes their SSH connections. */
export async function withHosts<T>(
  workspace: Workspace,
  access: 'read' | 'write',
  work: (members: Pick<Run, Members>) => Promise<T>,
): Promise<T> {
  const { env, clock, terminal, budgets } = workspace.context;
  const resolved = await hostsToDial(workspace, access);
  if (resolved.length > LARGE_FLEET) {
    // V8 would let the heap grow to several times what is in use: 100 MB more for 5,000 hosts.
    (await import('node:v8')).setFlagsFromString('--heap-growing-percent=20');
  }
  const dialer = createDialer({ env, readOnly: access === 'read', budgets });
  const allHosts = resolved.map(({ summary, target }): Member => {
    const onCall = (call: string, ms: number, outcome: string): void =>
      terminal.report({ type: 'remote-call', target: summary.name, call, ms, outcome });
    const windows = createWindowsHost({ name: summary.name, target, dialer, clock, onCall });
    return { ...summary, windows };
  });
  try {
    const hosts = allHosts.filter((_, index) => resolved[index]?.selected);
    const named = resolved.filter((host) => host.named).map(({ summary }) => summary.name);
    return await work({ hosts, allHosts, named });
  } finally {
    for (const { windows } of allHosts) windows.close();
    dialer.close();
  }
}

export async function withHooks(
  { inventory, context }: Workspace,
  run: Run,
  desired: Desired | null,
): Promise<Run> {
  if (!inventory.hooks) return run;
  const { localHooks } = await import('../hooks/hooks.js');
  const { path: inventoryPath, secrets } = inventory;
  const options = { ...context, inventoryPath, secrets, desired, runId: run.runId };
  return { ...run, hooks: localHooks(inventory.hooks, options) };
}

/** All of a read-only run but its hosts. */
export async function surroundingsOf(
  workspace: Workspace,
): Promise<Pick<Run, Exclude<keyof ReadOnlyRun, Members>>> {
  const { flags, clock, terminal } = workspace.context;
  return {
    inventory: workspace.inventory,
    cluster: await workspace.clusters.own(),
    lock: await lockOf(workspace),
    machines: workspace.machines,
    revisionKey: workspace.revisionKey,
    approvedRevision: flags.revision,
    parallel: flags.parallel,
    clock,
    report: terminal.report,
  };
}
