import { type Assessed, willRestart } from '../../fleet/assess.js';
import { apiServerProblem } from '../../proxy/coverage.js';
import type { Problem } from '../../support/errors.js';
import type { ReadOnlyRun } from '../context.js';
import { proxyVariablesOf } from './variables.js';

export function apiServerProblems(
  { inventory, cluster }: ReadOnlyRun,
  hosts: readonly Assessed[],
): Problem[] {
  if (inventory.proxy.allowProxiedApiServer) return [];
  const routes = new Map(
    hosts.filter(willRestart).map((host) => {
      const route = [host.facts.kubeletServer ?? cluster?.server, proxyVariablesOf(host)] as const;
      return [JSON.stringify(route), route];
    }),
  );
  return [...routes.values()].flatMap(
    ([server, variables]) =>
      (server !== undefined && variables ? apiServerProblem(server, variables) : null) ?? [],
  );
}
