import type { FleetResult } from '../../results/types.js';
import { throwIfStopped } from '../../rollout/context.js';
import type { Inputs } from './inputs.js';
import { watch } from './loop.js';
import { newsFilter } from './outcome.js';
import { Clusters } from '../../cli/clusters.js';
import type { Context, Service } from '../../cli/context.js';
import { runAndReport } from '../../cli/execute.js';
import { visitNamedObjects } from '../../cli/named-objects.js';
import { DEFAULT_INTERVAL_MS } from '../../cli/options.js';
import { stoppably } from '../../cli/signals.js';
import { Workspace } from '../../cli/workspace.js';
import { syncOnce } from '../sync/handler.js';

export const watchCommand: Service = {
  serve(given) {
    const context = { ...given, flags: { ...given.flags, yes: true } };
    const { flags, clock, terminal } = context;
    const isNews = newsFilter();
    return stoppably(context, (stop) =>
      watch({
        intervalMs: flags.interval ?? DEFAULT_INTERVAL_MS,
        clock,
        report: terminal.report,
        stop,
        run: (inputs) =>
          runAndReport(
            context,
            () => followAndSync(context, inputs),
            (result) => (isNews(result) || !flags.quiet ? terminal.append(result) : undefined),
          ),
      }),
    );
  },
};

function followAndSync(context: Context, inputs: Inputs): Promise<FleetResult> {
  return Workspace.use(context, async (workspace) => {
    await follow(workspace, inputs).finally(() => throwIfStopped({ stop: inputs.ended }));
    return syncOnce(workspace, inputs.ended);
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
