import type { Located, ProxySettings } from '../../inventory/types.js';
import { hasCode, WproxyError } from '../../support/errors.js';
import { readObject } from '../cluster-object.js';
import type { Field } from '../field.js';
import { bundleInText } from '../trusted-ca.js';
import type { Certificate, SourceContext } from '../types.js';
import { required, type Source, type SourceValues } from './source.js';
import { tanzuAdditions } from './tanzu.js';

const OTHER_SOURCE = 'Use source static, configmap or tkg for this cluster.';
/** In JSON: `httpProxy` with a value, or another key about a proxy with a URL or `http` in it. */
const PROXY_SETTING = /https?_?proxy":"[^"]|proxy\w{0,20}":(\{[^{}]{0,1000})?"http/i;

/** The `proxy` and `trust` topology variables of a Cluster API Cluster, as Tanzu defines them. */
export const capi: Source = {
  keys: ['name', 'namespace', 'kubeconfig', 'context'],
  async read(settings, context) {
    const object = await readCluster(settings, context);
    const spec = object.get('spec');
    if (spec.get('topology').absent) {
      throw new WproxyError(
        'source-invalid',
        `${object.where} has no spec.topology, so it does not say which proxy it uses`,
        OTHER_SOURCE,
      );
    }
    const variables = spec.get('topology').get('variables');
    return {
      ...proxyOf(variables, spec),
      certificates: certificatesOf(valueOf(variables, 'trust')),
    };
  },
};

async function readCluster(settings: ProxySettings, context: SourceContext): Promise<Field> {
  const name = required(settings, 'name', "the Cluster's name in the management cluster");
  const namespace = settings.namespace?.value ?? 'default';
  const other = { kubeconfig: settings.kubeconfig?.value, context: settings.context?.value };
  const cluster = await context.openCluster(
    (other.kubeconfig ?? other.context) ? other : undefined,
  );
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
  return read('v1beta1').catch((error: unknown) => {
    if (hasCode(error, 'api-not-found')) return read('v1beta2');
    throw error;
  });
}

function valueOf(variables: Field, name: string): Field | undefined {
  return variables
    .items()
    .find((variable) => variable.get('name').text().value === name)
    ?.get('value');
}

function proxyOf(variables: Field, spec: Field): SourceValues {
  const proxy = valueOf(variables, 'proxy');
  if (proxy?.keys().some((key) => key === 'httpProxy' || key === 'httpsProxy')) {
    return {
      httpProxy: proxy.get('httpProxy').text(),
      httpsProxy: proxy.get('httpsProxy').text(),
      noProxy: [...proxy.get('noProxy').texts(), ...additions(spec)],
    };
  }
  const foreign = variables.items().find(looksLikeProxy);
  if (foreign === undefined) return {};
  throw new WproxyError(
    'source-invalid',
    `${foreign.where}: the variable ${foreign.get('name').text().value} seems to set a proxy, but not as proxy.httpProxy and proxy.httpsProxy`,
    OTHER_SOURCE,
  );
}

/** Each ClusterClass names its own variables, and another's proxy must not be read as none. */
function looksLikeProxy(variable: Field): boolean {
  const json = JSON.stringify({ [variable.get('name').text().value]: variable.get('value').value });
  return PROXY_SETTING.test(json);
}

function additions(spec: Field): Located<string>[] {
  const kind = spec.get('infrastructureRef').get('kind').text().value;
  const networks = ['services', 'pods'].flatMap((network) =>
    spec.get('clusterNetwork').get(network).get('cidrBlocks').texts(),
  );
  return tanzuAdditions(kind.replace(/Cluster$/, '').toLowerCase(), networks);
}

function certificatesOf(trust: Field | undefined): Certificate[] {
  const authorities = trust?.get('additionalTrustedCAs').items() ?? [];
  return authorities.flatMap((authority) => bundleInText(authority.get('data').text()));
}
