import type { Desired } from '../plan/desired.js';
import { desiredTarget } from '../plan/target.js';
import { checkFetch, planTrial, runTrials, type Trial } from '../proxy/probe/trials.js';
import type { ProxyVerdict } from '../proxy/probe/verdicts.js';
import { preflightTrial } from '../proxy/probes.js';
import { type Check, PROXY_IN_USE } from '../report/types.js';
import { count } from '../support/count.js';
import { toProblem } from '../support/errors.js';
import type { HostFacts, HostReader } from '../windows/types.js';
import { fail, pass, warn } from './checks.js';
import { type Held, heldSettings } from './held.js';

const WANTED = 'proxy';
const UNREAD = 'not tested, because verification: boot reads no running process';
const SYNC_HINT =
  'The wanted settings pass from this host. Run wproxy sync; wproxy verify shows what differs.';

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
    const syncHelps = wanted !== undefined && judge(wanted).problem === null;
    return [
      ...inUse.flatMap(({ held, trial }) => checkHeld(held, trial, judge(trial), syncHelps)),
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
  const { certificates, intermediates } = desiredTarget(desired, facts);
  return preflightTrial({ ...desired.proxy, certificates: [...certificates, ...intermediates] });
}

function checkHeld(
  { services, variables }: Held,
  trial: Trial,
  { problem }: ProxyVerdict,
  syncHelps: boolean,
): Check[] {
  // Of the warnings, those about the proxy itself come with the wanted settings.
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

function describe(name: string, { exits }: Trial, { problem, warnings }: ProxyVerdict): Check[] {
  const findings = [
    ...(problem ? [fail(name, problem)] : []),
    ...warnings.map((message) => warn(name, { message })),
  ];
  if (findings.length > 0 || exits.length === 0) return findings;
  const fetched = exits.flatMap(({ urls }) => urls).length;
  return [
    pass(name, fetched > 0 ? `fetched ${count(fetched, 'URL')}` : 'reachable; no URL was tested'),
  ];
}
