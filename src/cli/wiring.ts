import type { Member, Run } from '../rollout/run.js';
import { createDialer } from '../ssh/dialer.js';
import { createWindowsHost } from '../windows/host.js';
import { lockOf, newIdentity } from './locks.js';
import type { Workspace } from './workspace.js';

const NEVER = new AbortController().signal;

/** Connects the layers for one pass over the fleet, and hangs up afterwards. */
export function withRun<T>(
  workspace: Workspace,
  work: (run: Run) => Promise<T>,
  stop = NEVER,
): Promise<T> {
  const { flags, env, clock, terminal } = workspace.context;
  const confirm: Run['confirm'] = (question, preview) =>
    terminal.confirm(question, workspace.withWarnings(preview), stop);
  return withHosts(workspace, async (members) =>
    work({
      ...members,
      inventory: workspace.inventory,
      cluster: await workspace.clusters.own(),
      lock: await lockOf(workspace),
      identity: newIdentity(env),
      parallel: flags.parallel,
      maxRestarts: flags.maxRestarts ?? Infinity,
      confirm: terminal.canAsk && !flags.yes ? confirm : undefined,
      stop,
      clock,
      report: terminal.report,
    }),
  );
}

/** The hosts alone, which can be reached even when the cluster cannot. */
export async function withHosts<T>(
  workspace: Workspace,
  work: (members: Pick<Run, 'hosts' | 'allHosts'>) => Promise<T>,
): Promise<T> {
  const { env, clock, terminal } = workspace.context;
  const resolved = await workspace.hosts();
  const dialer = createDialer({ env });
  const allHosts = resolved.map(({ summary, target }): Member => {
    const onCall = (call: string, ms: number, outcome: string): void =>
      terminal.report({ type: 'remote-call', target: summary.name, call, ms, outcome });
    const windows = createWindowsHost({ name: summary.name, target, dialer, clock, onCall });
    return { ...summary, windows };
  });
  try {
    const hosts = allHosts.filter((_, index) => resolved[index]?.selected);
    return await work({ hosts, allHosts });
  } finally {
    for (const { windows } of allHosts) windows.close();
    dialer.close();
  }
}
