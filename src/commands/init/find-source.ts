import type { ProxySettings } from '../../inventory/types.js';
import type { ClusterNode, ClusterReader } from '../../kubernetes/types.js';
import { isLoopback } from '../../proxy/bypass.js';
import { resolveDesiredProxy } from '../../proxy/desired.js';
import { readProxyUrl } from '../../proxy/proxy-url.js';
import { targetOf } from '../../proxy/routing.js';
import { OPENSHIFT_PROXY } from '../../proxy/sources/openshift.js';
import {
  type DesiredProxy,
  PROXY_VARIABLES,
  type SourceContext,
  type Warn,
} from '../../proxy/types.js';
import { hasCode, WproxyError } from '../../support/errors.js';

export type FoundSource =
  | { readonly kind: 'openshift'; readonly variables: DesiredProxy['variables'] | null }
  | ({ readonly kind: 'capi'; readonly variables: DesiredProxy['variables'] } & CapiCluster)
  | {
      readonly kind: 'static';
      readonly from: 'environment' | 'flag';
      readonly httpProxy?: FoundUrl;
      readonly httpsProxy?: FoundUrl;
      readonly noProxy?: string;
    };

export type FoundUrl = string | { readonly fromEnv: string };

export interface CapiCluster {
  readonly name: string;
  readonly namespace: string;
}

export interface Search extends Omit<SourceContext, 'openCluster'> {
  readonly cluster: ClusterReader;
  readonly warn: Warn;
}

/** The source for `--proxy URL`. */
export function givenSource(typed: string, warn: Warn): FoundSource {
  if (typed.includes('@')) {
    throw new WproxyError(
      'usage',
      '--proxy takes no user or password, because init would write them into the inventory',
      'Export the URL as HTTP_PROXY and HTTPS_PROXY instead. The inventory then refers to those variables.',
    );
  }
  const url = readProxyUrl('HTTPS_PROXY', { value: typed, where: '--proxy' }, warn) ?? undefined;
  const noProxy = 'localhost,127.0.0.1';
  return { kind: 'static', from: 'flag', httpProxy: url, httpsProxy: url, noProxy };
}

/** The cluster's proxy settings, or else the shell's. Null means "not found", not "no proxy". */
export async function findSource(
  search: Search,
  capi: CapiCluster | null,
): Promise<FoundSource | null> {
  return (
    (await fromOpenShift(search)) ??
    (capi && (await fromCapi(search, capi))) ??
    (await fromEnvironment(search))
  );
}

/** The Cluster that Cluster API made these Nodes for. */
export function capiClusterOf(nodes: readonly ClusterNode[]): CapiCluster | null {
  for (const { annotations } of nodes) {
    const name = annotations['cluster.x-k8s.io/cluster-name'];
    const namespace = annotations['cluster.x-k8s.io/cluster-namespace'];
    if (name && namespace) return { name, namespace };
  }
  return null;
}

async function fromOpenShift(search: Search): Promise<FoundSource | null> {
  try {
    await search.cluster.getObject(OPENSHIFT_PROXY);
  } catch (error) {
    if (!hasCode(error, 'api-not-found', 'api-forbidden')) throw error;
    if (hasCode(error, 'api-forbidden')) {
      search.warn("You may not read OpenShift's Proxy. If this is OpenShift, use that source.");
    }
    return null;
  }
  const variables = await tryReading(search, { source: 'openshift' });
  if (variables && !hasProxy(variables)) {
    search.warn(
      "OpenShift's Proxy is empty, so a sync removes the proxy variables from the nodes.",
    );
  }
  return { kind: 'openshift', variables };
}

/** Finds the Cluster object only in a cluster that is its own management cluster. */
async function fromCapi(search: Search, capi: CapiCluster): Promise<FoundSource | null> {
  const variables = await tryReading(search, { source: 'capi', ...capi });
  return variables && hasProxy(variables) ? { kind: 'capi', variables, ...capi } : null;
}

async function fromEnvironment(search: Search): Promise<FoundSource | null> {
  const [http, https, no] = PROXY_VARIABLES.map((upper) =>
    [upper, upper.toLowerCase()]
      .map((name) => ({ name, value: search.env[name]?.trim() ?? '' }))
      .find(({ value }) => value !== ''),
  );
  if (!http && !https) return null;
  const keys = { httpProxy: http?.value, httpsProxy: https?.value, noProxy: no?.value };
  const variables = await tryReading(search, { source: 'static', ...keys });
  if (!variables) return null;
  const urls = [variables.HTTP_PROXY, variables.HTTPS_PROXY];
  if (urls.some((url) => url !== null && isLoopback(targetOf(url).host))) {
    search.warn("Your proxy variables name this machine's loopback, which no node can reach.");
    return null;
  }
  const stored = (typed: typeof http, url: string | null): FoundUrl | undefined =>
    typed?.value.includes('@') ? { fromEnv: typed.name } : (url ?? undefined);
  return {
    kind: 'static',
    from: 'environment',
    httpProxy: stored(http, variables.HTTP_PROXY),
    httpsProxy: stored(https, variables.HTTPS_PROXY),
    noProxy: variables.NO_PROXY ?? undefined,
  };
}

type Keys = { source: string } & Partial<
  Record<'name' | 'namespace' | 'httpProxy' | 'httpsProxy' | 'noProxy', string>
>;

/** Reads a source as a sync would. If a sync would refuse it, warns and returns null. */
async function tryReading(
  { cluster, env, now, warn }: Search,
  { source, noProxy, ...keys }: Keys,
): Promise<DesiredProxy['variables'] | null> {
  const where = source === 'static' ? 'your environment' : `source ${source}`;
  const given = Object.entries<string | undefined>(keys).filter(([, value]) => value !== undefined);
  const settings: ProxySettings = {
    ...Object.fromEntries(given.map(([key, value]) => [key, { value, where }])),
    source: { value: source, where },
    noProxy: noProxy === undefined ? undefined : [{ value: noProxy, where }],
    extraNoProxy: [],
    checkUrls: [],
    allowProxiedApiServer: false,
  };
  try {
    const openCluster = (): Promise<ClusterReader> => Promise.resolve(cluster);
    return (await resolveDesiredProxy(settings, { openCluster, env, now })).variables;
  } catch (error) {
    if (!(error instanceof WproxyError) || error.code === 'api-unavailable') throw error;
    warn(`Cannot use ${where} as it is: ${error.message.replace(`${where}: `, '')}`);
    return null;
  }
}

function hasProxy({ HTTP_PROXY, HTTPS_PROXY }: DesiredProxy['variables']): boolean {
  return HTTP_PROXY !== null || HTTPS_PROXY !== null;
}
