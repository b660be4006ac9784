import assert from 'node:assert/strict';
import type { Fleet, FleetLogEntry } from '../../test/harness/fleet/types.js';
import { editInventory } from '../../test/harness/support/cli.js';
import { floor, namesOf, wproxy, type BenchFleet } from './commands.js';

const SETTLE_MS = 3000;

export interface TurnTimes {
  /** From the Node turning Ready to wproxy saying so. */
  readonly noticeMs: number;
  /** The whole turn, less the drain, the time from the countdown to Ready, and the settle time. */
  readonly addedMs: number;
  readonly floorMs: number;
  /** What `addedMs` is made of. */
  readonly parts: Readonly<Record<string, number>>;
}

/** Syncs a drifted lab one host at a time, and takes that host's floor before each turn. */
export async function takeTurns(fleet: Fleet & BenchFleet): Promise<TurnTimes[]> {
  await editInventory(fleet, { 'rollout.settle': `${SETTLE_MS / 1000}s` });
  const turns = [];
  for (const host of fleet.hosts) {
    const alone = { dir: fleet.dir, hosts: [host] };
    // The first PowerShell after a boot is slow.
    await floor(alone);
    const { ms: floorMs } = await floor(alone);
    turns.push({ floorMs, ...(await takeTurn(fleet, host)) });
  }
  return turns;
}

async function takeTurn(fleet: Fleet, host: string) {
  // Shutdown scripts are part of the restart, but the lab logs a shutdown only after them.
  await fleet.host(host).misbehave({ skipsShutdownScripts: true });
  const { result, progress } = await wproxy(['sync', '--limit', host], fleet);
  await fleet.host(host).misbehave({});
  assert.deepEqual(
    namesOf(result, ({ status, restarted }) => status === 'changed' && restarted),
    [host],
  );

  const log = await fleet.log();
  const logged = (event: FleetLogEntry['event']) =>
    timeOf(
      event,
      log.find((entry) => entry.host === host && entry.event === event),
    );
  const said = (text: string) =>
    timeOf(
      text,
      progress.find(({ line }) => line.includes(text)),
    );
  const parts = {
    'Observing afresh, gates and cordon': logged('cordon') - said(`${host}: observing`),
    'Writing the ledger and the values': said(`${host}: restarting`) - said('writing the settings'),
    'Asking for the restart': said('waiting for it to return') - said(`${host}: restarting`),
    'Noticing, the check after settling, uncordon':
      said('restarted and verified') - logged('ready') - SETTLE_MS,
  };
  return {
    noticeMs: said('its Node is Ready') - logged('ready'),
    addedMs: Object.values(parts).reduce((sum, ms) => sum + ms),
    parts,
  };
}

function timeOf(what: string, entry: { at: number } | undefined): number {
  assert.ok(entry, `The turn shows no "${what}"`);
  return entry.at;
}
