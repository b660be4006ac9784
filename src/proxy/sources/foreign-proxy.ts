// Each ClusterClass names its own variables. A proxy in a variable that wproxy does not know must
// not be read as "no proxy", so these patterns match too much rather than too little.
import { isMapping } from '../../support/yaml/load.js';
import type { Field } from '../field.js';

/** Keys are matched in kebab-case. This one holds a proxy: `proxy`, `HTTP_PROXY`, `proxyHost`. */
const PROXY_KEY =
  /prox(y|ies)(-?(conf(ig(uration)?s?)?|settings?|spec|ur[il]s?|hosts?|servers?|addr(ess)?|endpoints?|secret|map|ref|name|enabled?))*$/;
/** Bypass lists, and Kubernetes' own parts that are called proxies. */
const UNRELATED_KEY = /(^|-)((non?|kube|antrea|ha)-?prox|no$|bypass|exclu|except)/;
const ADDRESS = /^\s*([a-z][a-z\d]*:\/\/|\S+:\d+\/?\s*$)/i;
/** Text that sets a proxy, in a command, a list of variables or a file's content. */
const ASSIGNMENTS = [
  // HTTP_PROXY=x, "httpProxy": "x"
  /(https?|all)[_-]?proxy["'\]]{0,2}\s{0,9}[=:]\s{0,9}["']?(?!\$null)[\w$%]/i,
  // The name, then an address or a variable in the same command: setx, reg add, a call, netsh.
  /((https?|all)[_-]?proxy|winhttp set proxy)(?=[\\"'\s,])(?![\\"'\s]{0,9}[=:])[^\n;&|]{1,80}?(:\/\/|[\w\]]:\d|(?!\$null)[$%][\w{(])/i,
  // The name, then its value as the next argument or on the next line.
  /(https?|all)_proxy(["']\s{0,9},\s{0,9}["'](?!\w+_proxy)|["']?\s{1,40}value:[ "']{0,9})\w/i,
];
const NAME_KEY = /^(name|key|var(iable)?|env)$/i;
const VALUE_KEY = /^val(ue)?(From)?$/i;
const SWITCH_KEY = /enable|^(use-)?(https?-)?proxy$/;
const OFF = /^\s*(false|0|no|none|off|disabled)?\s*$/i;

export function setsProxy(value: unknown, keys: readonly string[] = []): boolean {
  if (Array.isArray(value)) {
    return value.some((item) => setsProxy(item, keys)) || assignsProxy(commandIn(value));
  }
  if (isMapping(value)) {
    return entriesOf(value).some(([key, item]) => setsProxy(item, [...keys, kebabCase(key)]));
  }
  if (typeof value === 'string' && assignsProxy(value)) return true;
  if (keys.some((key) => UNRELATED_KEY.test(key))) return false;

  const underProxy = keys.some((key) => PROXY_KEY.test(key));
  if (value === true || value === 'true') return underProxy && SWITCH_KEY.test(keys.at(-1) ?? '');
  if (typeof value !== 'string' || OFF.test(value)) return false;
  return underProxy || (keys.some((key) => key.includes('prox')) && ADDRESS.test(value));
}

function assignsProxy(text: string): boolean {
  return ASSIGNMENTS.some((pattern) => pattern.test(text));
}

/** A list of single words may be a command's arguments. */
function commandIn(list: readonly unknown[]): string {
  return list.every((item) => typeof item === 'string' && !/\s/.test(item)) ? list.join(' ') : '';
}

/** `{name: HTTP_PROXY, value: …}` counts as the key HTTP_PROXY, also with `key` or `valueFrom`. */
function entriesOf(map: Record<string, unknown>): [string, unknown][] {
  const entries = Object.entries(map);
  const names = entries.flatMap(([key, item]) =>
    NAME_KEY.test(key) && typeof item === 'string' ? item : [],
  );
  return entries.flatMap(([key, item]) =>
    (VALUE_KEY.test(key) && names.length > 0 ? names : [key]).map((name): [string, unknown] => [
      name,
      item,
    ]),
  );
}

/** The first of a map's keys under which a proxy seems to be set. */
export function keySettingProxy(map: Field): string | undefined {
  return map.keys().find((key) => setsProxy({ [key]: map.get(key).value }));
}

function kebabCase(key: string): string {
  return key.replace(/(?<=[a-z\d])(?=[A-Z])|[\W_]+/g, '-').toLowerCase();
}
