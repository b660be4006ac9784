import type { AntreaPolicy, Inventory } from '../../inventory/types.js';
import type { ClusterNode } from '../../kubernetes/types.js';
import type { Desired } from '../../plan/desired.js';
import { planHost, planWarnings } from '../../plan/plan.js';
import { missingAntreaScript, planShutdownScript } from '../../plan/settings/shutdown-script.js';
import { desiredTarget } from '../../plan/target.js';
import type { ServiceVerdict } from '../../plan/types.js';
import type { Check } from '../../report/types.js';
import { sameBootGate } from '../../rollout/gates/node.js';
import { exclusion, leftAlone } from '../../fleet/node-annotations.js';
import { serviceProblem } from '../../plan/service-problem.js';
import type { NodeMatcher } from '../../fleet/match.js';
import { observeRequest } from '../../plan/observe-request.js';
import { enforce } from '../../support/verdicts.js';
import type { Member } from '../../rollout/context.js';
import type { Destinations } from '../../rollout/preflight/destinations.js';
import { toProblem } from '../../support/errors.js';
import type { AntreaFacts, HostFacts, HostReader } from '../../windows/types.js';
import { fail, pass, warn } from './checks.js';
import { checkProxies } from './proxy.js';

type Host = Member<HostReader>;

export interface Examined {
  readonly host: Host;
  readonly checks: readonly Check[];
  readonly facts?: HostFacts;
  readonly node?: ClusterNode;
}

export interface Standard {
  readonly inventory: Inventory;
  readonly desired: Desired | undefined;
  readonly matcher: NodeMatcher | undefined;
  readonly destinations: Destinations;
}

/** The check that an error code belongs to. The first match wins. */
const CHECK_BY_CODE: readonly (readonly [RegExp, string])[] = [
  [/^ssh-host-key-/, 'host key'],
  [/^ssh-(auth-failed|key-unusable)$/, 'login'],
  [/^not-administrator$/, 'administrator'],
  [/^(powershell-|constrained-language$|host-(no|bad)-reply$)/, 'PowerShell'],
  [/^(ledger-|newer-format$)/, 'ledger'],
];

/** Checks a host that has accepted the login. */
export async function examine(host: Host, standard: Standard): Promise<Examined> {
  const { inventory, desired, matcher } = standard;
  const connected = [
    pass('SSH', `${host.address} answers on port ${host.port}`),
    pass('host key', 'known'),
    pass('login', `accepted as ${host.user}`),
  ];
  let facts: HostFacts;
  try {
    facts = await host.windows.observe(observeRequest(inventory));
  } catch (error) {
    const { checks } = unexamined(host, error, matcher);
    const failed = new Set(checks.map(({ name }) => name));
    return { host, checks: [...connected.filter(({ name }) => !failed.has(name)), ...checks] };
  }
  const match = matcher && checkMatch(matcher, host, facts, inventory);
  const checks = [
    ...connected,
    pass('administrator', `${host.user} is an administrator`),
    pass('PowerShell', `version ${facts.powerShellVersion}`),
    ...(match ? [match.check] : []),
    ...(await checkProxies(host.windows, facts, standard)),
    ...(desired ? checkServices(facts, desired, inventory) : []),
    checkAntrea(inventory.antrea, facts.antrea),
  ];
  return { host, checks, facts, node: match?.node };
}

/** An excluded node may well be switched off, and that is no failure. */
export function unexamined(host: Host, error: unknown, matcher?: NodeMatcher): Examined {
  const problem = toProblem(error);
  const name = CHECK_BY_CODE.find(([codes]) => codes.test(problem.code))?.[1] ?? 'SSH';
  const node = matcher?.guess(host);
  return { host, checks: [(node && exclusion(node) ? warn : fail)(name, problem)] };
}

function checkMatch(
  matcher: NodeMatcher,
  host: Host,
  facts: HostFacts,
  inventory: Inventory,
): { check: Check; node?: ClusterNode } {
  try {
    const node = matcher.match(host, facts.computerName);
    enforce(sameBootGate(node, facts));
    const reason = leftAlone(node, inventory.cluster);
    return { node, check: reason ? warn('match', reason) : pass('match', `Node ${node.name}`) };
  } catch (error) {
    return { check: fail('match', toProblem(error)) };
  }
}

/** A stale service is not reported: that is drift, which a sync fixes. */
function checkServices(facts: HostFacts, desired: Desired, inventory: Inventory): Check[] {
  const plan = planHost(desiredTarget(desired, facts), facts, inventory.rollout);
  const { services, changes } = plan;
  const failing = (name: string, ...states: ServiceVerdict['state'][]): Check[] =>
    services
      .filter(({ state }) => states.includes(state))
      .flatMap((service) => serviceProblem([service]) ?? [])
      .map((problem) => fail(name, problem));
  const unprovable = failing('services', 'not-running', 'unreadable');
  const overridden = failing('overrides', 'overridden');
  const names = services.map(({ name }) => name).join(', ');
  const proof =
    inventory.verification === 'boot'
      ? 'under the weaker proof of verification: boot'
      : 'with readable environments';
  const readable = names
    ? pass('services', `${names} running, ${proof}`)
    : warn('services', {
        message: 'no well-known node service was found, so no process is verified',
        hint: 'List the services to check under services in the inventory.',
      });
  const aligning = changes.some(({ kind }) => kind === 'service-override');
  const clear = aligning
    ? 'the next sync aligns them'
    : "no service overrides the machine's variables";
  return [
    ...(unprovable.length > 0 ? unprovable : [readable]),
    ...(overridden.length > 0 ? overridden : [pass('overrides', clear)]),
    ...planWarnings(plan, facts).map((message) => warn('settings', { message })),
  ];
}

function checkAntrea(policy: AntreaPolicy, facts: AntreaFacts | null): Check {
  const missing = missingAntreaScript(policy, facts);
  if (missing) return fail('Antrea', missing);
  if (facts === null) return pass('Antrea', 'not managed');
  const change = planShutdownScript(policy, facts);
  if (change) return pass('Antrea', `the next sync will ${change.action} the shutdown script`);
  if (facts.foreignScript !== null) return pass('Antrea', `${facts.foreignScript} cleans up`);
  if (policy.cleanup === 'absent') return pass('Antrea', 'no shutdown script, as wanted');
  if (!facts.scriptExists) return pass('Antrea', `not in use: there is no ${policy.script}`);
  if (policy.cleanup === 'auto' && !facts.installed) {
    return pass('Antrea', 'not in use: the host has no service or driver of Antrea');
  }
  if (!facts.lastRun?.error) return pass('Antrea', 'the shutdown script is registered');
  return warn('Antrea', {
    message: `the cleanup failed at its last shutdown: ${facts.lastRun.error}`,
    hint: 'Check antrea.script and antrea.arguments.',
  });
}
