import type { Member, Run } from '../rollout/run.js';
import { createDialer } from '../ssh/dialer.js';
import { createWindowsHost } from '../windows/host.js';
import { lockOf, newIdentity } from './locks.js';
import type { Workspace } from './workspace.js';

const NEVER = new AbortController().signal;

/** Connects the layers for one pass over the fleet, and hangs up afterwards. */
export async function withRun<T>(
  workspace: Workspace,
  work: (run: Run) => Promise<T>,
  stop = NEVER,
): Promise<T> {
  const { flags, env, clock, terminal } = workspace.context;
  const resolved = await workspace.hosts();
  const cluster = await workspace.clusters.own();
  const dialer = createDialer({ env });
  const allHosts = resolved.map(({ summary, target }): Member => {
    const onCall = (call: string, ms: number, outcome: string): void =>
      terminal.report({ type: 'remote-call', target: summary.name, call, ms, outcome });
    const windows = createWindowsHost({ name: summary.name, target, dialer, clock, onCall });
    return { ...summary, windows };
  });
  try {
    return await work({
      inventory: workspace.inventory,
      hosts: allHosts.filter((_, index) => resolved[index]?.selected),
      allHosts,
      cluster,
      lock: await lockOf(workspace),
      identity: newIdentity(env),
      parallel: flags.parallel,
      maxRestarts: flags.maxRestarts ?? Infinity,
      confirm: terminal.canAsk && !flags.yes ? terminal.confirm.bind(terminal) : undefined,
      stop,
      clock,
      report: terminal.report,
    });
  } finally {
    for (const { windows } of allHosts) windows.close();
    dialer.close();
  }
}
