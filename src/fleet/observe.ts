import { isIPv4 } from 'node:net';
import { internalAddresses } from '../kubernetes/nodes.js';
import type { ClusterNode } from '../kubernetes/types.js';
import { observeRequest } from '../plan/observe-request.js';
import { type HostOutcome, stoppedBy } from '../results/outcomes.js';
import type { Member, ReadOnlyRun } from '../rollout/context.js';
import { WproxyError } from '../support/errors.js';
import { getOrCreate } from '../support/maps.js';
import type { HostFacts, HostReader } from '../windows/types.js';
import type { Observed } from './assess.js';
import { type Attempt, inParallel } from './in-parallel.js';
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

export type Answers<Windows extends HostReader = HostReader> = Attempt<
  Member<Windows>,
  HostFacts
>[];

/** Needs nothing of the cluster. */
export function askHosts<Windows extends HostReader>(
  run: Parameters<typeof inParallel>[0] & Pick<ReadOnlyRun, 'inventory'>,
  hosts: readonly Member<Windows>[],
): Promise<Answers<Windows>> {
  const request = observeRequest(run.inventory);
  return inParallel(run, 'Observing hosts', hosts, ({ windows }) => windows.observe(request));
}

/** `asked` is given if the hosts were dialled before the Nodes were known. */
export async function observeFleet<Windows extends HostReader>(
  run: ReadOnlyRun<Windows>,
  asked?: Promise<Answers<Windows>>,
): Promise<ObservedFleet<Windows>> {
  const nodes = (await run.cluster?.windowsNodes()) ?? [];
  const matcher = new NodeMatcher(nodes);
  const failures = clashesAmong(run, nodes);
  const distinct = run.hosts.filter(({ name }) => !failures.has(name));
  const answers = await (asked ?? askHosts(run, distinct));
  const attempts = answers.filter(({ host }) => !failures.has(host.name));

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
  const owned = answered.flatMap(({ facts }) => facts.ledger?.owned.variables ?? []);
  const names = owned.filter(({ secret }) => secret).map(({ name }) => name);
  if (names.length > 0) run.report({ type: 'secrets-found', names });
  const hosts = answered.flatMap((each) => {
    try {
      return { ...each, node: run.cluster && matcher.match(each.host, each.facts.computerName) };
    } catch (error) {
      failures.set(each.host.name, stoppedBy('match', error));
      return [];
    }
  });
  refuseTwins(hosts, 'machine', ({ facts }) => facts.machine);
  refuseTwins(hosts, 'Node', ({ node, facts }) => node?.name ?? facts.machine);

  const observed = new Map(hosts.map((each) => [each.host, each]));
  // A host that has lost its Node still has its ledger. If none has a Node, this is another cluster.
  const factsOf = new Map(hosts.length > 0 ? answered.map(({ host, facts }) => [host, facts]) : []);
  const places = run.allHosts.map((host) => {
    const node = matcher.guess(host);
    return observed.get(host) ?? { host, node, ...(!node && { facts: factsOf.get(host) }) };
  });
  return { hosts, failures, places, nodes };
}

/** A selector also finds a Node whose machine is gone, and whose address a new machine has taken over. */
function clashesAmong(
  { hosts, allHosts }: ReadOnlyRun,
  nodes: readonly ClusterNode[],
): Map<string, HostOutcome> {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  // One address behind two jump hosts is two machines, and their Nodes then have other addresses.
  const keyOf = ({ address, port, node, name }: Member<HostReader>): string => {
    const claimed = byName.get(node ?? '');
    return claimed ? `${address} ${port} ${internalAddresses(claimed).find(isIPv4) ?? ''}` : name;
  };
  const claims = new Map<string, string[]>();
  for (const host of allHosts) getOrCreate(claims, keyOf(host), () => []).push(host.node ?? '');
  return new Map(
    hosts.flatMap((host) => {
      const { name, address } = host;
      const clashing = claims.get(keyOf(host)) ?? [];
      if (clashing.length < 2) return [];
      const error = new WproxyError(
        'duplicate-host',
        `The Nodes ${clashing.join(' and ')} both have the address ${address}`,
        'Delete the Node whose machine is gone. Until then, wproxy could drain the wrong one.',
      );
      return [[name, stoppedBy('match', error)]];
    }),
  );
}

function refuseTwins(
  hosts: readonly Observed[],
  what: string,
  identify: (host: Observed) => string,
): void {
  const seen = new Map<string, string>();
  for (const observed of hosts) {
    const twin = seen.get(identify(observed));
    if (twin !== undefined) {
      throw new WproxyError(
        'duplicate-host',
        `The hosts ${twin} and ${observed.host.name} are the same ${what}`,
        'Remove one of them from the inventory, or correct its address.',
      );
    }
    seen.set(identify(observed), observed.host.name);
  }
}
