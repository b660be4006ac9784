import assert from 'node:assert/strict';
import type { Fleet, FleetLogEntry } from '../fleet/types.js';
import { editInventory } from '../support/cli.js';
import { floor, namesOf, wproxy, type BenchFleet } from './commands.js';

const SETTLE_MS = 3000;

export interface TurnTimes {
  /** From the Node turning Ready to wproxy saying so. */
  readonly noticeMs: number;
  /** The whole turn, less the drain, the time from shutdown to Ready, and the settle time. */
  readonly addedMs: number;
  readonly floorMs: number;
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
  const whole = said('restarted and verified') - said(`${host}: observing`);
  const drain = said('writing the settings') - logged('cordon');
  const restart = logged('ready') - logged('shutdown');
  return {
    noticeMs: said('its Node is Ready') - logged('ready'),
    addedMs: whole - drain - restart - SETTLE_MS,
  };
}

function timeOf(what: string, entry: { at: number } | undefined): number {
  assert.ok(entry, `The turn shows no "${what}"`);
  return entry.at;
}
