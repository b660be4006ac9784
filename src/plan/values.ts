import { sameNoProxy } from '../proxy/no-proxy.js';
import { PROXY_VARIABLES } from '../proxy/types.js';
import { MASK, maskPassword } from '../support/secret.js';
import type { ChangeAction } from './types.js';

export function sameName(a: string, b: string): boolean {
  return a.toUpperCase() === b.toUpperCase();
}

export function isProxyVariable(name: string): boolean {
  return PROXY_VARIABLES.some((proxyName) => sameName(proxyName, name));
}

/** Exact, except that NO_PROXY is the set of entries that Go would read from it. */
export function sameValue(name: string, a: string | null, b: string | null): boolean {
  if (a === null || b === null) return a === b;
  return sameName(name, 'NO_PROXY') ? sameNoProxy(a, b) : a === b;
}

export function shown(value: string | null, secret: boolean): string | null {
  if (value === null) return null;
  return secret ? MASK : maskPassword(value);
}

export function actionFor(before: unknown, after: unknown): ChangeAction {
  if (before === null) return 'add';
  return after === null ? 'remove' : 'update';
}
