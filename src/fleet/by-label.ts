import type { ClusterReader } from '../kubernetes/types.js';
import { someOf } from '../support/count.js';
import { hasCode, messageOf, WproxyError } from '../support/errors.js';
import type { HostSummary } from '../results/types.js';
import { NodeMatcher, unmatchedIn } from './match.js';

/**
 * The hosts whose Nodes fit the label selector of `--limit`. No host is dialled, so each Node is a
 * guess. A host that turns out to be another Node fails its match later, and is not touched.
 */
export async function selectByLabel(
  hosts: readonly HostSummary[],
  selector: string,
  cluster: Pick<ClusterReader, 'windowsNodes'> | null,
): Promise<{ hosts: HostSummary[]; warnings: string[] }> {
  if (cluster === null) {
    throw new WproxyError(
      'no-cluster',
      `--limit: "${selector}" selects Nodes by label, but the inventory says cluster: none`,
      'Give the names of hosts, or globs.',
    );
  }
  const [nodes, fitting] = await Promise.all([
    cluster.windowsNodes(),
    cluster.windowsNodes(selector).catch((error: unknown) => {
      throw hasCode(error, 'api-error') ? badSelector(selector, error) : error;
    }),
  ]);
  const matcher = new NodeMatcher(nodes);
  const names = new Set(fitting.map(({ name }) => name));
  const selected = hosts.filter((host) => names.has(matcher.guess(host)?.name ?? ''));
  const unmatched = unmatchedIn(hosts.map((host) => ({ host, node: matcher.guess(host) })));
  const warnings = unmatched === null ? [] : [`--limit leaves out ${unmatched}`];
  if (selected.length > 0) return { hosts: selected, warnings };
  throw new WproxyError(
    'limit-no-match',
    fitting.length === 0
      ? `--limit: "${selector}" matches no Windows Node`
      : `--limit leaves no host: "${selector}" matches only ${someOf([...names])}`,
    warnings[0] ??
      'A host must match both the names and every label in --limit. `kubectl get nodes --show-labels` lists the labels.',
  );
}

function badSelector(selector: string, refusal: unknown): WproxyError {
  return new WproxyError(
    'usage',
    `--limit: "${selector}" is not a label selector. ${messageOf(refusal)}`,
    'Write it as for `kubectl get nodes -l`, such as pool=blue, pool!=gpu or "zone in (a,b)".',
  );
}
