import { WproxyError } from '../../support/errors.js';
import type { Attempt, AttemptResult } from '../../windows/types.js';
import { authorityOf, fetchAttempt, loginAttempt, plainAttempt } from './attempts.js';
import type { Trust } from './trust.js';

export interface ProxyVerdict {
  readonly problem: WproxyError | null;
  readonly warnings: string[];
}

/** One route out of a host, and the URLs that take it. */
export interface Exit {
  /** Null for a direct connection. */
  readonly proxy: URL | null;
  readonly urls: readonly { readonly url: URL; readonly shown: string }[];
}

export interface Evidence {
  readonly resultOf: (attempt: Attempt) => AttemptResult;
  readonly trust: Trust;
}

type Target = Exit['urls'][number];

/** Every attempt whose result `judgeExit` may need. */
export function attemptsFor({ proxy, urls }: Exit): Attempt[] {
  return [
    ...(proxy ? [loginAttempt(proxy)] : []),
    ...(proxy?.protocol === 'https:' ? [plainAttempt(proxy)] : []),
    ...urls.map(({ url }) => fetchAttempt(url, proxy)),
  ];
}

/** If there are URLs, their results decide, since many proxies refuse a tunnel to themselves. */
export function judgeExit({ proxy, urls }: Exit, evidence: Evidence): ProxyVerdict {
  const problem =
    (proxy && proxyProblem(proxy, evidence)) ??
    urls.map((target) => fetchProblem(target, proxy, evidence)).find(Boolean) ??
    null;
  if (problem || proxy === null) return { problem, warnings: [] };
  if (urls.length > 0) {
    return {
      problem,
      warnings: urls.flatMap((target) => redirectWarning(target, proxy, evidence)),
    };
  }

  const login = evidence.resultOf(loginAttempt(proxy));
  if (wantsLogin(login)) return { problem: refusedLogin(proxy, login), warnings: [] };
  if (login.status === null) return { problem: unreachable(proxy, login), warnings: [] };
  const warning = `The proxy ${authorityOf(proxy)} is reachable; no URL was tested. It answered ${answerOf(login)} to a test request. Set proxy.checkUrls to test that the nodes can fetch a URL through it.`;
  return { problem: null, warnings: login.status === 200 ? [] : [warning] };
}

/** A connection or TLS failure, which stops every request before the proxy reads it. */
function proxyProblem(proxy: URL, { resultOf, trust }: Evidence): WproxyError | null {
  const attempt = loginAttempt(proxy);
  const login = resultOf(attempt);
  if (login.stage !== 'connect') {
    const what = `The proxy ${authorityOf(proxy)}`;
    return attempt.tls ? untrusted(what, attempt.host, login.chains[0], trust) : null;
  }
  // 400 is how servers that do speak TLS answer plain HTTP.
  const plainStatus = attempt.tls ? resultOf(plainAttempt(proxy)).status : null;
  if (plainStatus === null || plainStatus === 400) return unreachable(proxy, login);
  return new WproxyError(
    'proxy-unreachable',
    `${authorityOf(proxy)} speaks plain HTTP, but its URL starts with https://`,
    "Start the proxy's URL with http://, also in HTTPS_PROXY. The scheme says how to talk to the proxy, not what it carries.",
  );
}

function fetchProblem(
  { url, shown }: Target,
  proxy: URL | null,
  { resultOf, trust }: Evidence,
): WproxyError | null {
  const attempt = fetchAttempt(url, proxy);
  const result = resultOf(attempt);
  const what = proxy ? `${shown} through ${authorityOf(proxy)}` : `${shown} without a proxy`;
  const reachedServer = result.stage === (attempt.tunnel ? 'origin' : 'proxy');

  const chain = result.chains[attempt.tunnel && attempt.tls ? 1 : 0];
  if (url.protocol === 'https:' && reachedServer && (chain || result.status !== null)) {
    const problem = untrusted(what, attempt.tunnel?.host ?? attempt.host, chain, trust);
    if (problem) return problem;
  }
  if (proxy && wantsLogin(result)) {
    // Some proxies answer a wrong password with 401, as a registry does for a missing login.
    const maybeProxy = !attempt.tunnel && wantsLogin(resultOf(loginAttempt(proxy)));
    if (result.status === 407 || !reachedServer || maybeProxy) return refusedLogin(proxy, result);
  }
  const { status } = result;
  if (reachedServer && isServed(status)) return null;
  return new WproxyError(
    'proxy-check-failed',
    `${what}: ${answerOf(result)}`,
    fetchRemedy(proxy, status),
  );
}

/** Only the host is named, since the rest of a login page's address may hold a token. */
function redirectWarning({ url, shown }: Target, proxy: URL, { resultOf }: Evidence): string[] {
  const { status, head } = resultOf(fetchAttempt(url, proxy));
  if (status === null || status < 300 || status >= 400) return [];
  const host = URL.parse(/^location:(.*)$/im.exec(head)?.[1] ?? '', url.href)?.hostname;
  if (!host || host === url.hostname) return [];
  return [
    `${shown} through ${authorityOf(proxy)} is redirected to ${host}, which was not tested. If that is the proxy's login or block page, the proxy is blocking the nodes.`,
  ];
}

function fetchRemedy(proxy: URL | null, status: number | null): string {
  if (status === 404) return "Name a URL that exists, such as a registry's /v2/.";
  return proxy
    ? 'Allow that URL on the proxy, or remove it from the URLs to check.'
    : 'If that server can only be reached through the proxy, set the proxy and keep the server out of NO_PROXY.';
}

function untrusted(
  what: string,
  name: string,
  chain: readonly string[] | undefined,
  trust: Trust,
): WproxyError | null {
  const fault = trust.fault(name, chain ?? []);
  return fault && new WproxyError('proxy-untrusted', `${what}: ${fault.message}`, fault.hint);
}

function unreachable(proxy: URL, result: AttemptResult): WproxyError {
  return new WproxyError(
    'proxy-unreachable',
    `${authorityOf(proxy)}: ${answerOf(result)}`,
    "Check the proxy's address and port, and the firewalls between the node and it.",
  );
}

function refusedLogin(proxy: URL, result: AttemptResult): WproxyError {
  const schemes = schemesIn(result.head);
  const takesBasic = schemes.length === 0 || schemes.some((scheme) => /^basic$/i.test(scheme));
  const refusal = proxy.username === '' ? 'requires credentials' : 'refused the credentials';
  const cause = takesBasic ? refusal : `offers only ${schemes.join(' and ')} to log in`;
  return new WproxyError(
    'proxy-credentials-refused',
    `${authorityOf(proxy)} ${cause} (${answerOf(result)})`,
    takesBasic
      ? 'Correct the user and password in the proxy URL.'
      : "The kubelet and containerd support only Basic authentication. Enable it on the proxy, or let the nodes' addresses through without a login.",
  );
}

/** One header may list several: `Negotiate, Basic realm="a, b", charset="UTF-8"`. */
function schemesIn(head: string): string[] {
  const challenges = [...head.matchAll(/^(?:proxy|www)-authenticate:(.*)$/gim)].flatMap(
    ([, value = '']) => value.replace(/"(\\.|[^"\\])*"/g, '""').split(','),
  );
  const schemes = challenges.map((each) => /^\s*([\w-]{1,30})(\s+[^=\s]|\s*$)/.exec(each)?.[1]);
  return [...new Set(schemes)].filter((scheme) => scheme !== undefined);
}

/** 401 is how a registry answers a client that has yet to log in. */
function isServed(status: number | null): boolean {
  return status !== null && ((status >= 200 && status < 400) || status === 401);
}

function wantsLogin({ status }: AttemptResult): boolean {
  return status === 401 || status === 407;
}

function answerOf({ status, problem }: AttemptResult): string {
  return status === null ? (problem ?? 'no answer') : `HTTP ${status}`;
}
