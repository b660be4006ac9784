import { fail } from './checks.js';
import { diagnosis, doctor, type Setup } from './doctor.js';
import type { NamedObject } from './permissions.js';
import { explainUrl, fetchFromHosts, urlToExplain } from './url.js';
import type { UrlResult } from '../../report/types.js';
import { WproxyError } from '../../support/errors.js';
import type { Handler } from '../../cli/context.js';
import { lockOf } from '../../cli/locks.js';
import { visitNamedObjects } from '../../cli/named-objects.js';
import { withHosts } from '../../cli/wiring.js';
import { Workspace } from '../../cli/workspace.js';

export const doctorCommand: Handler = (context) => {
  const { url } = context.flags;
  if (url !== undefined) return Workspace.use(context, (workspace) => explain(workspace, url));
  return Workspace.use(context, async (workspace) => ({
    ...(await doctor(setupOf(workspace))),
    name: workspace.inventory.name,
  })).catch((error: unknown) => {
    // doctor() reports its own failures as checks, so this error comes from the inventory.
    if (error instanceof WproxyError) return diagnosis([fail('inventory', error)]);
    throw error;
  });
};

/** Hosts are dialled only if `--limit` asks for them. What they hold does not depend on the source. */
async function explain(workspace: Workspace, typed: string): Promise<UrlResult> {
  const url = urlToExplain(typed);
  const asksHosts = workspace.context.flags.limit !== undefined;
  const desired = await (asksHosts ? workspace.desiredIfReadable() : workspace.desired());
  const explained = explainUrl(url, desired?.proxy ?? null);
  if (!asksHosts) return explained;
  const setup = setupOf(workspace);
  return {
    ...explained,
    ...(await setup.withHosts((members) => fetchFromHosts(setup, members, url))),
  };
}

function setupOf(workspace: Workspace): Setup {
  const { context, inventory, clusters } = workspace;
  return {
    inventory,
    parallel: context.flags.parallel,
    clock: context.clock,
    report: context.terminal.report,
    cluster: () => clusters.own(),
    lock: () => lockOf(workspace),
    desired: () => workspace.desired(),
    revisionKey: workspace.revisionKey,
    withHosts: (work) => withHosts(workspace, 'read', work),
    async namedObjects() {
      const objects: NamedObject[] = [];
      await visitNamedObjects(context, inventory, clusters, (cluster, ref) => {
        objects.push({ cluster, ref });
      }).catch(() => undefined); // The source has a check of its own.
      return objects;
    },
  };
}
