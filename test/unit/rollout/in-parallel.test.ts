import { expect } from 'chai';
import { inParallel } from '../../../src/fleet/in-parallel.js';
import type { Member } from '../../../src/rollout/context.js';
import { VirtualClock } from '../../harness/sim/virtual-clock.js';

const TIMEOUT_MS = 20_000;

async function readFleet(size: number, connectMs: (index: number) => number) {
  const clock = new VirtualClock();
  const now = { open: 0, reading: 0 };
  const most = { ...now };
  const count = (what: keyof typeof now, by: number) =>
    (most[what] = Math.max(most[what], (now[what] += by)));
  const hosts = Array.from({ length: size }, (_, index) => {
    const connect = async () => {
      count('open', 1);
      await clock.sleep(connectMs(index));
      if (connectMs(index) === TIMEOUT_MS) throw new Error('no answer');
    };
    return { windows: { connect, close: () => count('open', -1) } } as unknown as Member;
  });
  const read = async () => {
    count('reading', 1);
    await clock.sleep(10);
    count('reading', -1);
  };
  const run = { parallel: 32, clock, report: () => undefined };
  const attempts = await clock.run(inParallel(run, 'Reading', hosts, read));
  return { most, failed: attempts.filter((each) => 'error' in each).length, ms: clock.now() };
}

describe('reading many hosts', () => {
  it('waits for silent hosts side by side', async () => {
    const { failed, ms } = await readFleet(1000, (index) => (index % 10 === 0 ? TIMEOUT_MS : 5));
    expect(failed).to.equal(100);
    expect(ms).to.be.below(1.25 * TIMEOUT_MS);
  });

  it('keeps to its limits when every host is slow to connect', async () => {
    const { most, failed } = await readFleet(1000, (index) => 15_000 - (index % 192) * 30);
    expect(failed).to.equal(0);
    expect(most.reading).to.be.at.most(32);
    expect(most.open).to.equal(192);
  });
});
