import { mkdir, mkdtemp, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { LocalLock } from '../../../src/state/local-lock.js';
import type { Clock } from '../../../src/support/clock.js';

const DURATION_MS = 30_000;
const HOUR_MS = 3_600_000;

describe('the lock of cluster: none', () => {
  let folder: string;
  let waited: number;
  let meanwhile: () => Promise<unknown>;

  const marker = () => join(folder, 'state.json.lock');
  const clock: Clock = {
    now: () => waited,
    date: () => new Date(),
    async sleep(ms) {
      waited += ms;
      await meanwhile();
    },
  };
  const lock = () => new LocalLock(folder, DURATION_MS, clock);
  const acquire = () =>
    lock().acquire('next', { signal: new AbortController().signal, onWait() {} });

  function renew(aheadMs: number) {
    const time = new Date(Date.now() + aheadMs);
    return utimes(marker(), time, time);
  }

  /** The process id is one that is in use, as it is when a container starts again. */
  async function leaveLock(aheadMs: number) {
    const holder = { identity: 'earlier', since: '2030-01-07T12:00:00.000Z', pid: process.pid };
    const state = { version: 1, holder, notes: { kept: 'yes' } };
    await writeFile(join(folder, 'state.json'), JSON.stringify(state));
    await mkdir(marker());
    await renew(aheadMs);
  }

  async function expectTaken() {
    const outcome = await acquire();
    if (!('held' in outcome)) return expect.fail('The lock was not taken');
    expect(await lock().read()).to.containSubset({
      holder: { identity: 'next' },
      notes: { kept: 'yes' },
    });
    await outcome.held.release();
    expect((await lock().read()).holder).to.equal(null);
  }

  beforeEach(async () => {
    folder = await mkdtemp(join(tmpdir(), 'wproxy-lock-'));
    waited = 0;
    meanwhile = async () => undefined;
  });

  afterEach(() => rm(folder, { recursive: true }));

  for (const [change, aheadMs] of [
    ['left alone', 0],
    ['set back an hour', HOUR_MS],
    ['set forward an hour', -HOUR_MS],
  ] as const) {
    it(`is taken from a killed run after its duration, with the clock ${change}`, async () => {
      await leaveLock(aheadMs);
      await expectTaken();
      expect(waited).to.equal(DURATION_MS);
    });

    it(`stays with a run that renews it, with the clock ${change}`, async () => {
      await leaveLock(aheadMs);
      meanwhile = async () => waited === DURATION_MS / 2 && renew(1000);
      expect(await acquire()).to.containSubset({ heldBy: { identity: 'earlier' } });
      expect(waited).to.equal(DURATION_MS / 2);
    });
  }

  it('is taken as soon as its holder lets go', async () => {
    await leaveLock(0);
    meanwhile = async () => waited === 1000 && rm(marker(), { recursive: true });
    await expectTaken();
    expect(waited).to.equal(1000);
  });

  it('shows the lock of a killed run as lapsed after the clock was set back', async () => {
    await leaveLock(HOUR_MS);
    expect((await lock().read()).renewal?.lapsed).to.equal(true);
  });
});
