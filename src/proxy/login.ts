import type { Located, ProxySettings } from '../inventory/types.js';
import { WproxyError } from '../support/errors.js';
import { readProxyUrl } from './proxy-url.js';
import type { Warn } from './types.js';

/** As `readProxyUrl`, with `proxy.user` and `proxy.password` put into the URL. */
export function readUrlWithLogin(
  name: string,
  typed: Located<string> | undefined,
  login: ProxySettings['login'],
  warn: Warn,
): string | null {
  const url = readProxyUrl(name, typed, warn);
  if (url === null || !typed || !login) return url;
  if (url.includes('@')) {
    throw new WproxyError(
      'inventory-invalid',
      `${login.where}: the proxy's credentials are given twice: as proxy.user and proxy.password, and in ${name} (${typed.where})`,
      'Take them out of that URL, or remove proxy.user and proxy.password.',
    );
  }
  const { user, password } = login.value;
  const credentials = [user, password.reveal()].map(encodeURIComponent).join(':');
  return readProxyUrl(name, { ...login, value: url.replace('://', `://${credentials}@`) }, warn);
}
