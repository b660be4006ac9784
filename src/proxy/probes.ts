import { WproxyError } from '../support/errors.js';
import type { HostReader, HostValues, ProxyProbe, ProxyProbeResult } from '../windows/types.js';
import type { DesiredProxy } from './types.js';

/** What a host is about to hold. */
export interface ProxyTrial {
  readonly variables: DesiredProxy['variables'];
  readonly checkUrls: readonly string[];
  readonly certificates: HostValues['certificates'];
}

export interface ProxyVerdict {
  readonly problem: WproxyError | null;
  readonly warnings: string[];
}

const PROBE_REMEDIES: Record<Exclude<ProxyProbeResult['outcome'], 'ok'>, string> = {
  unreachable: "Check the proxy's address and port, and the firewalls between the node and it.",
  'credentials-refused': 'Correct the user and password in the proxy URL.',
  'check-failed': 'Allow that URL on the proxy, or take it out of the URLs to check.',
};

/** Tries the settings from the host itself. Throws only if the host cannot be asked. */
export async function checkProxy(windows: HostReader, trial: ProxyTrial): Promise<ProxyVerdict> {
  for (const { outcome, detail } of await windows.probeProxies(probesFor(trial))) {
    if (outcome === 'ok') continue;
    const problem = new WproxyError(`proxy-${outcome}`, detail, PROBE_REMEDIES[outcome]);
    return { problem, warnings: [] };
  }
  return { problem: null, warnings: [] };
}

/** Each distinct proxy, with the URLs that clients would send to it. */
function probesFor({ variables, checkUrls }: ProxyTrial): ProxyProbe[] {
  const { HTTP_PROXY, HTTPS_PROXY } = variables;
  const proxyFor = (url: string): string | null =>
    /^https:/i.test(url) ? HTTPS_PROXY : HTTP_PROXY;
  return [...new Set([HTTP_PROXY, HTTPS_PROXY])]
    .filter((proxyUrl) => proxyUrl !== null)
    .filter((proxyUrl) => URL.canParse(proxyUrl))
    .map((proxyUrl) => ({
      proxyUrl,
      checkUrls: checkUrls.filter((url) => proxyFor(url) === proxyUrl),
    }));
}
