import { init } from './init.js';
import type { ClusterReader } from '../../kubernetes/types.js';
import { resolveTargets } from '../../ssh/targets.js';
import { hasCode, messageOf, WproxyError } from '../../support/errors.js';
import { resolvePath } from '../../support/files.js';
import { Clusters } from '../../cli/clusters.js';
import type { Handler } from '../../cli/context.js';

export const initCommand: Handler = async (context) => {
  const { flags, env, clock } = context;
  const { user, port, proxyJump, proxy } = flags;
  const absolute = (path?: string): string | undefined => path && resolvePath('.', path);
  const cluster = { kubeconfig: absolute(flags.kubeconfig), context: flags.context };
  const clusters = new Clusters(context, {
    ...cluster,
    lockNamespace: 'kube-system',
    windowsOperator: 'defer',
  });
  try {
    return await init({
      path: flags.inventory,
      cluster,
      ssh: { user, port, proxyJump, privateKey: absolute(flags.privateKey) },
      proxy,
      openCluster: (): Promise<ClusterReader> => clusters.open().catch(pointAtFlags),
      resolveTargets,
      env,
      clock,
    });
  } finally {
    await clusters.close();
  }
};

/** The usual remedies name inventory keys. There is no inventory yet, so name the flags. */
function pointAtFlags(error: unknown): never {
  if (hasCode(error, 'kubeconfig-missing')) {
    throw new WproxyError('kubeconfig-missing', messageOf(error), 'Name one with --kubeconfig.');
  }
  if (!(error instanceof WproxyError)) throw error;
  const hint = error.hint.replace('cluster.context in the inventory', '--context');
  throw new WproxyError(error.code, error.message, hint);
}
