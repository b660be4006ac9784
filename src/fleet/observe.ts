import type { ClusterNode } from '../kubernetes/types.js';
import { observeRequest } from '../plan/observe-request.js';
import { type HostOutcome, stoppedBy } from '../results/outcomes.js';
import type { Member, ReadOnlyRun } from '../rollout/context.js';
import { WproxyError } from '../support/errors.js';
import { getOrCreate } from '../support/maps.js';
import type { HostFacts, HostReader } from '../windows/types.js';
import type { Observed } from './assess.js';
import { inParallel } from './in-parallel.js';
import { NodeMatcher } from './match.js';
import { exclusion } from './node-annotations.js';

/** A host of the inventory. Without `facts` it was not observed, and its Node is only a guess. */
export interface Placed<Windows extends HostReader = HostReader> {
  readonly host: Member<Windows>;
  readonly node: ClusterNode | null;
  readonly facts?: HostFacts;
}

export interface ObservedFleet<Windows extends HostReader = HostReader> {
  /** The hosts that answered and were matched. */
  readonly hosts: readonly Observed<Windows>[];
  /** The selected hosts that did not, by name. */
  readonly failures: ReadonlyMap<string, HostOutcome>;
  /** Every host of the inventory, selected or not. */
  readonly places: readonly Placed<Windows>[];
  /** Every Windows Node, in the inventory or not. */
  readonly nodes: readonly ClusterNode[];
}

export async function observeFleet<Windows extends HostReader>(
  run: ReadOnlyRun<Windows>,
): Promise<ObservedFleet<Windows>> {
  const request = observeRequest(run.inventory);
  const nodes = (await run.cluster?.windowsNodes()) ?? [];
  const attempts = await inParallel(run, 'Observing hosts', run.hosts, ({ windows }) =>
    windows.observe(request),
  );

  const matcher = new NodeMatcher(nodes);
  const failures = new Map<string, HostOutcome>();
  const answered = attempts.flatMap(({ host, ...attempt }) => {
    if ('value' in attempt) return { host, facts: attempt.value };
    // An excluded node may well be switched off, and that is no failure.
    const node = matcher.guess(host);
    const deferred = node && exclusion(node);
    failures.set(
      host.name,
      deferred ? { status: 'deferred', deferred } : stoppedBy('observe', attempt.error),
    );
    return [];
  });
  const withoutTwins = <Host extends { host: Member<Windows> }>(
    hosts: readonly Host[],
    what: string,
    identify: (host: Host) => string,
  ): Host[] => {
    const twins = new Map<string, Member<Windows>[]>();
    for (const each of hosts) getOrCreate(twins, identify(each), () => []).push(each.host);
    for (const group of [...twins.values()].filter(({ length }) => length > 1)) {
      for (const { name } of group) failures.set(name, stoppedBy('match', twinsError(group, what)));
    }
    return hosts.filter(({ host }) => !failures.has(host.name));
  };
  const matched = withoutTwins(answered, 'machine', ({ facts }) => facts.machine).flatMap(
    (each) => {
      try {
        return { ...each, node: run.cluster && matcher.match(each.host, each.facts.computerName) };
      } catch (error) {
        failures.set(each.host.name, stoppedBy('match', error));
        return [];
      }
    },
  );
  const hosts = withoutTwins(matched, 'Node', ({ node, facts }) => node?.name ?? facts.machine);

  const observed = new Map(hosts.map((each) => [each.host, each]));
  const places = run.allHosts.map(
    (host) => observed.get(host) ?? { host, node: matcher.guess(host) },
  );
  return { hosts, failures, places, nodes };
}

function twinsError(hosts: readonly Member<HostReader>[], what: string): WproxyError {
  const areNodes = new Set(hosts.map(({ node }) => node).filter(Boolean)).size === hosts.length;
  return new WproxyError(
    'duplicate-host',
    `The hosts ${hosts.map(({ name }) => name).join(' and ')} are the same ${what}`,
    areNodes
      ? 'If a Node is left from a machine that is gone, delete that Node. Otherwise correct the addresses.'
      : 'Remove one of them from the inventory, or correct its address.',
  );
}
