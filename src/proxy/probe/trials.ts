import { messageOf, WproxyError } from '../../support/errors.js';
import type { Attempt, AttemptResult, HostReader } from '../../windows/types.js';
import { isLoopback } from '../bypass.js';
import { readProxyUrl } from '../proxy-url.js';
import { goRoute, proxyVariableFor, targetOf } from '../routing.js';
import { isSelfSigned } from '../self-signed.js';
import type { DesiredProxy } from '../types.js';
import { type StoreChanges, Trust } from './trust.js';
import { attemptsFor, type Evidence, type Exit, judgeExit, type ProxyVerdict } from './verdicts.js';

type Variables = DesiredProxy['variables'];

/** One set of settings to try from a host. */
export interface Trial {
  readonly exits: readonly Exit[];
  /** Certificates are verified as if these changes had been made on the host. */
  readonly changes: StoreChanges;
  /** One warning for each variable that cannot be tested. */
  readonly untested: readonly string[];
}

export interface Fetch {
  readonly url: string;
  /** How messages name it. */
  readonly shown: string;
  readonly proxied: boolean;
}

/**
 * A check URL is routed as Go would route it, except that a loopback URL goes through the proxy.
 */
export function checkFetch(url: string, variables: Variables): Fetch {
  const proxied = isLoopback(targetOf(url).host)
    ? Boolean(variables[proxyVariableFor(url)])
    : goRoute(url, variables).proxied;
  return { url, shown: url, proxied };
}

/** The variables may be malformed, since a host holds whatever it was given. */
export function planTrial(
  variables: Variables,
  fetches: readonly Fetch[],
  changes: StoreChanges = [],
): Trial {
  const exits = new Map<string, Exit>();
  const untested: string[] = [];
  const add = (proxy: URL | null, taking: readonly Fetch[]): void => {
    const key = proxy?.href ?? '';
    const urls = taking.map(({ url, shown }) => ({ url: new URL(url), shown }));
    exits.set(key, { proxy, urls: [...(exits.get(key)?.urls ?? []), ...urls] });
  };
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY'] as const) {
    const taking = fetches.filter(({ url, proxied }) => proxied && proxyVariableFor(url) === name);
    try {
      const typed = { value: variables[name] ?? '', where: 'Not tested' };
      const proxy = readProxyUrl(name, typed, () => undefined);
      if (proxy !== null) add(new URL(proxy), taking);
    } catch (error) {
      const isKnown = error instanceof WproxyError;
      untested.push(isKnown ? `${messageOf(error)}.` : `Not tested: ${name} is not a valid URL.`);
    }
  }
  const direct = fetches.filter(({ proxied }) => !proxied);
  if (direct.length > 0) add(null, direct);
  return { exits: [...exits.values()], changes, untested };
}

/** Runs all the trials in at most one call to the host. Returns a function that judges each. */
export async function runTrials(
  windows: HostReader,
  trials: readonly Trial[],
): Promise<(trial: Trial) => ProxyVerdict> {
  const planned = trials.flatMap(({ exits }) => exits.flatMap(attemptsFor));
  const attempts = new Map(planned.map((attempt) => [JSON.stringify(attempt), attempt]));
  const certificates = trials
    .flatMap(({ changes }) => changes)
    .filter(({ der, present }) => present && !isSelfSigned(der))
    .map(({ der }) => der);
  if (attempts.size + certificates.length === 0) {
    return ({ untested }) => ({ problem: null, warnings: [...untested] });
  }

  const findings = await windows.probe({ attempts: [...attempts.values()], certificates });
  const keys = [...attempts.keys()];
  const resultOf = (attempt: Attempt): AttemptResult => {
    const result = findings.results[keys.indexOf(JSON.stringify(attempt))];
    if (!result) throw new Error(`No attempt was made at ${attempt.host}`);
    return result;
  };
  return (trial) => judgeTrial(trial, { resultOf, trust: new Trust(findings, trial.changes) });
}

function judgeTrial({ exits, untested }: Trial, evidence: Evidence): ProxyVerdict {
  const verdicts = exits.map((exit) => judgeExit(exit, evidence));
  const problem = verdicts.find((verdict) => verdict.problem)?.problem ?? null;
  const warnings = [...untested, ...verdicts.flatMap((verdict) => verdict.warnings)];

  // An intermediate without a root is fatal only if no other CA works and no HTTPS URL is tested.
  const { faults, isAll } = evidence.trust.rootless();
  const fetchesTls = exits.some(({ urls }) => urls.some(({ url }) => url.protocol === 'https:'));
  const fatal = isAll && !fetchesTls && !problem ? faults.find(({ isNew }) => isNew) : undefined;
  return {
    problem: fatal ? new WproxyError('ca-no-root', fatal.message, fatal.hint) : problem,
    warnings: [
      ...warnings,
      ...faults.filter((each) => each !== fatal).map(({ message, hint }) => `${message}. ${hint}`),
    ],
  };
}
