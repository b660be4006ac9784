import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { upFleet } from '../fleet/client.js';
import type { Fleet, FleetKind } from '../fleet/types.js';
import { wproxy, type BenchFleet } from './commands.js';
import { takeTurns, type TurnTimes } from './turns.js';

const LAB_NODES = 6;
const LEDGER = 'C:\\Windows\\wproxy\\ledger.json';

export type SyncedFleet = Fleet & BenchFleet;

export interface SyncedLab extends SyncedFleet {
  /** How the turns went that brought it in sync. */
  readonly turns: readonly TurnTimes[];
}

/** Hands out fleets in sync. Only one kind is up at a time, since an idle lab still uses CPU. */
export class Fleets {
  #running: Fleet[] = [];
  #lab?: SyncedLab;
  readonly #simulated = new Map<number, SyncedFleet>();

  async lab(): Promise<SyncedLab> {
    if (this.#lab) return this.#lab;
    await this.stop();
    const fleet = await this.#start('lab', LAB_NODES);
    return (this.#lab = { ...fleet, turns: await takeTurns(fleet) });
  }

  async simulated(nodes: number): Promise<SyncedFleet> {
    if (this.#lab) await this.stop();
    const fleet = this.#simulated.get(nodes) ?? (await syncAtOnce(await this.#start('sim', nodes)));
    this.#simulated.set(nodes, fleet);
    return fleet;
  }

  async stop(): Promise<void> {
    this.#lab = undefined;
    this.#simulated.clear();
    for (const fleet of this.#running.splice(0)) {
      await fleet.stop();
      await rm(fleet.dir, { recursive: true, force: true });
    }
  }

  async #start(kind: FleetKind, nodes: number): Promise<SyncedFleet> {
    const dir = await mkdtemp(join(tmpdir(), 'wproxy-bench-'));
    const fleet = await upFleet(kind, dir, nodes, { temporary: true });
    this.#running.push(fleet);
    return { ...fleet, hosts: Array.from({ length: nodes }, (_, index) => `win-${index + 1}`) };
  }
}

/** A thousand turns would take hours, so the first host's values and ledger are copied to all. */
async function syncAtOnce(fleet: SyncedFleet): Promise<SyncedFleet> {
  const [first, ...others] = fleet.hosts;
  const { result } = await wproxy(['sync', '--limit', first], fleet);
  const ledger = await fleet.host(first).readFile(LEDGER);
  assert.ok(ledger, 'the first host has a ledger');
  await pLimit(200).map(others, async (name) => {
    const host = fleet.host(name);
    for (const [variable, value] of Object.entries(result.desired)) {
      await host.setMachineVariable(variable, value);
    }
    await host.writeFile(LEDGER, ledger);
    await host.restart();
  });
  // Only the shutdown scripts are left, which take no restart.
  await wproxy(['sync', '--max-restarts', '1'], fleet);
  return fleet;
}
