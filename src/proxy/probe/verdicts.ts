import { WproxyError } from '../../support/errors.js';
import type { Attempt, AttemptResult } from '../../windows/types.js';
import {
  authorityOf,
  fetchAttempt,
  greetingAttempt,
  loginAttempt,
  plainAttempt,
} from './attempts.js';
import type { Trust } from './trust.js';

/** What a host found out about one proxy or one URL. */
export type Outcome =
  /** `detour` is set if the answer may as well be a proxy's block page. */
  | { readonly state: 'works'; readonly detour?: string }
  | { readonly state: 'fails'; readonly problem: WproxyError; readonly lacksPublicRoot?: boolean }
  | { readonly state: 'unknown'; readonly reason: string; readonly isMalformed?: true };

export interface Fetch {
  readonly url: string;
  /** How messages name it. */
  readonly shown: string;
  readonly proxied: boolean;
}

export interface Evidence {
  readonly resultOf: (attempt: Attempt) => AttemptResult;
  readonly trust: Trust;
}

const WORKS: Outcome = { state: 'works' };

/** Whether an https:// proxy is who it says, and so may be given the password. */
export function judgeGreeting(proxy: URL, { resultOf, trust }: Evidence): Outcome {
  const attempt = greetingAttempt(proxy);
  const result = resultOf(attempt);
  const what = `The proxy ${authorityOf(proxy)}`;
  if (result.needsTls13) return needsTls13(what);
  if (result.stage !== 'connect') {
    return untrusted(what, attempt.host, result.chains[0], trust) ?? WORKS;
  }
  // 400 is how servers that do speak TLS answer plain HTTP.
  const { status } = resultOf(plainAttempt(proxy));
  if (status === null || status === 400) return fails(unreachable(proxy, result));
  return fails(
    new WproxyError(
      'proxy-unreachable',
      `${authorityOf(proxy)} speaks plain HTTP, but its URL starts with https://`,
      "Start the proxy's URL with http://, also in HTTPS_PROXY. The scheme says how to talk to the proxy, not what it carries.",
    ),
  );
}

/**
 * Whether a proxy answers and takes the login. The fetches count too, since many proxies refuse a
 * tunnel to themselves before they look at the login.
 */
export function judgeProxy(proxy: URL, fetches: readonly Fetch[], evidence: Evidence): Outcome {
  const login = evidence.resultOf(loginAttempt(proxy));
  const results = fetches.map(({ url }) => evidence.resultOf(fetchAttempt(new URL(url), proxy)));
  const outcomes = fetches.map((fetch) => judgeFetch(fetch, proxy, evidence));
  const letThrough =
    login.status === 200 ||
    results.some(({ stage }) => stage === 'origin') ||
    outcomes.some(({ state }) => state === 'works');
  if (letThrough) return WORKS;
  if (wantsLogin(login)) return fails(refusedLogin(proxy, login));
  const refusal = outcomes.find((each) => problemOf(each)?.code === 'proxy-credentials-refused');
  const isSilent = [login, ...results].every(({ status }) => status === null);
  return refusal ?? (isSilent ? noAnswer(proxy, login, evidence.trust) : WORKS);
}

export function judgeFetch(fetch: Fetch, proxy: URL | null, evidence: Evidence): Outcome {
  const { resultOf, trust } = evidence;
  const url = new URL(fetch.url);
  const attempt = fetchAttempt(url, proxy);
  const result = resultOf(attempt);
  const what = `${fetch.shown} ${routeOf(proxy)}`;
  if (result.needsTls13) return needsTls13(what);
  if (proxy && result.stage === 'connect') return noAnswer(proxy, result, trust);
  const reachedServer = result.stage === (attempt.tunnel ? 'origin' : 'proxy');

  const chain = result.chains[attempt.tunnel && attempt.tls ? 1 : 0];
  if (url.protocol === 'https:' && reachedServer && (chain || result.status !== null)) {
    const distrust = untrusted(what, attempt.tunnel?.host ?? attempt.host, chain, trust);
    if (distrust) return distrust;
  }
  if (proxy && wantsLogin(result)) {
    // Some proxies answer a wrong password with 401, as a registry does for a missing login.
    const maybeProxy = !attempt.tunnel && wantsLogin(resultOf(loginAttempt(proxy)));
    if (result.status === 407 || !reachedServer || maybeProxy) {
      return fails(refusedLogin(proxy, result));
    }
  }
  if (reachedServer && isServed(result.status)) {
    return { state: 'works', detour: detourOf(url, result) };
  }
  const hint = fetchRemedy(proxy, result.status);
  return fails(new WproxyError('proxy-check-failed', `${what}: ${answerOf(result)}`, hint));
}

export function problemOf(outcome: Outcome): WproxyError | null {
  return outcome.state === 'fails' ? outcome.problem : null;
}

export function routeOf(proxy: URL | null): string {
  return proxy ? `through ${authorityOf(proxy)}` : 'without a proxy';
}

/** Only the host is named, since the rest of a login page's address may hold a token. */
function detourOf(url: URL, { status, head }: AttemptResult): string | undefined {
  if (status === 200 && url.pathname === '/v2/' && /^content-type:\s*text\/html/im.test(head)) {
    return 'a web page';
  }
  if (status === null || status < 300 || status >= 400) return undefined;
  const host = URL.parse(/^location:(.*)$/im.exec(head)?.[1] ?? '', url.href)?.hostname;
  return !host || `.${host}`.endsWith(`.${url.hostname}`) ? undefined : `a redirect to ${host}`;
}

function fetchRemedy(proxy: URL | null, status: number | null): string {
  if (status === 404) return "Name a URL that exists, such as a registry's /v2/.";
  return proxy
    ? 'Allow that URL on the proxy.'
    : 'If that server can only be reached through the proxy, set the proxy and keep the server out of NO_PROXY.';
}

function fails(problem: WproxyError): Outcome {
  return { state: 'fails', problem };
}

/** Go brings its own TLS, so the services are not held back by what Windows lacks. */
function needsTls13(what: string): Outcome {
  const reason = `${what} needs TLS 1.3, which wproxy can test only from Windows Server 2022 on`;
  return { state: 'unknown', reason };
}

function untrusted(
  what: string,
  name: string,
  chain: readonly string[] | undefined,
  trust: Trust,
): Outcome | null {
  const fault = trust.fault(name, chain ?? []);
  if (!fault) return null;
  const problem = new WproxyError('proxy-untrusted', `${what}: ${fault.message}`, fault.hint);
  return { state: 'fails', problem, lacksPublicRoot: fault.lacksPublicRoot };
}

/** After a handshake, the host itself hung up: this was not the certificate of the greeting. */
function noAnswer(proxy: URL, result: AttemptResult, trust: Trust): Outcome {
  const [chain] = result.chains;
  if (result.stage !== 'connect' || !chain) return fails(unreachable(proxy, result));
  const what = `The proxy ${authorityOf(proxy)}`;
  const reason = `${what} shows several certificates, and wproxy logs in only under the first`;
  return untrusted(what, loginAttempt(proxy).host, chain, trust) ?? { state: 'unknown', reason };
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
      ? 'Correct the user and password in the proxy URL, or in proxy.user and proxy.password.'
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
  return status === null ? (problem?.replace(/\.\s*$/, '') ?? 'no answer') : `HTTP ${status}`;
}
