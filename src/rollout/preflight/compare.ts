/** Before and after: what a host can reach now, it must reach with the new settings. */
import type { Routed, TrialResult } from '../../proxy/probe/trials.js';
import { routeOf } from '../../proxy/probe/verdicts.js';
import type { Reach } from '../../results/types.js';
import { WproxyError } from '../../support/errors.js';

export interface Terms {
  readonly checkUrls: readonly string[];
  /** `source: none`: what only the proxy reaches may be lost. */
  readonly proxyIsToGo: boolean;
  /** The change gives WinHTTP a proxy, through which Windows can download a public root. */
  readonly mendsWinHttp: boolean;
}

export interface Comparison {
  /** Why the host must not get the new settings. */
  readonly problem: WproxyError | null;
  readonly reach: Reach;
  readonly warnings: readonly string[];
}

type Verdict =
  | { readonly verdict: 'proved' }
  | { readonly verdict: 'not-tested'; readonly reason: string }
  | { readonly verdict: 'stop'; readonly problem: WproxyError };

/** `before` has one result for each set of values that the host's services hold. */
export function compare(
  before: readonly TrialResult[],
  after: TrialResult,
  terms: Terms,
): Comparison {
  const hasProxy = after.proxies.length > 0;
  const proxiesNow = before.flatMap(({ proxies }) => proxies);
  const proxies = after.proxies.map((next) => compareProxy(proxiesNow, next, terms));
  const urls = [...after.urls].map(([url, next]) => {
    const now = before.flatMap((result) => result.urls.get(url) ?? []);
    return { url, ...compareUrl(url, now, next, { ...terms, hasProxy }) };
  });
  const notTested = urls.flatMap((each) =>
    each.verdict === 'not-tested' ? { url: each.url, reason: each.reason } : [],
  );
  return {
    problem: [...proxies, ...urls].find((each) => each.verdict === 'stop')?.problem ?? null,
    reach: {
      proved: urls.flatMap(({ url, verdict }) => (verdict === 'proved' ? url : [])),
      notTested,
      failed: urls.flatMap(({ url, verdict }) => (verdict === 'stop' ? url : [])),
    },
    warnings: [
      ...proxies.flatMap((each) =>
        each.verdict === 'not-tested' ? `Not tested: ${each.reason}.` : [],
      ),
      ...after.warnings,
    ],
  };
}

/** A proxy must answer and take the login, unless the services have it already and it fails them too. */
function compareProxy(now: readonly Routed[], next: Routed, terms: Terms): Verdict {
  const settled = withoutComparing(next, terms);
  if (settled || next.state !== 'fails') return settled ?? { verdict: 'proved' };
  return now.some(({ proxy, state }) => proxy?.href === next.proxy?.href && state === 'fails')
    ? { verdict: 'not-tested', reason: `${next.problem.message}, as it does now` }
    : { verdict: 'stop', problem: next.problem };
}

function compareUrl(
  url: string,
  now: readonly Routed[],
  next: Routed,
  terms: Terms & { readonly hasProxy: boolean },
): Verdict {
  const settled = withoutComparing(next, terms);
  if (settled) return settled;
  const working = now.filter((each) => each.state === 'works');
  const detour = next.state === 'works' ? next.detour : undefined;
  const answer = `${url} ${routeOf(next.proxy)} answers with ${detour ?? ''}`;
  if (detour && working.some((each) => each.detour === detour)) {
    return { verdict: 'not-tested', reason: `${answer}, as it does now` };
  }
  const problem = next.state === 'fails' ? next.problem : detour && blockPage(answer);
  if (!problem) return { verdict: 'proved' };

  const isCheckUrl = terms.checkUrls.includes(url);
  const untested = now.filter(({ state }) => state === 'unknown');
  // A proxy that wproxy cannot test, such as one set by hand, may be the only way out.
  const given = next.proxy ? working : [...working, ...untested];
  const lost = given.find((each) => !(isProxied(each) && terms.proxyIsToGo));
  if (!lost && !(isCheckUrl && terms.hasProxy)) {
    const why =
      untested.length > 0 ? 'Whether it works now is not known' : 'It does not work now either';
    const reason = `${problem.message}. ${given.length > 0 ? 'source: none lets it go' : why}`;
    return { verdict: 'not-tested', reason };
  }
  const message = lost ? `${problem.message}. ${describeNow(lost)}` : problem.message;
  const hints = [
    lost && isProxied(lost) && !terms.hasProxy
      ? 'The new settings have no proxy. If the source is empty by mistake, correct it. To remove the proxy anyway, sync with source: none.'
      : problem.hint,
    isCheckUrl
      ? 'If the nodes do not need this URL, take it out of the URLs to check.'
      : `If the nodes do not need ${new URL(url).host}, add it to proxy.ignoreRegistries.`,
  ];
  return { verdict: 'stop', problem: new WproxyError(problem.code, message, hints.join(' ')) };
}

function isProxied(route: Routed): boolean {
  return route.proxy !== null || (route.state === 'unknown' && route.isMalformed === true);
}

function describeNow(route: Routed): string {
  return route.state === 'unknown'
    ? `It may work now, which could not be tested: ${route.reason}`
    : `It works now, ${routeOf(route.proxy)}`;
}

/** The verdict where the host cannot tell how the new settings will do. */
function withoutComparing(next: Routed, { mendsWinHttp }: Terms): Verdict | null {
  if (next.state === 'unknown') return { verdict: 'not-tested', reason: next.reason };
  if (next.state === 'works' || !next.lacksPublicRoot || !mendsWinHttp) return null;
  const reason = `${next.problem.message}. Windows should download that root once WinHTTP has the proxy`;
  return { verdict: 'not-tested', reason };
}

function blockPage(answer: string): WproxyError {
  return new WproxyError(
    'proxy-check-failed',
    `${answer}, which looks like a block page`,
    'Allow that URL on the proxy. If the server itself redirects, check the URL that it leads to instead.',
  );
}
