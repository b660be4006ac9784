import type { FleetResult } from '../../rollout/results.js';
import { throwIfStopped } from '../../rollout/run.js';
import type { Inputs } from '../../watch/inputs.js';
import { watch } from '../../watch/loop.js';
import { newsFilter } from '../../watch/outcome.js';
import { Clusters } from '../clusters.js';
import type { Context, Service } from '../context.js';
import { runAndReport } from '../execute.js';
import { visitNamedObjects } from '../named-objects.js';
import { DEFAULT_INTERVAL_MS } from '../options.js';
import { stoppably } from '../signals.js';
import { Workspace } from '../workspace.js';
import { syncOnce } from './rollout.js';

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
