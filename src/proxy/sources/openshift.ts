import type { ClusterReader } from '../../kubernetes/types.js';
import { WproxyError } from '../../support/errors.js';
import { readConfigMap, readObject } from '../cluster-object.js';
import type { Field } from '../field.js';
import { goEntries } from '../no-proxy.js';
import { bundleInConfigMap } from '../trusted-ca.js';
import { hasProxyUrl, type Source } from './source.js';

export const OPENSHIFT_PROXY = {
  apiVersion: 'config.openshift.io/v1',
  resource: 'proxies',
  name: 'cluster',
};
const ASK_OPERATOR = 'If this lasts, "oc describe clusteroperator network" says why.';

/** The cluster-wide Proxy's status, which already has OpenShift's own NO_PROXY entries. */
export const openShift: Source = {
  keys: [],
  async read(_settings, context, warn) {
    const cluster = await context.openCluster();
    const proxy = await readObject(
      cluster,
      { kind: 'Proxy', ...OPENSHIFT_PROXY },
      'Check that the kubeconfig points at an OpenShift cluster, or choose another proxy.source.',
    );
    const [spec, status] = [proxy.get('spec'), proxy.get('status')];
    const values = {
      httpProxy: status.get('httpProxy').text(),
      httpsProxy: status.get('httpsProxy').text(),
      // OpenShift's Windows operator writes exactly this text, and restarts a node whose text
      // differs.
      exactNoProxy: status.get('noProxy').exactText(),
    };

    const pending = notYetAccepted(spec, status).join(', ');
    if (pending && !hasProxyUrl(values)) {
      throw new WproxyError(
        'source-not-ready',
        `OpenShift has not yet accepted the Proxy: its spec sets ${pending}, but its status is empty`,
        `Run again in a moment. ${ASK_OPERATOR}`,
      );
    }
    if (pending) {
      warn(`The Proxy's spec and status differ in ${pending}; the status is used. ${ASK_OPERATOR}`);
    }

    const bundle = await userBundle(cluster, spec);
    return {
      ...values,
      certificates: bundle ? await bundleInConfigMap(bundle, 'ca-bundle.crt', warn) : [],
      checkUrls: spec
        .get('readinessEndpoints')
        .items()
        .map((url) => url.text()),
    };
  },
};

function notYetAccepted(spec: Field, status: Field): string[] {
  const text = (section: Field, key: string): string => section.get(key).text().value;
  const urls = ['httpProxy', 'httpsProxy'].filter((key) => text(spec, key) !== text(status, key));
  const accepted = new Set(goEntries(text(status, 'noProxy')));
  const allAccepted = goEntries(text(spec, 'noProxy')).every((entry) => accepted.has(entry));
  return allAccepted ? urls : [...urls, 'noProxy'];
}

/** Not the merged bundle in openshift-config-managed, which also has every public root. */
async function userBundle(cluster: ClusterReader, spec: Field): Promise<Field | null> {
  const name = spec.get('trustedCA').get('name').text().value;
  if (name === '') return null;
  return readConfigMap(
    cluster,
    { name, namespace: 'openshift-config' },
    "Create it, or correct the Proxy's spec.trustedCA.name.",
  );
}
