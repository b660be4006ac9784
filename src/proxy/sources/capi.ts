import type { Located, ProxySettings } from '../../inventory/types.js';
import { isMapping } from '../../support/yaml/load.js';
import type { ClusterReader } from '../../kubernetes/types.js';
import { hasCode, WproxyError } from '../../support/errors.js';
import { readObject } from '../cluster-object.js';
import type { Field } from '../field.js';
import { withoutInertEntries } from '../no-proxy.js';
import type { SourceContext, Warn } from '../types.js';
import { trustedCAs } from './capi-trust.js';
import { setsProxy } from './foreign-proxy.js';
import { hasProxyUrl, required, type Source, type SourceValues } from './source.js';
import { tanzuAdditions } from './tanzu.js';
import { allScopes, variableAt, windowsPools, type Pool } from './topology.js';

const OTHER_SOURCE = 'Use source static, configmap or tkg for this cluster.';
/** Where Tanzu's classes keep the proxy, and what they call its two URLs. */
const PROXY_VARIABLES = [
  { path: 'proxy', http: 'httpProxy', https: 'httpsProxy' },
  { path: 'osConfiguration.systemProxy', http: 'http', https: 'https' },
];
const CLOUD_NETWORKS = ['network.vpc.cidr', 'network.vnet.cidr', 'network.vnet.cidrBlocks'];

/** The proxy and the CAs in the topology variables of a Cluster API Cluster, as Tanzu defines them. */
export const capi: Source = {
  keys: ['name', 'namespace', 'kubeconfig', 'context'],
  async read(settings, context, warn) {
    const name = required(settings, 'name', "the Cluster's name in the management cluster");
    const namespace = settings.namespace?.value ?? 'default';
    const management = await openManagementCluster(settings, context);
    const spec = (await readCluster(management, namespace, name)).get('spec');
    const pools = windowsPools(spec.get('topology'));
    const proxy = sharedProxy(spec, pools, warn);
    const trust = await trustedCAs(pools, {
      clusterName: name,
      readSecret: (secret) =>
        readObject(
          management,
          { kind: 'Secret', apiVersion: 'v1', resource: 'secrets', namespace, name: secret },
          'Create it.',
        ),
      needsSecrets: hasProxyUrl(proxy) && settings.trustedCA === undefined,
      warn,
    });
    return { ...proxy, ...trust };
  },
};

function openManagementCluster(
  settings: ProxySettings,
  context: SourceContext,
): Promise<ClusterReader> {
  const other = { kubeconfig: settings.kubeconfig?.value, context: settings.context?.value };
  return context.openCluster((other.kubeconfig ?? other.context) ? other : undefined);
}

async function readCluster(
  cluster: ClusterReader,
  namespace: string,
  name: string,
): Promise<Field> {
  const read = (version: string): Promise<Field> =>
    readObject(
      cluster,
      {
        kind: 'Cluster',
        apiVersion: `cluster.x-k8s.io/${version}`,
        resource: 'clusters',
        namespace,
        name,
      },
      'Check proxy.name and proxy.namespace, and that proxy.kubeconfig or proxy.context selects the management cluster.',
    );
  const object = await read('v1beta1').catch((error: unknown) => {
    if (hasCode(error, 'api-not-found')) return read('v1beta2');
    throw error;
  });
  if (!object.get('spec').get('topology').absent) return object;
  throw refusal(`${object.where} has no spec.topology, so it does not say which proxy it uses`);
}

/** The proxy that all the pools share. Empty only if nothing in the topology sets a proxy. */
function sharedProxy(spec: Field, pools: readonly Pool[], warn: Warn): SourceValues {
  const topology = spec.get('topology');
  const proxies = pools.map(proxyOf);
  if (new Set(proxies.map(comparable)).size > 1) {
    throw refusal(
      `${topology.where}: the pools ${pools.map(({ name }) => name).join(', ')} may all hold Windows nodes, and their proxies differ`,
      'Give them one proxy, or use one inventory per pool, with source static.',
    );
  }
  const [proxy = {}] = proxies;
  if (hasProxyUrl(proxy)) {
    const noProxy = [...withoutInertEntries(proxy.noProxy ?? [], warn), ...additions(spec)];
    return { ...proxy, noProxy };
  }
  for (const scope of allScopes(topology)) {
    refuseProxyIn(scope, 'but not for the Windows pools');
  }
  return {};
}

function proxyOf({ scopes }: Pool): SourceValues {
  for (const scope of scopes) {
    const known = PROXY_VARIABLES.flatMap(({ path, http, https }) => {
      const proxy = variableAt(scope, path);
      if (!isMapping(proxy?.value)) return [];
      return {
        httpProxy: proxy.get(http).text(),
        httpsProxy: proxy.get(https).text(),
        noProxy: proxy.get('noProxy').texts(),
      };
    });
    const set = known.find(hasProxyUrl);
    if (set) return set;
    refuseProxyIn(scope, 'but not as proxy.httpProxy or osConfiguration.systemProxy.http');
    if (known.length > 0) break;
  }
  return {};
}

function comparable({ httpProxy, httpsProxy, noProxy = [] }: SourceValues): string {
  const entries = noProxy.map(({ value }) => value).sort();
  return JSON.stringify([httpProxy?.value, httpsProxy?.value, entries]);
}

function refuseProxyIn(scope: Field, but: string): void {
  const variable = scope.items().find(({ value }) => setsProxy(value));
  if (variable === undefined) return;
  const name = variable.get('name').text().value;
  throw refusal(`${variable.where}: the variable ${name} seems to set a proxy, ${but}`);
}

function additions(spec: Field): Located<string>[] {
  const kind = spec.get('infrastructureRef').get('kind').text().value;
  const variables = spec.get('topology').get('variables');
  const networks = [
    ...['services', 'pods'].map((name) => spec.get('clusterNetwork').get(name).get('cidrBlocks')),
    ...CLOUD_NETWORKS.map((path) => variableAt(variables, path)),
  ];
  return tanzuAdditions(
    kind.replace(/Cluster$/, '').toLowerCase(),
    networks.flatMap((network) => network?.texts() ?? []),
  );
}

function refusal(message: string, hint = OTHER_SOURCE): WproxyError {
  return new WproxyError('source-invalid', message, hint);
}
