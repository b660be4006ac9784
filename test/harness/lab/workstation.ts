/** One Windows machine beside a simulated fleet, for tests that need Wine but no lab. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { upFleet } from '../fleet/client.js';
import { recordFolder } from '../fleet/ledger.js';
import type { Fleet } from '../fleet/types.js';
import { buildNodeImage } from './image.js';
import { CACHE, installSystemPackages, withInstallLock } from './install.js';
import { Wine } from './wine.js';

export interface Workstation {
  readonly wine: Wine;
  readonly fleet: Fleet;
  stop(): Promise<void>;
}

/** The machine is in the fleet's ledger, so it ends even if the test's process is killed. */
export async function startWorkstation(nodes: number): Promise<Workstation> {
  const dir = await mkdtemp(join(tmpdir(), 'wproxy-fleet-'));
  const fleet = await upFleet('sim', dir, nodes, { temporary: true });
  const image = await withInstallLock(async () => {
    await installSystemPackages();
    return buildNodeImage(dir);
  });
  // In the cache, since the disk is hard links into the image.
  const disk = await mkdtemp(join(CACHE, 'running-'));
  recordFolder(dir, disk);
  const wine = new Wine(join(disk, 'workstation'));
  await wine.cloneFrom(image);
  await wine.powerOn(dir, 'workstation');
  return {
    wine,
    fleet,
    async stop() {
      await wine.powerOff();
      await fleet.stop();
      await rm(dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
