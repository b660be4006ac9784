import { goEntries, sameNoProxy, withPlainSuffixes } from '../proxy/no-proxy.js';
import { MAX_VARIABLE_LENGTH } from '../proxy/proxy-url.js';
import { PROXY_VARIABLES } from '../proxy/types.js';
import { MASK, maskCredentials, maskPassword } from '../support/secret.js';
import { shorten } from '../support/shorten.js';
import type { TargetVariable } from './target.js';
import type { ChangeAction } from './types.js';

export function sameName(a: string, b: string): boolean {
  return a.toUpperCase() === b.toUpperCase();
}

export function isProxyVariable(name: string): boolean {
  return PROXY_VARIABLES.some((proxyName) => sameName(proxyName, name));
}

/** Compares exactly, except that NO_PROXY is compared as the set of entries that Go reads. */
export function sameValue(name: string, a: string | null, b: string | null): boolean {
  if (a === null || b === null) return a === b;
  return sameName(name, 'NO_PROXY') ? sameNoProxy(a, b) : a === b;
}

/** One spelling for all values that have the same effect. */
export function canonicalValue(name: string, value: string): string {
  return sameName(name, 'NO_PROXY')
    ? goEntries(withPlainSuffixes(value)).toSorted().join(',')
    : value;
}

/** Whether programs treat both values alike. An empty variable counts as unset. */
export function sameEffect(name: string, a: string | null, b: string | null): boolean {
  return canonicalValue(name, a ?? '') === canonicalValue(name, b ?? '');
}

export function shown(name: string, value: string | null, secret: boolean): string | null {
  if (value === null) return null;
  if (secret) return MASK;
  const masked = /(https?|all)_proxy$/i.test(name)
    ? maskNonPort(maskCredentials(value))
    : maskPassword(value);
  // A value in the registry or the ledger can be longer than Windows' limit for a variable.
  return shorten(masked, MAX_VARIABLE_LENGTH);
}

/** A value of `env` that wproxy did not write may be someone's secret, so it is masked whole. */
export function shownFor({ name, disclosed }: TargetVariable, value: string | null): string | null {
  return shown(name, value, !isProxyVariable(name) && !disclosed.includes(value ?? ''));
}

export function actionFor(before: unknown, after: unknown): ChangeAction {
  if (before === null) return 'add';
  return after === null ? 'remove' : 'update';
}

/** A mistyped URL can hold its password where the port belongs: `svc:pw%40proxy`, `proxy:80:svc:pw`. */
function maskNonPort(url: string): string {
  const host = /^(.*@|[^:]*:\/\/)?(\[[^\]]*\]|[^:]*)/s.exec(url)?.[0] ?? '';
  return /^(:\d*)?[/\s"']*$/.test(url.slice(host.length)) ? url : `${host}:${MASK}`;
}
