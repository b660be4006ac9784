import { NodeMatcher } from '../fleet/match.js';
import { NodeKey } from '../state/node-keys.js';
import type { ResolvedHost, Workspace } from './workspace.js';

/** The inventory's hosts. Under `hostKeyChecking: per-node`, each is tied to its Node's key. */
export async function hostsToDial(
  workspace: Workspace,
  access: 'read' | 'write',
): Promise<ResolvedHost[]> {
  const hosts = await workspace.hosts();
  const isPerNode = ({ target }: ResolvedHost): boolean => target.hostKeyChecking === 'per-node';
  if (!hosts.some(isPerNode)) return hosts;
  const cluster = await workspace.clusters.open();
  const matcher = new NodeMatcher(await cluster.windowsNodes());
  return hosts.map((host) => {
    const node = isPerNode(host) && matcher.named(host.summary);
    if (!node) return host;
    const pin = new NodeKey(node, access === 'write' ? cluster : null);
    return { ...host, target: { ...host.target, pin } };
  });
}
