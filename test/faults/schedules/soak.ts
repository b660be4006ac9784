/** `npm run test:soak -- [COUNT] [FIRST_SEED]` plays schedules on every core. */
import cluster from 'node:cluster';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { play } from './play.js';
import { explainFailure, scheduleOf } from './search.js';

/** Shrinking is slow, and further failures mostly have the same cause. */
const SHRUNK_PER_WORKER = 2;

const [count = 10_000, first = randomInt(2 ** 30)] = process.argv.slice(2).map(Number);
const cores = availableParallelism();

async function lead() {
  if (!Number.isInteger(count) || count < 1 || !Number.isInteger(first)) {
    throw new Error('Usage: npm run test:soak -- [COUNT] [FIRST_SEED]');
  }
  console.log(`Playing seeds ${first} to ${first + count - 1} on ${cores} cores`);
  const tally = { passed: 0, failed: 0 };
  cluster.setupPrimary({ args: [String(count), String(first)] });
  cluster.on('message', (_, outcome: keyof typeof tally) => {
    tally[outcome]++;
    if ((tally.passed + tally.failed) % 1000 === 0)
      console.log(`${tally.passed + tally.failed} played`);
  });
  await Promise.all(Array.from({ length: cores }, () => once(cluster.fork(), 'disconnect')));
  const seconds = Math.round(process.uptime());
  console.log(`${tally.passed} of ${count} passed and ${tally.failed} failed, in ${seconds} s`);
  process.exitCode = tally.passed === count ? 0 : 1;
}

async function work(share: number) {
  let failures = 0;
  for (let seed = first + share; seed < first + count; seed += cores) {
    const stage = await play(scheduleOf(seed)).catch((cause) => {
      throw new Error(`Seed ${seed} could not be played`, { cause });
    });
    const [violation] = stage.violations;
    if (violation) {
      const brief = `Seed ${seed} fails (${violation.invariant}): ${violation.how}`;
      console.log(
        ++failures > SHRUNK_PER_WORKER ? brief : `${await explainFailure(seed, stage)}\n`,
      );
    }
    await new Promise((sent) => process.send!(violation ? 'failed' : 'passed', sent));
  }
  cluster.worker!.disconnect();
}

await (cluster.isPrimary ? lead() : work(cluster.worker!.id - 1));
