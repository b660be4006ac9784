import type { ProxySettings } from '../inventory/types.js';
import { WproxyError } from '../support/errors.js';
import { readUrlWithLogin } from './login.js';
import { readNoProxy } from './no-proxy.js';
import { readCheckUrl } from './proxy-url.js';
import { SOURCE_KEYS, type Source, type SourceValues } from './sources/source.js';
import { SOURCE_NAMES, SOURCES } from './sources/table.js';
import { readTrustedCA } from './trusted-ca.js';
import type { Certificate, DesiredProxy, SourceContext, Warn } from './types.js';

/** Reads the source and adds what the inventory asks for. Throws unless all of it can be read. */
export async function resolveDesiredProxy(
  settings: ProxySettings,
  context: SourceContext,
): Promise<DesiredProxy> {
  const warnings = new Set<string>();
  const warn: Warn = (warning) => void warnings.add(warning);

  const values = await chooseSource(settings).read(settings, context, warn);
  const variables = readVariables(values, settings, warn);
  const checkUrls = [...(values.checkUrls ?? []), ...settings.checkUrls].map(readCheckUrl);
  const own = await readTrustedCA(settings.trustedCA, context, warn);
  const found = [...(values.certificates ?? []), ...own];
  const certificates = await checkCertificates(found, context.now, warn);
  const winhttp =
    settings.winhttp?.value &&
    (await import('./winhttp.js')).toWinHttp(variables, settings.winhttp.where, warn);

  return {
    variables,
    ...(winhttp && { winhttp }),
    certificates,
    ...(values.someCAsUnread && { someCAsUnread: true }),
    checkUrls: [...new Set(checkUrls)],
    warnings: [...warnings],
  };
}

async function checkCertificates(
  found: Certificate[],
  now: Date,
  warn: Warn,
): Promise<Certificate[]> {
  if (found.length === 0) return [];
  const { distinct, warnOfExpiry, warnOfNonAuthorities } = await import('./certificates.js');
  const certificates = distinct(found);
  warnOfExpiry(certificates, now, warn);
  warnOfNonAuthorities(certificates, warn);
  return certificates;
}

function chooseSource(settings: ProxySettings): Source {
  const name = settings.source.value;
  const source = SOURCES.get(name);
  if (source === undefined) {
    throw new WproxyError(
      'inventory-invalid',
      `${settings.source.where}: there is no source named ${name}`,
      `Use one of ${SOURCE_NAMES.join(', ')}.`,
    );
  }
  for (const key of SOURCE_KEYS.filter((each) => !source.keys.includes(each))) {
    const [given] = [settings[key]].flat();
    if (given === undefined) continue;
    const takers = SOURCE_NAMES.filter((other) => SOURCES.get(other)?.keys.includes(key));
    throw new WproxyError(
      'inventory-invalid',
      `${given.where}: source ${name} does not take proxy.${key}`,
      key === 'noProxy'
        ? "Use proxy.extraNoProxy to add to the source's entries."
        : `Remove it, or use a source that takes it: ${takers.join(', ')}.`,
    );
  }
  return source;
}

function readVariables(
  values: SourceValues,
  { extraNoProxy, login }: ProxySettings,
  warn: Warn,
): DesiredProxy['variables'] {
  const http = readUrlWithLogin('HTTP_PROXY', values.httpProxy, login, warn);
  const https = readUrlWithLogin('HTTPS_PROXY', values.httpsProxy, login, warn);
  if (http === null && https === null) {
    // Check extraNoProxy although it is unused, so that a mistake shows before a proxy is set.
    readNoProxy(extraNoProxy, warn);
    return { HTTP_PROXY: null, HTTPS_PROXY: null, NO_PROXY: null };
  }
  if (https === null) {
    warn(
      'HTTP_PROXY is set but HTTPS_PROXY is not. Go does not fall back from one to the other, so image pulls do not use the proxy.',
    );
  }
  const noProxy = readNoProxy(
    [...(values.noProxy ?? []), ...extraNoProxy],
    warn,
    values.exactNoProxy,
  );
  return { HTTP_PROXY: http, HTTPS_PROXY: https, NO_PROXY: noProxy };
}
