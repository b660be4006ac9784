import { fail } from '../../doctor/checks.js';
import { diagnosis, doctor, type Setup } from '../../doctor/doctor.js';
import type { NamedObject } from '../../doctor/permissions.js';
import { explainUrl } from '../../doctor/url.js';
import { WproxyError } from '../../support/errors.js';
import type { Handler } from '../context.js';
import { lockOf } from '../locks.js';
import { visitNamedObjects } from '../named-objects.js';
import { withHosts } from '../wiring.js';
import { Workspace } from '../workspace.js';

export const doctorCommand: Handler = (context) => {
  const { url } = context.flags;
  if (url !== undefined) {
    return Workspace.use(context, async (workspace) =>
      explainUrl(url, (await workspace.desired()).proxy),
    );
  }
  return Workspace.use(context, (workspace) => doctor(setupOf(workspace))).catch(
    (error: unknown) => {
      // Every other failure has become a check by now.
      if (error instanceof WproxyError) return diagnosis([fail('inventory', error)]);
      throw error;
    },
  );
};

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
