import type { ClusterSettings } from '../inventory/types.js';
import { checkIdentity } from '../kubernetes/identity.js';
import type { Cluster } from '../kubernetes/types.js';
import { WproxyError } from '../support/errors.js';
import { getOrCreate } from '../support/maps.js';
import type { Context } from './context.js';

export interface ClusterChoice {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** Opens each cluster once, when it is first needed. */
export class Clusters {
  readonly #opened = new Map<string, Promise<Cluster>>();

  constructor(
    private readonly context: Context,
    private readonly settings: ClusterSettings | null,
  ) {}

  /** The inventory's cluster. Null for `cluster: none`. */
  async own(): Promise<Cluster | null> {
    const { settings } = this;
    if (settings === null) return null;
    return getOrCreate(this.#opened, 'own', async () => {
      const cluster = await connect(this.context, settings, this.context.flags.awaitsApiServer);
      await checkIdentity(cluster, settings.expect).catch((error: unknown) => {
        cluster.close();
        throw error;
      });
      return cluster;
    });
  }

  /** The cluster that a source names, or else the inventory's. */
  async open({ kubeconfig, context }: ClusterChoice = {}): Promise<Cluster> {
    if (kubeconfig !== undefined || context !== undefined) {
      const choice = { kubeconfig: kubeconfig ?? this.settings?.kubeconfig, context };
      return getOrCreate(this.#opened, JSON.stringify(choice), () => connect(this.context, choice));
    }
    const own = await this.own();
    if (own) return own;
    throw new WproxyError(
      'no-cluster',
      'The proxy settings are read from a cluster, but the inventory says cluster: none',
      'Remove `cluster: none`, or use a source that needs no cluster. Source capi can also take proxy.kubeconfig.',
    );
  }

  async close(): Promise<void> {
    for (const opened of await Promise.allSettled(this.#opened.values())) {
      if (opened.status === 'fulfilled') opened.value.close();
    }
  }
}

async function connect(
  { env, clock, terminal }: Context,
  choice: ClusterChoice,
  awaitsFirstAnswer?: boolean,
): Promise<Cluster> {
  const [{ openTransport }, { createCluster }] = await Promise.all([
    import('../kubernetes/transport.js'),
    import('../kubernetes/cluster.js'),
  ]);
  return createCluster({
    transport: await openTransport({
      kubeconfig: choice.kubeconfig,
      context: choice.context,
      env,
      terminal,
    }),
    clock,
    awaitsFirstAnswer,
    onCall: (call, ms, outcome) =>
      terminal.report({ type: 'remote-call', target: 'API', call, ms, outcome }),
  });
}
