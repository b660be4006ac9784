import { type Desired, showDesired } from '../plan/desired.js';
import { desiredTarget } from '../plan/target.js';
import { forecast } from './checks/forecast.js';
import { apiServerProblems } from './checks/preflight.js';
import { asFound, assess } from './fleet/assess.js';
import { observeFleet } from './fleet/observe.js';
import type { FleetResult } from './results.js';
import type { ReadOnlyRun } from './run.js';
import { describeHalt, haltsIn, haltsOf } from './state/halts.js';
import { describeTurn, openTurns } from './state/turn-record.js';
import { Tally } from './tally.js';

/** `diff` and `verify`. Only `diff` also says what a sync would run into. */
export function inspect(
  command: 'diff' | 'verify',
  run: ReadOnlyRun,
  desired: Desired,
): Promise<FleetResult> {
  const tally = new Tally(command, showDesired(desired), run.hosts);
  return tally.conclude(async () => {
    const fleet = await observeFleet(run, tally);
    const hosts = fleet.hosts.map((host) =>
      assess(host, desiredTarget(desired, host.facts), run.inventory),
    );
    for (const host of hosts) tally.observed(host.host, asFound(host));
    if (command === 'verify') return;

    await forecast(run, hosts, desired, tally);
    const { notes } = await run.lock.read();
    tally.warn(
      ...apiServerProblems(run, hosts, desired).map(
        ({ message, hint }) => `A sync would be refused. ${message}. ${hint}`,
      ),
      ...openTurns(fleet.nodes, notes).map(describeTurn),
      ...haltsOf(desired, haltsIn(notes)).map(describeHalt),
    );
  });
}
