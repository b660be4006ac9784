import type { Inventory } from '../../inventory/types.js';
import { observeRequest } from '../../plan/observe-request.js';
import { shown } from '../../plan/values.js';
import { type Routed, runTrials } from '../../proxy/probe/trials.js';
import { registryUrlOf } from '../../proxy/registry.js';
import { goRoute, routeUrl, targetOf } from '../../proxy/routing.js';
import { type DesiredProxy, PROXY_VARIABLES } from '../../proxy/types.js';
import type { ServiceFetch, UrlResult } from '../../report/types.js';
import { inParallel } from '../../fleet/in-parallel.js';
import { heldSettings } from '../../rollout/preflight/held.js';
import { toProblem, WproxyError } from '../../support/errors.js';
import type { HostReader } from '../../windows/types.js';
import type { Members, Pace } from './fleet.js';

/** An image has a slash, or a tag or digest after a name without dots, as in `nginx:1.27`. */
const LOOKS_LIKE_IMAGE = /\/|^(?!localhost:)[^.:@]+[:@]/;

/** The URL as typed or, for an image reference, its registry's URL. */
export function urlToExplain(typed: string): string {
  const text = typed.trim();
  return (LOOKS_LIKE_IMAGE.test(text) ? registryUrlOf(text) : null) ?? text;
}

/** What each kind of program would do with this URL, once a node holds the desired variables. */
export function explainUrl(url: string, desired: DesiredProxy | null): UrlResult {
  targetOf(url); // Refuses what is no URL.
  const verdicts = desired ? routeUrl(url, desired.variables) : [];
  // Show only the origin: it decides the route, and the rest may hold a password or a token.
  const { origin } = new URL(url);
  return { command: 'doctor-url', result: 'in-sync', warnings: [], url: origin, verdicts };
}

/** Fetches the URL from each host, with its services' variables and its trusted roots. */
export async function fetchFromHosts(
  setup: Pace & { readonly inventory: Inventory },
  members: Members,
  url: string,
): Promise<Required<Pick<UrlResult, 'result' | 'hosts'>>> {
  const attempts = await inParallel(setup, 'Fetching the URL', members.hosts, ({ windows }) =>
    fetchFrom(windows, setup.inventory, url),
  );
  const hosts = attempts.map(({ host: { name }, ...attempt }) =>
    'value' in attempt
      ? { name, fetches: attempt.value }
      : { name, fetches: [], error: toProblem(attempt.error) },
  );
  const failed = hosts.some((host) => host.error ?? host.fetches.some(({ error }) => error));
  return { result: failed ? 'failed' : 'in-sync', hosts };
}

async function fetchFrom(
  windows: HostReader,
  inventory: Inventory,
  url: string,
): Promise<ServiceFetch[]> {
  const plans = heldSettings(await windows.observe(observeRequest(inventory))).map((held) => {
    const { proxied, entry, reason } = goRoute(url, held.variables);
    const fetches = [{ url, shown: new URL(url).origin, proxied }];
    return {
      held,
      route: { proxied, entry, reason },
      trial: { variables: held.variables, fetches },
    };
  });
  if (plans.length === 0) {
    throw new WproxyError(
      'service-unreadable',
      "No service's environment was read, so wproxy cannot tell which proxy to use",
      'Run wproxy verify to see why. This check needs verification: process.',
    );
  }
  const judge = await runTrials(
    windows,
    plans.map(({ trial }) => trial),
  );
  return plans.map(({ held: { services, variables }, route, trial }) => {
    return {
      services,
      variables: Object.fromEntries(
        PROXY_VARIABLES.map((name) => [name, shown(name, variables[name], false)]),
      ),
      ...route,
      ...findingOf(judge(trial).urls.get(url)),
    };
  });
}

function findingOf(outcome?: Routed): Pick<ServiceFetch, 'error' | 'notTested'> {
  if (outcome?.state === 'fails') return { error: toProblem(outcome.problem) };
  if (outcome?.state !== 'unknown') {
    return outcome?.detour ? { notTested: `the answer is ${outcome.detour}` } : {};
  }
  if (!outcome.isMalformed) return { notTested: outcome.reason };
  const hint = 'Correct the value on the host, or run wproxy sync.';
  return { error: { code: 'proxy-url-invalid', message: outcome.reason, hint } };
}
