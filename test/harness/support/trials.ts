import { runTrials, type WayOut } from '../../../src/proxy/probe/trials.js';
import type { StoreChanges } from '../../../src/proxy/probe/trust.js';
import { compare } from '../../../src/rollout/preflight/compare.js';
import { fetchesOf } from '../../../src/rollout/preflight/destinations.js';
import type { HostReader } from '../../../src/windows/types.js';

export interface NewSettings {
  variables: WayOut;
  checkUrls: string[];
  certificates: StoreChanges;
}

/** The preflight's verdict on each of the settings, for a host that reaches nothing now. */
export async function trySettings(windows: HostReader, ...settings: NewSettings[]) {
  const trials = settings.map(({ variables, checkUrls, certificates }) => ({
    variables,
    fetches: fetchesOf({ checkUrls, registries: [], warnings: [] }, variables),
    changes: certificates,
  }));
  const resultOf = await runTrials(windows, trials);
  return settings.map(({ checkUrls }, at) =>
    compare([], resultOf(trials[at]), { checkUrls, proxyIsToGo: false, mendsWinHttp: false }),
  );
}
