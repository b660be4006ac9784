import { WproxyError } from '../../support/errors.js';
import { readConfigMap } from '../cluster-object.js';
import { withoutInertEntries } from '../no-proxy.js';
import { keySettingProxy } from './foreign-proxy.js';
import { hasProxyUrl, required, USE_NONE, type Source } from './source.js';
import { variablesIn } from './variables.js';

/** A ConfigMap with a key for each variable. */
export const configMap: Source = {
  keys: ['name', 'namespace'],
  async read(settings, context, warn) {
    const name = required(settings, 'name', "the ConfigMap's name");
    const object = await readConfigMap(
      await context.openCluster(),
      { name, namespace: settings.namespace?.value },
      'Check proxy.name and proxy.namespace.',
    );
    const data = object.get('data');
    const values = variablesIn(data);
    if (!values.httpProxy && !values.httpsProxy && !isOnlyNoProxy(values.noProxy, data.keys())) {
      throw new WproxyError(
        'source-empty',
        `${object.where} has no key HTTP_PROXY or HTTPS_PROXY (it has ${data.keys().join(', ') || 'none'})`,
        'Check that it is the right ConfigMap. To remove the proxy from the nodes, keep the keys and leave them empty.',
      );
    }
    const stray = hasProxyUrl(values) ? undefined : keySettingProxy(data);
    if (stray !== undefined) {
      throw new WproxyError(
        'source-invalid',
        `${data.get(stray).where}: this seems to set a proxy, but HTTP_PROXY and HTTPS_PROXY are empty`,
        `Put the URLs under those two keys. ${USE_NONE}`,
      );
    }
    return { ...values, noProxy: withoutInertEntries(values.noProxy ?? [], warn) };
  },
};

/** True if NO_PROXY is set and no key could be a misspelt URL key. That means "no proxy". */
function isOnlyNoProxy(noProxy: unknown, keys: readonly string[]): boolean {
  return (
    noProxy !== undefined &&
    keys.every((key) => !/http|prox/i.test(key) || /^no[_-]?prox/i.test(key))
  );
}
