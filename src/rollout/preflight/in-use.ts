/** Tests the settings that a host holds now, where there is no change to compare them with. */
import { observeRequest } from '../../plan/observe-request.js';
import type { Desired } from '../../plan/desired.js';
import { runTrials, type Trial, type TrialResult, type WayOut } from '../../proxy/probe/trials.js';
import { problemOf } from '../../proxy/probe/verdicts.js';
import { type Problem, toProblem, type WproxyError } from '../../support/errors.js';
import type { HostFacts, HostReader } from '../../windows/types.js';
import type { Member, ReadOnlyRun } from '../context.js';
import { type Destinations, fetchesOf, findDestinations } from './destinations.js';
import { givenAtBoot, heldSettings } from './held.js';

/**
 * Why the host cannot get out, or null. Writes nothing, and throws if the host or the cluster cannot
 * be asked. Pass the same `reached` at each call for this host, and a registry that stops answering
 * is a problem too.
 */
export async function testHeldSettings(
  run: Pick<ReadOnlyRun, 'inventory' | 'cluster'>,
  { windows }: Member<HostReader>,
  desired: Desired | null,
  reached = new Set<string>(),
): Promise<Problem | null> {
  try {
    const destinations = await findDestinations(run, desired);
    const facts = await windows.observe(observeRequest(run.inventory));
    const held = heldSettings(facts).map(({ variables }) => variables);
    const wayOuts = held.length > 0 ? held : [givenAtBoot(facts)];
    const results = await tryHeld(windows, wayOuts, destinations);

    const works = (url: string): boolean =>
      results.some(({ urls }) => urls.get(url)?.state === 'works');
    const lost = [...reached].filter((url) => !works(url));
    for (const url of destinations.registries.filter(works)) reached.add(url);
    const [problem] = results.flatMap((result) => {
      // A host that has yet to get its proxy has drifted, and drift is no failure.
      const needed = result.proxies.length > 0 ? destinations.checkUrls : [];
      return problemInUse(result, facts, [...needed, ...lost]) ?? [];
    });
    return problem ? toProblem(problem) : null;
  } finally {
    windows.close();
  }
}

export async function tryHeld(
  windows: HostReader,
  wayOuts: readonly WayOut[],
  destinations: Destinations,
): Promise<TrialResult[]> {
  const trials = wayOuts.map((variables): Trial => ({
    variables,
    fetches: fetchesOf(destinations, variables),
  }));
  return trials.map(await runTrials(windows, trials));
}

/** A fault of the proxy, or of a `needed` URL. Any other registry may never have been reachable. */
export function problemInUse(
  { proxies, urls }: TrialResult,
  facts: HostFacts,
  needed: readonly string[],
): WproxyError | null {
  const [problem] = [...proxies, ...needed.flatMap((url) => urls.get(url) ?? [])].flatMap(
    (outcome) => problemOf(outcome) ?? [],
  );
  if (problem) return problem;
  // The host was given a CA and trusts nothing behind its proxy, so the proxy signs with another.
  const proxied = [...urls.values()].filter(({ proxy }) => proxy);
  const hasCA = (facts.ledger?.owned.certificates.length ?? 0) > 0;
  if (!hasCA || proxied.some(({ state }) => state === 'works')) return null;
  return proxied.map(problemOf).find((each) => each?.code === 'proxy-untrusted') ?? null;
}
