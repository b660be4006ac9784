import type { Desired } from '../../plan/desired.js';
import { apiServerProblem } from '../../proxy/coverage.js';
import type { DesiredProxy } from '../../proxy/types.js';
import { type Problem, WproxyError } from '../../support/errors.js';
import type { HostReader, ProxyProbe, ProxyProbeResult } from '../../windows/types.js';
import { type Assessed, willRestart } from '../fleet/assess.js';
import { inParallel } from '../fleet/in-parallel.js';
import type { ReadOnlyRun } from '../run.js';
import type { Tally } from '../tally.js';

const PROBE_REMEDIES: Record<Exclude<ProxyProbeResult['outcome'], 'ok'>, string> = {
  unreachable: "Check the proxy's address and port, and the firewalls between the node and it.",
  'credentials-refused': 'Correct the user and password in the proxy URL.',
  'check-failed': 'Allow that URL on the proxy, or take it out of the URLs to check.',
};

/**
 * Stops the run, before any write, if the desired settings would cut a node off. Returns the hosts
 * that may go on: one that could not be asked is left out.
 */
export async function preflight<Host extends Assessed>(
  run: ReadOnlyRun,
  hosts: readonly Host[],
  desired: Desired,
  tally: Tally,
): Promise<Host[]> {
  const [problem] = apiServerProblems(run, hosts, desired);
  if (problem) throw new WproxyError(problem.code, problem.message, problem.hint);

  const restarting = hosts.filter(willRestart).map(({ host }) => host);
  if (restarting.length === 0 || probesFor(desired.proxy).length === 0) return [...hosts];
  const attempts = await inParallel(run, 'Testing the proxy', restarting, ({ windows }) =>
    probeProxy(windows, desired.proxy),
  );
  const failed = new Set<string>();
  let refusal: WproxyError | undefined;
  for (const { host, ...attempt } of attempts) {
    const error = 'error' in attempt ? attempt.error : attempt.value;
    if (error === null) continue;
    tally.fail(host, 'preflight', error);
    failed.add(host.name);
    if ('value' in attempt && attempt.value) {
      const { code, hint } = attempt.value;
      refusal ??= new WproxyError(
        code,
        `${host.name} cannot use the proxy, so no host was changed`,
        hint,
      );
    }
  }
  if (refusal) throw refusal;
  return hosts.filter(({ host }) => !failed.has(host.name));
}

export function apiServerProblems(
  { inventory, cluster }: Pick<ReadOnlyRun, 'inventory' | 'cluster'>,
  hosts: readonly Assessed[],
  desired: Desired,
): Problem[] {
  if (inventory.proxy.allowProxiedApiServer) return [];
  const servers = hosts
    .filter(willRestart)
    .flatMap(({ facts }) => facts.kubeletServer ?? cluster?.server ?? []);
  return [...new Set(servers)].flatMap(
    (server) => apiServerProblem(server, desired.proxy.variables) ?? [],
  );
}

/** Tries the desired proxies from the host itself. Null when they work. */
export async function probeProxy(
  windows: HostReader,
  proxy: DesiredProxy,
): Promise<WproxyError | null> {
  for (const { outcome, detail } of await windows.probeProxies(probesFor(proxy))) {
    if (outcome !== 'ok') {
      return new WproxyError(`proxy-${outcome}`, detail, PROBE_REMEDIES[outcome]);
    }
  }
  return null;
}

/** Each distinct proxy, with the URLs that clients would send to it. */
export function probesFor({ variables, checkUrls }: DesiredProxy): ProxyProbe[] {
  const { HTTP_PROXY, HTTPS_PROXY } = variables;
  const proxyFor = (url: string): string | null =>
    /^https:/i.test(url) ? HTTPS_PROXY : HTTP_PROXY;
  return [...new Set([HTTP_PROXY, HTTPS_PROXY])]
    .filter((proxyUrl) => proxyUrl !== null)
    .map((proxyUrl) => ({
      proxyUrl,
      checkUrls: checkUrls.filter((url) => proxyFor(url) === proxyUrl),
    }));
}
