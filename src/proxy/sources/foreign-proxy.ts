// Each ClusterClass names its own variables. A proxy in one that wproxy cannot read must not be
// taken for no proxy, so this errs towards finding one.
import { isMapping } from '../../inventory/yaml-file.js';

/** Keys are matched in kebab-case. This one holds a proxy: `proxy`, `HTTP_PROXY`, `proxyHost`. */
const PROXY_KEY =
  /prox(y|ies)(-?(conf(ig(uration)?s?)?|settings?|spec|ur[il]s?|hosts?|servers?|addr(ess)?|endpoints?|secret|map|ref|name|enabled?))*$/;
/** Bypass lists, and Kubernetes' own parts that are called proxies. */
const UNRELATED_KEY = /(^|-)((non?|kube|antrea|ha)-?prox|no$|bypass|exclu|except)/;
const ADDRESS = /^\s*([a-z][a-z\d]*:\/\/|\S+:\d+\/?\s*$)/i;
/** As in a command, a list of variables or a file's content. */
const ASSIGNMENT = /(https?|all)[_-]?proxy["']?\s{0,9}[=:]\s{0,9}["']?\w/i;
const SWITCH_KEY = /enable|^(use-)?(https?-)?proxy$/;
const OFF = /^\s*(false|0|no|none|off|disabled)?\s*$/i;

export function setsProxy(value: unknown, keys: readonly string[] = []): boolean {
  if (Array.isArray(value)) return value.some((item) => setsProxy(item, keys));
  if (isMapping(value)) {
    return entriesOf(value).some(([key, item]) => setsProxy(item, [...keys, kebabCase(key)]));
  }
  if (typeof value === 'string' && ASSIGNMENT.test(value)) return true;
  if (keys.some((key) => UNRELATED_KEY.test(key))) return false;

  const underProxy = keys.some((key) => PROXY_KEY.test(key));
  if (value === true || value === 'true') return underProxy && SWITCH_KEY.test(keys.at(-1) ?? '');
  if (typeof value !== 'string' || OFF.test(value)) return false;
  return underProxy || (keys.some((key) => key.includes('prox')) && ADDRESS.test(value));
}

/** `{name: HTTP_PROXY, value: …}` counts as the key HTTP_PROXY, and so does one with `valueFrom`. */
function entriesOf(map: Record<string, unknown>): [string, unknown][] {
  const { name } = map;
  return Object.entries(map).map(([key, item]) => [
    typeof name === 'string' && /^value(From)?$/.test(key) ? name : key,
    item,
  ]);
}

function kebabCase(key: string): string {
  return key.replace(/(?<=[a-z\d])(?=[A-Z])|[\W_]+/g, '-').toLowerCase();
}
