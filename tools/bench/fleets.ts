import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { callFleet, upFleet } from '../../test/harness/fleet/client.js';
import type { Fleet, FleetKind } from '../../test/harness/fleet/types.js';
import { wproxy, type BenchFleet } from './commands.js';
import { takeTurns, type TurnTimes } from './turns.js';

const LAB_NODES = 6;

export type SizedFleet = Fleet & BenchFleet;

export interface SyncedLab extends SizedFleet {
  /** How the turns went that brought it in sync. */
  readonly turns: readonly TurnTimes[];
}

/** Hands out fleets. Only one kind is up at a time, since an idle lab still uses CPU. */
export class Fleets {
  #running: Fleet[] = [];
  #lab?: SyncedLab;
  readonly #simulated = new Map<number, SizedFleet>();

  async lab(): Promise<SyncedLab> {
    if (this.#lab) return this.#lab;
    await this.stop();
    const fleet = await this.#start('lab', LAB_NODES);
    return (this.#lab = { ...fleet, turns: await takeTurns(fleet) });
  }

  async simulated(nodes: number): Promise<SizedFleet> {
    const fleet = this.#simulated.get(nodes) ?? (await syncAtOnce(await this.drifted(nodes)));
    this.#simulated.set(nodes, fleet);
    return fleet;
  }

  /** A simulated fleet that is new, and the caller's to change. */
  async drifted(nodes: number): Promise<SizedFleet> {
    if (this.#lab) await this.stop();
    return this.#start('sim', nodes);
  }

  async stop(): Promise<void> {
    this.#lab = undefined;
    this.#simulated.clear();
    for (const fleet of this.#running.splice(0)) {
      await fleet.stop();
      await rm(fleet.dir, { recursive: true, force: true });
    }
  }

  async #start(kind: FleetKind, nodes: number): Promise<SizedFleet> {
    const dir = await mkdtemp(join(tmpdir(), 'wproxy-bench-'));
    const fleet = await upFleet(kind, dir, nodes, { temporary: true });
    this.#running.push(fleet);
    return { ...fleet, hosts: Array.from({ length: nodes }, (_, index) => `win-${index + 1}`) };
  }
}

/** Thousands of turns would take hours, so the first host takes one and the others mirror it. */
async function syncAtOnce(fleet: SizedFleet): Promise<SizedFleet> {
  await wproxy(['sync', '--limit', fleet.hosts[0]], fleet);
  await callFleet(fleet.dir, 'mirrorFirstHost', fleet.hosts.length);
  return fleet;
}
