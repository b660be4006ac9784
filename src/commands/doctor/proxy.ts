import type { Desired } from '../../plan/desired.js';
import { planHost } from '../../plan/plan.js';
import { storeChanges } from '../../plan/settings/certificates.js';
import { desiredTarget } from '../../plan/target.js';
import { isProxyVariable } from '../../plan/values.js';
import { checkFetch, planTrial, runTrials, type Trial } from '../../proxy/probe/trials.js';
import type { ProxyVerdict } from '../../proxy/probe/verdicts.js';
import { preflightTrial } from '../../proxy/probes.js';
import { type Check, PROXY_IN_USE } from '../../report/types.js';
import { count } from '../../support/count.js';
import { toProblem } from '../../support/errors.js';
import type { HostFacts, HostReader } from '../../windows/types.js';
import { fail, pass, warn } from './checks.js';
import { type Held, heldSettings } from './held.js';

const WANTED = 'proxy';
const UNREAD = 'not tested, because verification: boot reads no running process';
const SYNC_HINT =
  'The wanted settings work from this host. Run wproxy sync; wproxy verify shows what differs.';

/** Tries what the services hold now, and what a sync would give them, in one call to the host. */
export async function checkProxies(
  windows: HostReader,
  facts: HostFacts,
  desired: Desired | undefined,
): Promise<Check[]> {
  const wanted = desired && wantedTrial(desired, facts);
  const urls = desired?.proxy.checkUrls ?? [];
  const inUse = heldSettings(facts).map((held) => {
    const fetches = urls.map((url) => checkFetch(url, held.variables));
    return { held, trial: planTrial(held.variables, fetches) };
  });
  try {
    const judge = await runTrials(
      windows,
      [...inUse.map(({ trial }) => trial), wanted ?? []].flat(),
    );
    const wantedChecks = wanted ? describe(WANTED, wanted, judge(wanted)) : [];
    const proven = wanted && judge(wanted).problem === null ? urlsOf(wanted) : [];
    const overridden = desired ? stayOverridden(desired, facts) : [];
    const syncHelps = ({ serviceNames }: Held, trial: Trial): boolean =>
      proven.length > 0 &&
      urlsOf(trial).every((url) => proven.includes(url)) &&
      !overridden.some((name) => serviceNames.has(name));
    return [
      ...inUse.flatMap(({ held, trial }) =>
        checkHeld(held, trial, judge(trial), syncHelps(held, trial)),
      ),
      ...(isUnread(facts) ? [warn(PROXY_IN_USE, { message: UNREAD })] : []),
      ...wantedChecks,
    ];
  } catch (error) {
    return [fail(WANTED, toProblem(error))];
  }
}

function isUnread({ services }: HostFacts): boolean {
  return services.some(({ processes }) => processes.some(({ writtenSince }) => writtenSince));
}

function wantedTrial(desired: Desired, facts: HostFacts): Trial {
  const certificates = storeChanges(desiredTarget(desired, facts), facts, true);
  return preflightTrial({ ...desired.proxy, certificates });
}

/** The services whose own proxy variables a sync leaves as they are. */
function stayOverridden(desired: Desired, facts: HostFacts): string[] {
  const { services } = planHost(desiredTarget(desired, facts), facts, { restartOnCaChange: false });
  return services
    .filter(({ differences }) =>
      differences.some(({ variable, overriddenBy }) => overriddenBy && isProxyVariable(variable)),
    )
    .map(({ name }) => name);
}

function urlsOf({ exits }: Trial): string[] {
  return exits.flatMap(({ urls }) => urls.map(({ url }) => url.href));
}

function checkHeld(
  { services, variables }: Held,
  trial: Trial,
  { problem }: ProxyVerdict,
  syncHelps: boolean,
): Check[] {
  // Warnings about the proxy itself are left to the check of the wanted settings.
  const checks = describe(PROXY_IN_USE, trial, { problem, warnings: [...trial.untested] });
  // A node that has yet to get its proxy has drifted, and drift is no failure.
  const hasProxy = variables.HTTP_PROXY !== null || variables.HTTPS_PROXY !== null;
  return checks.map((check) => ({
    ...check,
    message: `${services.join(', ')}: ${check.message}`,
    ...(check.outcome === 'fail' && !hasProxy && { outcome: 'warn' }),
    ...(check.outcome !== 'pass' && syncHelps && { hint: SYNC_HINT }),
  }));
}

function describe(name: string, trial: Trial, { problem, warnings }: ProxyVerdict): Check[] {
  const findings = [
    ...(problem ? [fail(name, problem)] : []),
    ...warnings.map((message) => warn(name, { message })),
  ];
  if (findings.length > 0 || trial.exits.length === 0) return findings;
  const fetched = urlsOf(trial).length;
  return [
    pass(name, fetched > 0 ? `fetched ${count(fetched, 'URL')}` : 'reachable; no URL was tested'),
  ];
}
