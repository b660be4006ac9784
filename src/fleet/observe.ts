import type { ClusterNode } from '../kubernetes/types.js';
import { observeRequest } from '../plan/observe-request.js';
import { WproxyError } from '../support/errors.js';
import type { HostReader } from '../windows/types.js';
import { exclusion } from './node-annotations.js';
import type { Member, ReadOnlyRun } from '../rollout/context.js';
import type { ResultBuilder } from '../rollout/result-builder.js';
import type { Observed } from './assess.js';
import { inParallel } from './in-parallel.js';
import { NodeMatcher } from './match.js';

export interface ObservedFleet<Windows extends HostReader> {
  /** The hosts that answered and were matched. The others are only in the result. */
  readonly hosts: readonly Observed<Windows>[];
  /** Every Windows Node, in the inventory or not. */
  readonly nodes: readonly ClusterNode[];
}

export async function observeFleet<Windows extends HostReader>(
  run: ReadOnlyRun<Windows>,
  results: ResultBuilder,
): Promise<ObservedFleet<Windows>> {
  const request = observeRequest(run.inventory);
  const nodes = (await run.cluster?.windowsNodes()) ?? [];
  const attempts = await inParallel(run, 'Observing hosts', run.hosts, ({ windows }) =>
    windows.observe(request),
  );

  const matcher = new NodeMatcher(nodes);
  const hosts = attempts.flatMap(({ host, ...attempt }) => {
    if ('error' in attempt) {
      recordUnobserved(results, host, matcher.guess(host), attempt.error);
      return [];
    }
    const facts = attempt.value;
    try {
      return { host, facts, node: run.cluster && matcher.match(host, facts.computerName) };
    } catch (error) {
      results.fail(host, 'match', error);
      return [];
    }
  });
  refuseTwins(hosts, 'machine', ({ facts }) => facts.machine);
  refuseTwins(hosts, 'Node', ({ node }) => node?.name);
  return { hosts, nodes };
}

/** An excluded node may well be switched off, and that is no failure. */
function recordUnobserved(
  results: ResultBuilder,
  host: Member<HostReader>,
  node: ClusterNode | null,
  error: unknown,
): void {
  const deferred = node && exclusion(node);
  results.observed(host, deferred ? { status: 'deferred', deferred } : {});
  if (!deferred) results.fail(host, 'observe', error);
}

function refuseTwins(
  hosts: readonly Observed[],
  what: string,
  identify: (host: Observed) => string | undefined,
): void {
  const seen = new Map<string, string>();
  for (const observed of hosts) {
    const identity = identify(observed);
    if (identity === undefined) continue;
    const twin = seen.get(identity);
    if (twin !== undefined) {
      throw new WproxyError(
        'duplicate-host',
        `The hosts ${twin} and ${observed.host.name} are the same ${what}`,
        'Remove one of them from the inventory, or correct its address.',
      );
    }
    seen.set(identity, observed.host.name);
  }
}
