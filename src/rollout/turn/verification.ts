import type { HostPlan } from '../../plan/plan.js';
import { holdsStaleValues } from '../../plan/services.js';
import { WproxyError } from '../../support/errors.js';
import { serviceProblem } from '../../plan/service-problem.js';
import type { TurnRecord } from '../state/turn-record.js';

/** The node did not come out of its restart as it should have. */
export class Unhealthy extends WproxyError {
  constructor(
    code: string,
    message: string,
    hint: string,
    /** True where waiting may help, as for a service that has yet to start. */
    readonly mayPass = false,
  ) {
    super(code, message, hint);
  }
}

/** Verifying is planning again and finding nothing left to do. */
export function unmetBy(
  { changes, services }: HostPlan,
  { goal, stoppedServices }: Pick<TurnRecord, 'goal' | 'stoppedServices'>,
): Unhealthy | null {
  if (changes.length > 0) {
    const names = new Set(changes.map(({ name }) => name));
    return new Unhealthy(
      'values-reverted',
      `The host no longer has what wproxy wrote: ${[...names].join(', ')}`,
      'Look for a Group Policy or start-up script that resets it.',
    );
  }
  // After a boot, only a launcher makes a service differ. It did so before the turn as well.
  const stale = goal === 'sync' ? services.filter(holdsStaleValues) : [];
  const unproven = services.filter(
    ({ name, state }) =>
      state === 'unreadable' || (state === 'not-running' && !stoppedServices.includes(name)),
  );
  const problem = serviceProblem([...stale, ...unproven]);
  return problem && new Unhealthy(problem.code, problem.message, problem.hint, stale.length === 0);
}
