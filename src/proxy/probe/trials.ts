import { WproxyError } from '../../support/errors.js';
import type { Attempt, HostReader } from '../../windows/types.js';
import { readProxyUrl } from '../proxy-url.js';
import { proxyVariableFor } from '../routing.js';
import { isSelfSigned } from '../self-signed.js';
import type { DesiredProxy } from '../types.js';
import { fetchAttempt, greetingAttempt, loginAttempt, plainAttempt } from './attempts.js';
import { type StoreChanges, Trust } from './trust.js';
import {
  type Evidence,
  type Fetch,
  judgeFetch,
  judgeGreeting,
  judgeProxy,
  type Outcome,
} from './verdicts.js';

/** The variables that decide how a Go program gets out. A host may hold anything in them. */
export type WayOut = DesiredProxy['variables'] & { readonly GODEBUG?: string | null };

/** One set of settings to try from a host. */
export interface Trial {
  readonly variables: WayOut;
  readonly fetches: readonly Fetch[];
  /** Certificates are verified as if these changes had been made on the host. */
  readonly changes?: StoreChanges;
}

export type Routed = Outcome & { readonly proxy: URL | null };

export interface TrialResult {
  /** Whether each proxy answers and takes the login. */
  readonly proxies: readonly Routed[];
  readonly urls: ReadonlyMap<string, Routed>;
  readonly warnings: readonly string[];
}

/** One route out of a host, and the URLs that take it. */
interface Exit {
  /** Null for a direct connection, and for a variable that is no URL. */
  readonly proxy: URL | null;
  readonly fetches: readonly Fetch[];
  /** Why nothing is sent this way. */
  readonly barrier?: Outcome;
  /** The certificate under which an https:// proxy was found trustworthy. */
  readonly certificate?: string;
}

/**
 * Runs all the trials in one call to the host, after one more if a proxy is https://. Throws only if
 * the host cannot be asked. Returns a function that gives each trial's result.
 */
export async function runTrials(
  windows: HostReader,
  trials: readonly Trial[],
): Promise<(trial: Trial) => TrialResult> {
  const greetings = trials
    .flatMap(exitsOf)
    .flatMap(({ proxy }) => (isSecure(proxy) ? [greetingAttempt(proxy), plainAttempt(proxy)] : []));
  const greeted = await ask(windows, greetings, []);
  const checkedExits = (trial: Trial): Exit[] =>
    exitsOf(trial).map((exit) => checkIdentity(exit, greeted(trial)));

  const intermediates = trials
    .flatMap(({ changes = [] }) => changes)
    .filter(({ der, present }) => present && !isSelfSigned(der))
    .map(({ der }) => der);
  const answered = await ask(
    windows,
    trials.flatMap(checkedExits).flatMap(attemptsFor),
    intermediates,
  );
  return (trial) => judgeTrial(checkedExits(trial), answered(trial));
}

function exitsOf({ variables, fetches }: Trial): Exit[] {
  const exits = new Map<string, Exit>();
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY'] as const) {
    const taking = fetches.filter(({ url, proxied }) => proxied && proxyVariableFor(url) === name);
    try {
      const typed = { value: variables[name] ?? '', where: 'On the host' };
      const text = readProxyUrl(name, typed, () => undefined);
      if (text === null) continue;
      const proxy = new URL(text);
      const shared = exits.get(proxy.href)?.fetches ?? [];
      exits.set(proxy.href, { proxy, fetches: [...shared, ...taking] });
    } catch (error) {
      const reason = error instanceof WproxyError ? error.message : `${name} is not a valid URL`;
      const barrier = { state: 'unknown', reason, isMalformed: true } as const;
      exits.set(name, { proxy: null, fetches: taking, barrier });
    }
  }
  return [...exits.values(), { proxy: null, fetches: fetches.filter(({ proxied }) => !proxied) }];
}

function isSecure(proxy: URL | null): proxy is URL & { protocol: 'https:' } {
  return proxy?.protocol === 'https:';
}

function checkIdentity(exit: Exit, evidence: Evidence): Exit {
  if (!isSecure(exit.proxy)) return exit;
  const outcome = judgeGreeting(exit.proxy, evidence);
  if (outcome.state !== 'works') return { ...exit, barrier: outcome };
  return { ...exit, certificate: evidence.resultOf(greetingAttempt(exit.proxy)).chains[0]?.[0] };
}

function attemptsFor({ proxy, fetches, barrier, certificate }: Exit): Attempt[] {
  if (barrier) return [];
  return [
    ...(proxy ? [loginAttempt(proxy)] : []),
    ...fetches.map(({ url }) => fetchAttempt(new URL(url), proxy)),
  ].map((attempt) => ({ ...attempt, certificate }));
}

/** Equal attempts are made once, so a route that does not change cannot differ by chance. */
async function ask(
  windows: HostReader,
  wanted: readonly Attempt[],
  certificates: readonly string[],
): Promise<(trial: Trial) => Evidence> {
  const keyOf = (attempt: Attempt): string => JSON.stringify({ ...attempt, certificate: null });
  const attempts = new Map(wanted.map((attempt) => [keyOf(attempt), attempt]));
  const findings =
    attempts.size + certificates.length > 0
      ? await windows.probe({ attempts: [...attempts.values()], certificates })
      : { results: [], roots: [], intermediates: [], now: '' };
  const results = new Map([...attempts.keys()].map((key, at) => [key, findings.results[at]]));
  return ({ variables, changes = [] }) => ({
    trust: new Trust(findings, changes, variables.GODEBUG),
    resultOf(attempt) {
      const result = results.get(keyOf(attempt));
      if (!result) throw new Error(`No attempt was made at ${attempt.host}`);
      return result;
    },
  });
}

function judgeTrial(exits: readonly Exit[], evidence: Evidence): TrialResult {
  const proxies = exits.flatMap(({ proxy, fetches, barrier }) => {
    const outcome = barrier ?? (proxy && judgeProxy(proxy, fetches, evidence));
    return outcome ? { ...outcome, proxy } : [];
  });
  const urls = exits.flatMap(({ proxy, fetches, barrier }) =>
    fetches.map((fetch) => {
      const outcome = barrier ?? judgeFetch(fetch, proxy, evidence);
      return [fetch.url, { ...outcome, proxy }] as const;
    }),
  );
  return { proxies, urls: new Map(urls), warnings: evidence.trust.rootless() };
}
