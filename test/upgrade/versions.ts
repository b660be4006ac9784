/** The source of 2fdd91d and today's, as processes in one world and in virtual time. */
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { lift } from '../faults/admin.js';
import type { Process, ProcessOptions } from '../faults/process.js';
import * as settings from '../faults/settings.js';
import { World } from '../faults/world.js';
import { oldBuild } from './old-build.js';

const ROLLOUT = { rebootTimeoutMs: 20_000, settleMs: 0 };

const importOld = (path: string) => import(pathToFileURL(join(oldBuild(), path)).href);
const oldProcess = await importOld('test/faults/process.ts');
const oldResume = await importOld('src/rollout/resume.ts');
const oldSettings = await importOld('test/faults/settings.ts');

export interface Options extends Omit<ProcessOptions, 'desired'> {
  /** By name, because each version builds the settings with its own code. */
  desired?: 'GOOD' | 'NEWER' | 'BAD';
}

export interface Version {
  name: string;
  start(world: World, options?: Options): Process;
  /** Null if it was killed. */
  run(world: World, options?: Options): Process['ended'];
  resume(world: World): Promise<unknown>;
}

function run(this: Version, world: World, options?: Options) {
  return world.clock.run(this.start(world, options).ended);
}

export const NEW: Version = {
  name: 'this build',
  start: (world, { desired = 'GOOD', ...options } = {}) =>
    world.start({ ...options, desired: settings[desired] }),
  run,
  resume: lift,
};

export const OLD: Version = {
  name: '2fdd91d',
  start(world, { desired = 'GOOD', ...options } = {}) {
    const { clock, cluster, hosts } = world;
    const process = new oldProcess.Process(
      { clock, cluster, hosts, inventory: oldSettings.inventoryWith(ROLLOUT) },
      `old-run-${world.processes.length + 1}`,
      { ...options, desired: oldSettings[desired] },
    );
    world.processes.push(process);
    return process;
  },
  run,
  resume: (world) => world.clock.run(oldResume.resume(OLD.start(world).run, () => true)),
};

export const BOTH_ORDERS = [
  [OLD, NEW],
  [NEW, OLD],
];

export async function newWorld(nodes: number): Promise<World> {
  const world = new World(nodes, ROLLOUT);
  for (const { name } of world.hosts) await world.misbehave(name, { downtimeMs: 5000 });
  return world;
}
