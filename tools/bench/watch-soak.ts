import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { upFleet } from '../../test/harness/fleet/client.js';
import { NO_PROXY } from '../../test/harness/fleet/objects.js';
import type { Fleet } from '../../test/harness/fleet/types.js';
import { editInventory } from '../../test/harness/support/cli.js';
import { setProxy } from '../../test/harness/support/scenes.js';
import { startWatch } from '../../test/harness/support/watch.js';

const PROBE = new URL('watch-soak-probe.js', import.meta.url);
const CYCLES = 500;
const SAMPLED = [50, 250, CYCLES];
const CYCLES_PER_ROLLOUT = 100;

export interface SoakSample {
  readonly cycle: number;
  /** The heap after a full garbage collection, less the code that V8 has compiled. */
  readonly dataBytes: number;
  readonly codeBytes: number;
  readonly sockets: number;
}

/** Runs the built CLI's watch on one simulated node. Every hundredth cycle is a whole rollout. */
export async function soakWatch(): Promise<SoakSample[]> {
  const dir = await mkdtemp(join(tmpdir(), 'wproxy-soak-'));
  const fleet = await upFleet('sim', dir, 1, { temporary: true });
  try {
    return await samplesFrom(fleet);
  } finally {
    await fleet.stop();
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function samplesFrom(fleet: Fleet): Promise<SoakSample[]> {
  await editInventory(fleet, { 'rollout.settle': '0s' });
  const watch = startWatch(fleet, ['--interval', '1ms'], {
    NODE_OPTIONS: `--expose-gc --import=${PROBE.href}`,
    SOAK_CYCLES: SAMPLED.join(','),
  });
  try {
    for (let cycle = CYCLES_PER_ROLLOUT; cycle < CYCLES; cycle += CYCLES_PER_ROLLOUT) {
      await watch.result(cycle);
      await setProxy(fleet, { noProxy: `${NO_PROXY},.cycle-${cycle}.example` });
    }
    await watch.result(CYCLES);
  } finally {
    await watch.stop();
  }
  const failed = watch.results().find(({ result }) => result === 'failed');
  if (failed) throw new Error(`A cycle failed: ${JSON.stringify(failed)}`);
  const { stderr } = watch.output;
  if (stderr.includes('MaxListenersExceeded')) throw new Error('Listeners piled up');
  return [...stderr.matchAll(/^sample (.*)$/gm)].map(([, json]) => JSON.parse(json));
}
