import { type Assessed, hasWork, willRestart } from '../../fleet/assess.js';
import { type Attempt, inParallel } from '../../fleet/in-parallel.js';
import type { Desired } from '../../plan/desired.js';
import { storedIn } from '../../plan/settings/variables.js';
import type { HostResult, HostSummary } from '../../results/types.js';
import { toProblem, WproxyError } from '../../support/errors.js';
import type { ReadOnlyRun } from '../context.js';
import type { Objective } from '../objective.js';
import type { Comparison } from './compare.js';
import { checkCoverage, type Precedents } from './coverage.js';
import { type Destinations, findDestinations } from './destinations.js';
import { tryChange } from './try-change.js';
import { proxyVariablesOf } from './variables.js';

const ROLLBACK_HINT =
  "These are the settings from before the rollout, which come from the host's ledger and not from the inventory. If they no longer work, put working ones into the source and sync.";

type Tested = Pick<HostResult, 'error' | 'preflight'>;

export interface Preflight {
  /** Why the run must stop before any write. */
  readonly refusal: WproxyError | null;
  /** What each tested host adds to its entry in the report. One with an `error` must be skipped. */
  readonly hosts: ReadonlyMap<string, Tested>;
  readonly warnings: readonly string[];
}

/** Asks each host whether the new settings would cut it off. */
export async function preflight(
  run: ReadOnlyRun,
  hosts: readonly Assessed[],
  desired: Desired | null,
  goal: Objective['goal'] = 'sync',
  precedents: Precedents = { hosts },
): Promise<Preflight> {
  const tested = new Map<string, Tested>();
  const coverage = await checkCoverage(run, hosts, precedents, goal);
  const warnings = [...coverage.warnings];
  const [problem] = coverage.problems;
  let refusal = problem ? new WproxyError(problem.code, problem.message, problem.hint) : null;

  const atRisk = hosts.filter(
    (host) =>
      willRestart(host) ||
      (hasWork(host) && host.plan.changes.some(({ kind }) => kind === 'certificate')),
  );
  if (refusal || atRisk.length === 0) return { refusal, hosts: tested, warnings };
  const destinations = await findDestinations(run, desired);
  warnings.push(...destinations.warnings);
  const attempts = await askHosts(run, atRisk, (assessed) =>
    tryProxy(run, assessed, goal, destinations),
  );

  for (const { host, ...attempt } of attempts) {
    if ('error' in attempt) {
      tested.set(host.name, { error: { step: 'preflight', ...toProblem(attempt.error) } });
      continue;
    }
    const { problem: found, reach } = attempt.value;
    warnings.push(...attempt.value.warnings);
    tested.set(host.name, {
      preflight: reach,
      ...(found && { error: { step: 'preflight', ...toProblem(found) } }),
    });
    if (!found) continue;
    refusal ??= new WproxyError(
      found.code,
      `The new settings do not work from ${host.name}, so no host was changed`,
      found.hint,
    );
  }
  return { refusal, hosts: tested, warnings };
}

/** One host tries a new password first: refusals from all could lock the account that they still use. */
async function askHosts(
  run: ReadOnlyRun,
  hosts: readonly Assessed[],
  ask: (host: Assessed) => Promise<Comparison>,
): Promise<Attempt<HostSummary, Comparison>[]> {
  const askAll = (some: readonly Assessed[]): Promise<Attempt<HostSummary, Comparison>[]> => {
    const members = some.map((assessed) => ({ ...assessed.host, assessed }));
    return inParallel(run, 'Testing the proxy', members, ({ assessed }) => ask(assessed));
  };
  const first = hosts.length > 1 && hosts.find(changesLogin);
  if (!first) return askAll(hosts);
  const attempts = await askAll([first]);
  const isRefused = attempts.some(
    (each) => 'value' in each && each.value.problem?.code === 'proxy-credentials-refused',
  );
  return isRefused
    ? attempts
    : [...attempts, ...(await askAll(hosts.filter((host) => host !== first)))];
}

function changesLogin(host: Assessed): boolean {
  const loginIn = (url?: string | null): string | undefined => /\/\/(.+)@/.exec(url ?? '')?.[1];
  return (['HTTP_PROXY', 'HTTPS_PROXY'] as const).some((name) => {
    const now = loginIn(storedIn(host.facts, name)?.value);
    return now !== undefined && now !== loginIn(proxyVariablesOf(host)?.[name]);
  });
}

/** Tests one host's change from the host itself. A change of CAs may have been written already. */
export async function tryProxy(
  run: ReadOnlyRun,
  { host, plan, facts }: Assessed,
  goal: Objective['goal'],
  destinations: Destinations,
): Promise<Comparison> {
  const proxyIsToGo = goal === 'sync' && run.inventory.proxy.source.value === 'none';
  const { comparison } = await tryChange(host.windows, { plan, facts, proxyIsToGo }, destinations);
  const { problem } = comparison;
  if (!problem || goal === 'sync') return comparison;
  // The usual remedy for a refused login is to edit the URL, which a rollback does not read.
  const hint =
    problem.code === 'proxy-credentials-refused'
      ? ROLLBACK_HINT
      : `${ROLLBACK_HINT} ${problem.hint}`;
  return { ...comparison, problem: new WproxyError(problem.code, problem.message, hint) };
}
