/** `wproxy sync` on simulated fleets. */
import assert from 'node:assert/strict';
import { callFleet } from '../../../test/harness/fleet/client.js';
import type { ApiTraffic } from '../../../test/harness/sim/fleet.js';
import { editInventory } from '../../../test/harness/support/cli.js';
import { namesOf, wproxy } from '../commands.js';
import type { Fleets, SizedFleet } from '../fleets.js';
import { duration, type Row } from '../table.js';

const WEB_BUDGET = '/apis/policy/v1/namespaces/default/poddisruptionbudgets/web';
const TURNS_COUNTED = 3;

export async function inWaves(fleets: Fleets): Promise<Row[]> {
  async function rollOut(fleet: SizedFleet, maxUnavailable: string | number): Promise<number> {
    await editInventory(fleet, {
      'rollout.maxUnavailable': maxUnavailable,
      'rollout.settle': '2s',
      'rollout.lockDuration': undefined,
    });
    const { status } = await fleet.api('PATCH', WEB_BUDGET, { spec: { maxUnavailable: '25%' } });
    assert.equal(status, 200);
    return syncRestarting(fleet, fleet.hosts);
  }
  const [first, second] = await Promise.all([fleets.drifted(100), fleets.drifted(100)]);
  // Side by side, since one at a time is nearly all waiting.
  const [singlyMs, wavesMs] = await Promise.all([rollOut(first, 1), rollOut(second, '10%')]);
  const ratio = singlyMs / wavesMs;
  return [
    {
      work: 'A rollout of 100 simulated nodes at `maxUnavailable: 10%`, against one at a time',
      figure: `**${ratio.toFixed(2)}×** faster: ${duration(wavesMs)} against ${duration(singlyMs)}`,
      target: 'at least 7×',
      met: ratio >= 7,
    },
  ];
}

export async function bytesOfTurn(fleets: Fleets): Promise<Row[]> {
  const [small, large] = await Promise.all(
    [20, 2000].map(async (nodes) => bytesAtBothEnds(await fleets.drifted(nodes))),
  );
  return (['start', 'end'] as const).map((when) => {
    const ratio = large[when] / small[when];
    const [largeKb, smallKb] = [large, small].map((bytes) => Math.round(bytes[when] / 1000));
    return {
      work: `API bytes for one turn among 2,000 Nodes, against among 20, at a rollout's ${when}`,
      figure: `**${ratio.toFixed(2)}×**: ${largeKb} kB against ${smallKb} kB`,
      target: 'at most 2×',
      met: ratio <= 2,
    };
  });
}

/** The lock's note of progress grows with the hosts that are done, so the two ends differ. */
async function bytesAtBothEnds(fleet: SizedFleet) {
  const [first, last] = [
    fleet.hosts.slice(0, TURNS_COUNTED + 1),
    fleet.hosts.slice(-TURNS_COUNTED - 1),
  ];
  await editInventory(fleet, { 'rollout.lockDuration': undefined });
  await syncRestarting(fleet, first, ['--limit', first.join()]);
  const start = await bytesOfLatestTurns(fleet);
  await callFleet(fleet.dir, 'mirrorFirstHost', fleet.hosts.length - last.length);
  await syncRestarting(fleet, last);
  return { start, end: await bytesOfLatestTurns(fleet) };
}

/** From one cordon to the next, on average. */
async function bytesOfLatestTurns(fleet: SizedFleet): Promise<number> {
  const cordons = (await fleet.log())
    .filter(({ event }) => event === 'cordon')
    .slice(-TURNS_COUNTED - 1);
  const traffic = await callFleet<ApiTraffic[]>(fleet.dir, 'apiTraffic');
  const during = traffic.filter(({ at }) => at >= cordons[0].at && at < cordons[TURNS_COUNTED].at);
  return during.reduce((sum, { bytes }) => sum + bytes, 0) / TURNS_COUNTED;
}

async function syncRestarting(
  fleet: SizedFleet,
  hosts: readonly string[],
  flags: string[] = [],
): Promise<number> {
  const { ms, result } = await wproxy(['sync', ...flags], fleet);
  const restarted = namesOf(
    result,
    ({ status, restarts }) => status === 'changed' && restarts === 1,
  );
  assert.deepEqual(restarted, hosts, 'hosts restarted once and verified');
  return ms;
}
