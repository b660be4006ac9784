/** Whether a host holds a revision though its ledger does not say so, as when the ledger was lost. */
import type { Observed } from '../../fleet/assess.js';
import { holds } from '../../fleet/holdings.js';
import { revisionIn } from '../../plan/ledger.js';
import { planHost } from '../../plan/plan.js';
import { type Revision, sameRevision } from '../../plan/revision.js';
import { storedIn } from '../../plan/settings/variables.js';
import { desiredTarget } from '../../plan/target.js';
import { isProxyVariable, sameValue } from '../../plan/values.js';
import { PROXY_VARIABLES } from '../../proxy/types.js';
import type { ReadOnlyRun, Wanted } from '../../rollout/context.js';
import type { Fleet } from '../../rollout/plan.js';
import { markOf } from '../../state/marks.js';
import type { HostFacts, HostValues } from '../../windows/types.js';

/** The host's mark decides, unless its values show that the mark is out of date. */
export function holdsUnrecorded(
  { inventory }: ReadOnlyRun,
  { hosts, state }: Fleet,
  revision: Revision,
  wanted: Wanted | null,
): (host: Observed) => boolean {
  const replaced = hosts.flatMap(({ facts: { ledger } }) =>
    ledger && sameRevision(revisionIn(ledger.rollout), revision)
      ? [ledger.rollout.previous.variables.filter(({ name }) => isProxyVariable(name))]
      : [],
  );
  const keptTheProxy = replaced.length > 0 && replaced.every(({ length }) => length === 0);

  return (host) => {
    const { facts } = host;
    // It had the revision's CA or variable from someone else, so wproxy wrote nothing there.
    if (keptTheProxy && facts.ledger && !markOf(host, state)?.changedAt) return false;
    const desired = wanted && sameRevision(wanted.revision, revision) ? wanted.desired : null;
    const plan = desired && planHost(desiredTarget(desired, facts), facts, inventory.rollout);
    if (plan?.changes.length === 0) return true;
    const isReimaged = plan && PROXY_VARIABLES.every((name) => !storedIn(facts, name));
    const isBack = replaced.some((values) => values.length > 0 && hasAll(facts, values));
    return holds(host, state, revision) && !isReimaged && !isBack;
  };
}

function hasAll(facts: HostFacts, variables: HostValues['variables']): boolean {
  return variables.every(({ name, stored }) =>
    sameValue(name, storedIn(facts, name)?.value ?? null, stored?.value ?? null),
  );
}
