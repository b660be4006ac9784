import { isDeepStrictEqual } from 'node:util';
import type { Assessed } from '../../fleet/assess.js';
import type { HostPlan } from '../../plan/plan.js';
import { isProxyVariable } from '../../plan/values.js';
import {
  type Routed,
  runTrials,
  type Trial,
  type TrialResult,
  type WayOut,
} from '../../proxy/probe/trials.js';
import type { HostReader, HostValues } from '../../windows/types.js';
import { compare, type Comparison } from './compare.js';
import { type Destinations, fetchesOf } from './destinations.js';
import { givenAtBoot, type Held, heldSettings } from './held.js';
import { proxyVariablesOf } from './variables.js';

export interface TriedChange {
  readonly comparison: Comparison;
  /** With `needsInUse`: how each set of values did that a running service holds. */
  readonly inUse: readonly (Held & { readonly result: TrialResult; readonly follows: boolean })[];
}

/**
 * Has a host try what its services hold now, and what they would hold after its plan.
 *
 * Squid may give one verdict to two passwords of one user that it gets at the same moment. So a changed
 * password stands in for the old one, which is tried afterwards, and only if the answer depends on it.
 */
export async function tryChange(
  windows: HostReader,
  change: Pick<Assessed, 'plan' | 'facts'> & {
    readonly proxyIsToGo: boolean;
    readonly needsInUse?: true;
  },
  destinations: Destinations,
): Promise<TriedChange> {
  const { plan, facts, proxyIsToGo, needsInUse } = change;
  const variables = proxyVariablesOf(change);
  if (variables === null) return { comparison: expandedByWindows(destinations), inUse: [] };

  const trialOf = (wayOut: WayOut, stores: HostValues): Trial => ({
    variables: wayOut,
    fetches: fetchesOf(destinations, wayOut),
    changes: [...stores.certificates, ...stores.intermediates],
  });
  const overridden = staysOverridden(plan);
  const held = heldSettings(facts).map((each) => ({
    ...each,
    trial: trialOf(each.variables, plan.previous),
    follows: [...each.serviceNames].some((name) => !overridden.includes(name)),
  }));
  const following = held.filter(({ follows }) => follows).map(({ trial }) => trial);
  const before = following.length > 0 ? following : [trialOf(givenAtBoot(facts), plan.previous)];
  const after = trialOf(variables, plan.target);

  const now = [...before, ...(needsInUse ? held.map(({ trial }) => trial) : [])];
  const standIn = (trial: Trial): Trial => ({
    ...trial,
    variables: withLoginsOf(variables, trial.variables),
  });
  const first = await runTrials(windows, [...now.map(standIn), after]);
  const compared = (resultOf: (trial: Trial) => TrialResult): Comparison =>
    compare(before.map(resultOf), first(after), {
      checkUrls: destinations.checkUrls,
      proxyIsToGo,
      mendsWinHttp: plan.values.winhttp.some(({ proxy }) => proxy !== ''),
    });

  let resultOf = (trial: Trial): TrialResult => first(standIn(trial));
  const isInDoubt =
    compared(resultOf).problem !== null ||
    [...first(after).proxies, ...first(after).urls.values()].some(mayRefuseLogin);
  const hasOldPassword = now.some((trial) => !isDeepStrictEqual(trial, standIn(trial)));
  if (hasOldPassword && (needsInUse ?? isInDoubt)) resultOf = await runTrials(windows, now);
  return {
    comparison: compared(resultOf),
    inUse: needsInUse
      ? held.map(({ trial, ...each }) => ({ ...each, result: resultOf(trial) }))
      : [],
  };
}

/** Not every proxy answers a wrong password with 407. Some say 403, or redirect to a login page. */
function mayRefuseLogin(route: Routed): boolean {
  const isServed = route.state === 'works' && !route.detour;
  return route.proxy !== null && route.state !== 'unknown' && !isServed;
}

/** `old`, with each proxy URL replaced by one of `next` that differs from it only in its password. */
function withLoginsOf(next: WayOut, old: WayOut): WayOut {
  const accountOf = (url: string | null): string | undefined =>
    url?.replace(/^((?:\w+:\/\/)?[^:/]*):[^/]*@/, '$1@').replace(/\/$/, '');
  const replaced = (url: string | null): string | null =>
    [next.HTTPS_PROXY, next.HTTP_PROXY].find((each) => accountOf(each) === accountOf(url)) ?? url;
  return { ...old, HTTP_PROXY: replaced(old.HTTP_PROXY), HTTPS_PROXY: replaced(old.HTTPS_PROXY) };
}

/** The services whose own proxy variables the plan leaves as they are. */
function staysOverridden({ services }: HostPlan): string[] {
  return services
    .filter(({ differences }) =>
      differences.some(({ variable, overriddenBy }) => overriddenBy && isProxyVariable(variable)),
    )
    .map(({ name }) => name);
}

function expandedByWindows({ checkUrls, registries }: Destinations): Comparison {
  const reason = 'Windows expands the proxy variables at boot, as in %SITE%';
  const notTested = [...checkUrls, ...registries].map((url) => ({ url, reason }));
  return {
    problem: null,
    reach: { proved: [], notTested, failed: [] },
    warnings: [
      'Proxy variables that Windows expands, as in %SITE%, were not tested before the change.',
    ],
  };
}
