import type { HostReader } from '../windows/types.js';
import { checkFetch, planTrial, runTrials, type Trial } from './probe/trials.js';
import type { StoreChanges } from './probe/trust.js';
import type { ProxyVerdict } from './probe/verdicts.js';
import { proxyVariableFor } from './routing.js';
import type { DesiredProxy } from './types.js';

/** What a host is about to hold. */
export interface ProxyTrial extends Pick<DesiredProxy, 'variables' | 'checkUrls'> {
  /** Roots and intermediates alike. */
  readonly certificates: StoreChanges;
}

/** Tries the settings from the host itself. Throws only if the host cannot be asked. */
export async function checkProxy(windows: HostReader, settings: ProxyTrial): Promise<ProxyVerdict> {
  const trial = preflightTrial(settings);
  return (await runTrials(windows, [trial]))(trial);
}

/** Skips a check URL whose proxy variable is unset, so that removing the proxy is never blocked. */
export function preflightTrial({ variables, checkUrls, certificates }: ProxyTrial): Trial {
  const fetches = checkUrls
    .filter((url) => variables[proxyVariableFor(url)])
    .map((url) => checkFetch(url, variables));
  return planTrial(variables, fetches, certificates);
}
