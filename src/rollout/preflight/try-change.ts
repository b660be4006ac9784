import type { Assessed } from '../../fleet/assess.js';
import type { HostPlan } from '../../plan/plan.js';
import { isProxyVariable } from '../../plan/values.js';
import { runTrials, type Trial, type TrialResult, type WayOut } from '../../proxy/probe/trials.js';
import type { HostReader, HostValues } from '../../windows/types.js';
import { compare, type Comparison } from './compare.js';
import { type Destinations, fetchesOf } from './destinations.js';
import { givenAtBoot, type Held, heldSettings } from './held.js';
import { proxyVariablesOf } from './variables.js';

export interface TriedChange {
  readonly comparison: Comparison;
  /** How each set of values did that a running service holds. */
  readonly inUse: readonly (Held & { readonly result: TrialResult; readonly follows: boolean })[];
}

/** Has a host try what its services hold now, and what they would hold after its plan, at once. */
export async function tryChange(
  windows: HostReader,
  change: Pick<Assessed, 'plan' | 'facts'> & { readonly proxyIsToGo: boolean },
  destinations: Destinations,
): Promise<TriedChange> {
  const { plan, facts, proxyIsToGo } = change;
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

  const resultOf = await runTrials(windows, [...held.map(({ trial }) => trial), ...before, after]);
  return {
    comparison: compare(before.map(resultOf), resultOf(after), {
      checkUrls: destinations.checkUrls,
      proxyIsToGo,
      mendsWinHttp: plan.values.winhttp.some(({ proxy }) => proxy !== ''),
    }),
    inUse: held.map(({ trial, ...each }) => ({ ...each, result: resultOf(trial) })),
  };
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
