import type { Inventory, Share } from '../inventory/types.js';
import { type Desired, showCertificates, showDesired } from '../plan/desired.js';
import { hashAhead, revisionOf } from '../plan/revision.js';
import type { ConfigResult } from '../report/types.js';
import { describeWindow } from '../rollout/gates/window.js';
import { headingOf } from '../results/heading.js';
import type { SshTarget } from '../ssh/types.js';
import { withDeadline } from '../support/clock.js';
import { hasCode, messageOf } from '../support/errors.js';
import { formatDuration } from '../support/duration.js';
import { formatEndpoint } from '../support/endpoint.js';
import type { Handler } from '../cli/context.js';
import { Workspace } from '../cli/workspace.js';

const KEY_TIMEOUT_MS = 3000;

export const configCommand: Handler = (context) =>
  Workspace.use(context, async (workspace): Promise<ConfigResult> => {
    const { inventory } = workspace;
    const desired = hashAhead(await workspace.desired());
    const hosts = await workspace.hosts();
    return {
      command: 'config',
      result: 'in-sync',
      ...headingOf(inventory, {
        server: await serverOf(workspace),
        revision: await revisionName(workspace, desired),
        now: context.clock.date(),
      }),
      warnings: [],
      inventory: inventory.path,
      source: inventory.proxy.source.value,
      desired: showDesired(desired),
      certificates: showCertificates(desired),
      settings: settingsOf(inventory),
      hosts: hosts
        .filter(({ selected }) => selected)
        .map(({ summary, target: { jump } }) => ({
          ...summary,
          ...(jump && { proxyJump: routeThrough(jump) }),
        })),
    };
  });

/** The name of a revision with a secret needs the cluster. Without it, the rest is still shown. */
async function revisionName(workspace: Workspace, desired: Desired): Promise<string | null> {
  const deadline = { ms: KEY_TIMEOUT_MS, expired: () => new Error('the cluster does not answer') };
  try {
    const key = (): Promise<string> =>
      withDeadline(workspace.context.clock, deadline, workspace.revisionKey);
    return (await revisionOf(desired, key)).name;
  } catch (error) {
    workspace.warn([
      `The revision is not shown, because it needs the cluster's identity: ${messageOf(error)}`,
    ]);
    return null;
  }
}

/** Reads only the kubeconfig, so that `wproxy config` works when the cluster is unreachable. */
async function serverOf(workspace: Workspace): Promise<string | undefined> {
  const { inventory, context } = workspace;
  if (inventory.cluster === null || inventory.name !== undefined) return undefined;
  const { loadKubeContext, serverAddress, serverUrl } =
    await import('../kubernetes/auth/kubeconfig.js');
  return loadKubeContext({ ...inventory.cluster, env: context.env })
    .then(({ cluster }) => serverAddress(serverUrl(cluster.server)))
    .catch((error: unknown) => {
      // An inventory may well be checked where there is no kubeconfig at all.
      if (hasCode(error, 'kubeconfig-invalid')) workspace.warn([messageOf(error)]);
      return undefined;
    });
}

/** In ProxyJump's format: the nearest jump host first. */
function routeThrough(jump: SshTarget): string {
  const hop = `${jump.user}@${formatEndpoint(jump)}`;
  return jump.jump ? `${routeThrough(jump.jump)},${hop}` : hop;
}

function formatShare(share: Share): string {
  return 'count' in share ? String(share.count) : `${share.percent}%`;
}

function settingsOf(inventory: Inventory): Record<string, string> {
  const { cluster, services, serviceOverrides, verification, antrea, rollout } = inventory;
  const { window } = rollout;
  const settings = {
    ...(cluster === null && { cluster: 'none' }),
    'cluster.kubeconfig': cluster?.kubeconfig,
    'cluster.context': cluster?.context,
    'cluster.expect': cluster?.expect,
    'cluster.lockNamespace': cluster?.lockNamespace,
    'cluster.windowsOperator': cluster?.windowsOperator,
    'proxy.winhttp': inventory.proxy.winhttp?.value,
    services: services?.join(', ') ?? 'the well-known node services',
    serviceOverrides,
    verification,
    'antrea.cleanup': antrea.cleanup,
    'antrea.script': antrea.script,
    'rollout.drainTimeout': formatDuration(rollout.drainTimeoutMs),
    'rollout.rebootTimeout': formatDuration(rollout.rebootTimeoutMs),
    'rollout.settle': formatDuration(rollout.settleMs),
    'rollout.lockDuration': formatDuration(rollout.lockDurationMs),
    'rollout.minAvailable': formatShare(rollout.minAvailable),
    'rollout.maxUnavailable': formatShare(rollout.maxUnavailable),
    'rollout.canary': rollout.canary,
    'rollout.window': window ? describeWindow(window) : 'always open',
    'rollout.deleteEmptyDirData': rollout.deleteEmptyDirData,
    'rollout.evictUnmanagedPods': rollout.evictUnmanagedPods,
    'rollout.waitForBudgets': rollout.waitForBudgets,
    'rollout.skipWaitForDeleteTimeout':
      rollout.skipWaitForDeleteTimeoutMs && formatDuration(rollout.skipWaitForDeleteTimeoutMs),
    'rollout.restartOnCaChange': rollout.restartOnCaChange,
    'rollout.revision': rollout.revision,
    // Only the program is shown, because an argument may be a token.
    'hooks.beforeNode': inventory.hooks?.commands.beforeNode?.value[0],
    'hooks.afterNode': inventory.hooks?.commands.afterNode?.value[0],
    'notify.webhook': inventory.webhook,
  };
  return Object.fromEntries(
    Object.entries(settings).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, String(value)]],
    ),
  );
}
