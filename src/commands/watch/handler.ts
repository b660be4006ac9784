import { METRICS_BEFORE_A_RUN } from '../../report/metrics.js';
import type { CommandResult } from '../../report/types.js';
import { throwIfStopped } from '../../support/verdicts.js';
import { longestSilenceMs } from './health.js';
import type { Inputs } from './inputs.js';
import { watch } from './loop.js';
import { newsFilter } from './outcome.js';
import { listen } from './server.js';
import { Clusters } from '../../cli/clusters.js';
import type { Context, Service } from '../../cli/context.js';
import { runAndReport } from '../../cli/execute.js';
import { visitNamedObjects } from '../../cli/named-objects.js';
import { DEFAULT_INTERVAL_MS } from '../../cli/options.js';
import { stoppably } from '../../cli/signals.js';
import { telling } from '../../cli/telling.js';
import type { Workspace } from '../../cli/workspace.js';
import { syncOnce } from '../sync/handler.js';
import { Rota } from '../sync/held-test.js';

export const watchCommand: Service = {
  async serve(given) {
    const context = { ...given, flags: { ...given.flags, yes: true } };
    const { flags, clock, terminal, memory } = context;
    const intervalMs = flags.interval ?? DEFAULT_INTERVAL_MS;
    const pages = {
      metrics: () => memory.metrics ?? METRICS_BEFORE_A_RUN,
      isStuck: () => terminal.silentMs > longestSilenceMs(intervalMs, memory.inventory),
    };
    const close = flags.listen && (await listen(flags.listen, pages));
    const rota = new Rota(intervalMs, clock);
    const isNews = newsFilter();
    const run = (inputs: Inputs): Promise<CommandResult> =>
      runAndReport(
        context,
        () => followAndSync(context, inputs, rota),
        (result) => (isNews(result) || !flags.quiet ? terminal.append(result) : undefined),
      );
    await stoppably(context, (stop) =>
      watch({ intervalMs, clock, report: terminal.report, stop, run }),
    ).finally(close);
  },
};

function followAndSync(context: Context, inputs: Inputs, rota: Rota): Promise<CommandResult> {
  return telling(context, async (workspace) => {
    await follow(workspace, inputs).finally(() => throwIfStopped({ stop: inputs.ended }));
    return syncOnce(workspace, inputs.ended, rota);
  });
}

/** The watches outlast the run, so they have connections of their own. */
async function follow({ context, inventory }: Workspace, inputs: Inputs): Promise<void> {
  if (inputs.ended.aborted) return;
  const clusters = new Clusters(context, inventory.cluster);
  inputs.ended.addEventListener('abort', () => void clusters.close());
  const own = await clusters.own();
  await Promise.all([
    own && inputs.follow(own, 'windows-nodes'),
    visitNamedObjects(context, inventory, clusters, (cluster, ref) => inputs.follow(cluster, ref)),
  ]);
}
