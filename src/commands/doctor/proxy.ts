import { planHost } from '../../plan/plan.js';
import { desiredTarget } from '../../plan/target.js';
import type { TrialResult } from '../../proxy/probe/trials.js';
import { untestedIn } from '../../report/reach.js';
import { type Check, PROXY_IN_USE } from '../../report/types.js';
import type { Reach } from '../../results/types.js';
import type { Comparison } from '../../rollout/preflight/compare.js';
import { heldSettings } from '../../rollout/preflight/held.js';
import { problemInUse, tryHeld } from '../../rollout/preflight/in-use.js';
import { tryChange } from '../../rollout/preflight/try-change.js';
import { toProblem } from '../../support/errors.js';
import type { HostFacts, HostReader } from '../../windows/types.js';
import { fail, pass, warn } from './checks.js';
import type { Standard } from './host.js';

const WANTED = 'proxy';
const UNREAD = 'not tested, because verification: boot reads no running process';
const SYNC_HINT =
  'The wanted settings work from this host. Run wproxy sync; wproxy verify shows what differs.';

/** Tries what the services hold now, and what a sync would give them. */
export async function checkProxies(
  windows: HostReader,
  facts: HostFacts,
  standard: Omit<Standard, 'matcher'>,
): Promise<Check[]> {
  try {
    const { comparison, inUse } = await tryAll(windows, facts, standard);
    const { checkUrls } = standard.destinations;
    const proved = comparison?.problem === null ? comparison.reach.proved : [];
    return [
      ...inUse.flatMap(({ services, result, follows }) =>
        checkHeld(result, facts, [...checkUrls, ...proved]).map((check) => ({
          ...check,
          message: `${services.join(', ')}: ${check.message}`,
          ...(check.outcome !== 'pass' && follows && proved.length > 0 && { hint: SYNC_HINT }),
        })),
      ),
      ...(isUnread(facts) ? [warn(PROXY_IN_USE, { message: UNREAD })] : []),
      ...(comparison ? checkWanted(comparison) : []),
    ];
  } catch (error) {
    return [fail(WANTED, toProblem(error))];
  }
}

async function tryAll(
  windows: HostReader,
  facts: HostFacts,
  { inventory, desired, destinations }: Omit<Standard, 'matcher'>,
): Promise<{
  comparison?: Comparison;
  inUse: readonly { services: string[]; result: TrialResult; follows?: boolean }[];
}> {
  if (desired) {
    const plan = planHost(desiredTarget(desired, facts), facts, inventory.rollout);
    const proxyIsToGo = inventory.proxy.source.value === 'none';
    return tryChange(windows, { plan, facts, proxyIsToGo, needsInUse: true }, destinations);
  }
  const held = heldSettings(facts);
  const wayOuts = held.map(({ variables }) => variables);
  const results = await tryHeld(windows, wayOuts, destinations);
  return { inUse: results.map((result, at) => ({ services: held[at]?.services ?? [], result })) };
}

function isUnread({ services }: HostFacts): boolean {
  return services.some(({ processes }) => processes.some(({ writtenSince }) => writtenSince));
}

function checkHeld(result: TrialResult, facts: HostFacts, needed: readonly string[]): Check[] {
  const { proxies, urls } = result;
  const problem = problemInUse(result, facts, needed);
  // A node that has yet to get its proxy has drifted, and drift is no failure.
  if (problem) return [(proxies.length > 0 ? fail : warn)(PROXY_IN_USE, problem)];
  const untested = proxies.flatMap((each) =>
    each.state === 'unknown' ? warn(PROXY_IN_USE, { message: `not tested: ${each.reason}` }) : [],
  );
  if (untested.length > 0 || proxies.length + urls.size === 0) return untested;
  const fetched = [...urls].flatMap(([url, each]) =>
    each.state === 'works' && !each.detour ? url : [],
  );
  const message = fetched.length > 0 ? `fetched ${fetched.join(', ')}` : 'no URL was tested';
  return [pass(PROXY_IN_USE, message)];
}

function checkWanted({ problem, reach, warnings }: Comparison): Check[] {
  return [
    problem ? fail(WANTED, problem) : pass(WANTED, describeReach(reach)),
    ...warnings.map((message) => warn(WANTED, { message })),
  ];
}

function describeReach(reach: Reach): string {
  const proved = reach.proved.length > 0 ? [`proved ${reach.proved.join(', ')}`] : [];
  return [...proved, ...untestedIn(reach).map((reason) => `not tested: ${reason}`)].join('; ');
}
