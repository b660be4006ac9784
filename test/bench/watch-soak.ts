import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { upFleet } from '../fleet/client.js';
import { NO_PROXY } from '../fleet/objects.js';
import type { Fleet } from '../fleet/types.js';
import { editInventory } from '../support/cli.js';
import { setProxy } from '../support/scenes.js';
import { startWatch } from '../support/watch.js';

const PROBE = new URL('watch-soak-probe.js', import.meta.url);
const [EARLY, LATE] = [50, 500];
const CYCLES_PER_ROLLOUT = 100;

export interface SoakSample {
  readonly cycle: number;
  /** After a full garbage collection. */
  readonly heapBytes: number;
  readonly rssBytes: number;
  readonly sockets: number;
}

/** Runs the built CLI's watch on one simulated node. Every hundredth cycle is a whole rollout. */
export async function soakWatch(): Promise<{ early: SoakSample; late: SoakSample }> {
  const dir = await mkdtemp(join(tmpdir(), 'wproxy-soak-'));
  const fleet = await upFleet('sim', dir, 1, { temporary: true });
  try {
    const [early, late] = await samplesFrom(fleet);
    return { early, late };
  } finally {
    await fleet.stop();
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function samplesFrom(fleet: Fleet): Promise<SoakSample[]> {
  await editInventory(fleet, { 'rollout.settle': '0s' });
  const watch = startWatch(fleet, ['--interval', '1ms'], {
    NODE_OPTIONS: `--expose-gc --import=${PROBE.href}`,
    SOAK_CYCLES: `${EARLY},${LATE}`,
  });
  try {
    for (let cycle = CYCLES_PER_ROLLOUT; cycle < LATE; cycle += CYCLES_PER_ROLLOUT) {
      await watch.result(cycle);
      await setProxy(fleet, { noProxy: `${NO_PROXY},.cycle-${cycle}.example` });
    }
    await watch.result(LATE);
  } finally {
    await watch.stop();
  }
  const failed = watch.results().find(({ result }) => result === 'failed');
  if (failed) throw new Error(`A cycle failed: ${JSON.stringify(failed)}`);
  const { stderr } = watch.output;
  if (stderr.includes('MaxListenersExceeded')) throw new Error('Listeners piled up');
  return [...stderr.matchAll(/^sample (.*)$/gm)].map(([, json]) => JSON.parse(json));
}
