import type { Desired } from '../../plan/desired.js';
import { storeChanges } from '../../plan/settings/certificates.js';
import type { ProxyVerdict } from '../../proxy/probe/verdicts.js';
import { checkProxy } from '../../proxy/probes.js';
import { isCheckUrl } from '../../proxy/proxy-url.js';
import { toProblem, WproxyError } from '../../support/errors.js';
import { type Assessed, hasWork, willRestart } from '../../fleet/assess.js';
import { inParallel } from '../../fleet/in-parallel.js';
import type { Objective } from '../objective.js';
import type { HostResult } from '../../results/types.js';
import type { ReadOnlyRun } from '../context.js';
import { apiServerProblems } from './coverage.js';
import { proxyVariablesOf } from './variables.js';

const CA_UNTESTED =
  'The trusted CAs change, but no URL was tested with them. Put an https URL, such as your registry, into proxy.checkUrls.';

export interface Preflight {
  /** Why the run must stop before any write. */
  readonly refusal: WproxyError | null;
  /** What each tested host adds to its entry in the report. One with an `error` must be skipped. */
  readonly hosts: ReadonlyMap<string, Pick<HostResult, 'error'>>;
  readonly warnings: readonly string[];
}

/** Asks each host whether the new settings would cut it off. */
export async function preflight(
  run: ReadOnlyRun,
  hosts: readonly Assessed[],
  desired: Desired | null,
  goal: Objective['goal'] = 'sync',
): Promise<Preflight> {
  const tested = new Map<string, Pick<HostResult, 'error'>>();
  const warnings: string[] = [];
  const [problem] = apiServerProblems(run, hosts);
  let refusal = problem ? new WproxyError(problem.code, problem.message, problem.hint) : null;

  const atRisk = hosts.filter(
    (host) =>
      willRestart(host) ||
      (hasWork(host) && host.plan.changes.some(({ kind }) => kind === 'certificate')),
  );
  if (refusal || atRisk.length === 0) return { refusal, hosts: tested, warnings };
  const members = atRisk.map((assessed) => ({ ...assessed.host, assessed }));
  const attempts = await inParallel(run, 'Testing the proxy', members, ({ assessed }) =>
    tryProxy(run, assessed, desired, goal),
  );

  for (const { host, ...attempt } of attempts) {
    if ('error' in attempt) {
      tested.set(host.name, { error: { step: 'preflight', ...toProblem(attempt.error) } });
      continue;
    }
    const found = attempt.value.problem;
    warnings.push(...attempt.value.warnings);
    if (!found) continue;
    tested.set(host.name, { error: { step: 'preflight', ...toProblem(found) } });
    refusal ??= new WproxyError(
      found.code,
      `${host.name} cannot use the proxy, so no host was changed`,
      found.hint,
    );
  }
  return { refusal, hosts: tested, warnings };
}

/** Tests the new proxies and certificates from the host itself. */
export async function tryProxy(
  { inventory }: ReadOnlyRun,
  assessed: Assessed,
  desired: Desired | null,
  goal: Objective['goal'],
): Promise<ProxyVerdict> {
  const { host, plan, facts } = assessed;
  const variables = proxyVariablesOf(assessed);
  if (variables === null) {
    const warning =
      'Proxy variables that Windows expands, as in %SITE%, were not tested before the change.';
    return { problem: null, warnings: [warning] };
  }
  // A rollback may run without valid desired settings, so skip any check URL that is malformed.
  const checkUrls =
    desired?.proxy.checkUrls ??
    inventory.proxy.checkUrls.map(({ value }) => value.trim()).filter(isCheckUrl);
  const certificates = storeChanges(plan.target, facts, goal === 'sync');
  const verdict = await checkProxy(host.windows, { variables, checkUrls, certificates });
  // Only a fetch shows which CA the proxy signs with.
  const isUntested =
    variables.HTTPS_PROXY !== null &&
    plan.changes.some(({ kind }) => kind === 'certificate') &&
    !checkUrls.some((url) => /^https:/i.test(url));
  return isUntested ? { ...verdict, warnings: [...verdict.warnings, CA_UNTESTED] } : verdict;
}
