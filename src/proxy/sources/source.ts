import type { Located, ProxySettings } from '../../inventory/types.js';
import { WproxyError } from '../../support/errors.js';
import type { Certificate, SourceContext, Warn } from '../types.js';

/** The keys under `proxy:` that only some sources take. */
export const SOURCE_KEYS = [
  'httpProxy',
  'httpsProxy',
  'noProxy',
  'name',
  'namespace',
  'file',
  'kubeconfig',
  'context',
] as const;

export interface Source {
  readonly keys: readonly (typeof SOURCE_KEYS)[number][];
  /** Must throw when in doubt, because a result without a URL removes the proxy from every node. */
  read(
    settings: ProxySettings,
    context: SourceContext,
    warn: Warn,
  ): SourceValues | Promise<SourceValues>;
}

/** What a source holds, not yet checked. Blank text means unset. */
export interface SourceValues {
  readonly httpProxy?: Located<string>;
  readonly httpsProxy?: Located<string>;
  /** Includes the entries that the platform itself adds. */
  readonly noProxy?: readonly Located<string>[];
  /** In place of `noProxy`: a value that is stored as it is, and not repaired. */
  readonly exactNoProxy?: Located<string>;
  readonly certificates?: readonly Certificate[];
  readonly someCAsUnread?: boolean;
  readonly checkUrls?: readonly Located<string>[];
}

export const USE_NONE = 'To remove the proxy from the nodes, use "source: none".';

export function hasProxyUrl({ httpProxy, httpsProxy }: SourceValues): boolean {
  return [httpProxy, httpsProxy].some((url) => url !== undefined && url.value.trim() !== '');
}

/** A key that this source cannot do without. `meaning` completes "Set it to …". */
export function required(settings: ProxySettings, key: 'name' | 'file', meaning: string): string {
  const value = settings[key]?.value;
  if (value) return value;
  throw new WproxyError(
    'inventory-invalid',
    `${settings.source.where}: source ${settings.source.value} needs proxy.${key}`,
    `Set it to ${meaning}.`,
  );
}
